import pytest
import torch

from idiolect.methods.base import Hardware
from support.encoders import build_encoder
from support.server import serve


def pytest_collection_modifyitems(items):
    """The cluster's tests are the longest, and at the end would leave the other worker idle."""
    items.sort(key=lambda item: item.path.name != "test_slurm.py")


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    return build_encoder(tmp_path_factory.mktemp("tiny-roberta"))


@pytest.fixture(params=["cpu", *["cuda"] * torch.cuda.is_available()])
def hardware(request):
    """Each device that this machine has."""
    return Hardware(gpu=request.param == "cuda", compile=False)


@pytest.fixture
def server(tmp_path):
    with serve(tmp_path / "served") as running:
        yield running
