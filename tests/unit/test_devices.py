"""What only a GPU would otherwise show, reproduced on a CPU."""

import pytest
import torch
from safetensors.torch import save_model
from torch import nn

from idiolect.errors import IdiolectError
from idiolect.methods.base import Hardware
from idiolect.nn.device import choose_device
from idiolect.nn.layers import BiLstm
from idiolect.nn.settings import WEIGHTS
from idiolect.nn.weights import load_weights, save_weights

NEWEST_BUILD = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120", "compute_120"]


def as_cudnn_keeps_it(network):
    """Every weight a view of one flat buffer."""
    weights = list(network.parameters())
    flat = torch.cat([weight.detach().ravel() for weight in weights])
    for weight, view in zip(weights, flat.split([w.numel() for w in weights]), strict=True):
        weight.data = view.view_as(weight)
    return network


def test_an_lstm_in_one_flat_buffer_is_saved_and_loaded(tmp_path):
    saved, loaded = (as_cudnn_keeps_it(BiLstm(3, 4)) for _ in range(2))
    save_weights(saved, tmp_path)
    torch.testing.assert_close(load_weights(loaded, tmp_path).state_dict(), saved.state_dict())


def test_tied_weights_load_from_a_file_that_holds_them_once(tmp_path):
    saved, loaded = (nn.Sequential(*[nn.Linear(2, 2)] * 2) for _ in range(2))
    save_model(saved, tmp_path / WEIGHTS)
    torch.testing.assert_close(load_weights(loaded, tmp_path).state_dict(), saved.state_dict())
    with pytest.raises(RuntimeError, match="Missing key"):
        load_weights(nn.Sequential(*(nn.Linear(2, 2) for _ in range(3))), tmp_path)


@pytest.fixture
def card(monkeypatch):
    def insert(name, capability):
        monkeypatch.setattr(torch.version, "cuda", "13.0")
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: NEWEST_BUILD)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda: name)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)

    return insert


def test_a_card_that_torch_was_not_built_for_is_named(card, caplog):
    card("Tesla V100", (7, 0))
    with pytest.raises(IdiolectError, match=r"not built for the Tesla V100 \(it is sm_70"):
        choose_device(Hardware(gpu=True), "auto")
    assert choose_device(Hardware(gpu=True, require_gpu=False), "auto").kind == "cpu"
    assert "not built for the Tesla V100" in caplog.text


@pytest.mark.parametrize("capability", [(7, 5), (8, 9), (9, 0), (10, 3), (13, 0)])
def test_a_supported_card_is_used_without_cudnns_attention(card, capability):
    card("a card", capability)
    torch.backends.cuda.enable_cudnn_sdp(True)
    assert choose_device(Hardware(gpu=True), "auto").kind == "cuda"
    assert not torch.backends.cuda.cudnn_sdp_enabled()
