"""The modules that follow the transformer in a sentence-transformers model.

Each takes the settings of that module's config.json, and names its weights as that module does.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

TOKENS, SENTENCE = "token_embeddings", "sentence_embedding"
Layer = dict[str, Any]  # {"module": "Dense", "config": {...}}


def _at(states: Tensor, positions: Tensor) -> Tensor:
    return states[torch.arange(len(states), device=states.device), positions]


def _places(kept: Tensor) -> Tensor:
    return kept * torch.arange(1, kept.shape[1] + 1, device=kept.device)


def _weighted(states: Tensor, weights: Tensor, power: float = 1) -> Tensor:
    total = weights.sum(dim=1, keepdim=True).clamp(min=1)
    return (states * weights[..., None]).sum(dim=1) / total**power


POOLINGS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "cls": lambda states, kept: _at(states, kept.int().argmax(dim=1)),
    "max": lambda states, kept: states.masked_fill(~kept[..., None], -1e9).amax(dim=1),
    "mean": _weighted,
    "mean_sqrt_len_tokens": lambda states, kept: _weighted(states, kept, power=0.5),
    "weightedmean": lambda states, kept: _weighted(states, _places(kept)),
    "lasttoken": lambda states, kept: _at(states, _places(kept).argmax(dim=1)),
}
# Older files have a flag for each mode. Their vectors are joined in this order.
FLAGS = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}


class Pooling(nn.Module):
    def __init__(self, config: dict[str, Any], prompt_length: int) -> None:
        super().__init__()
        flagged = [mode for flag, mode in FLAGS.items() if config.get(f"pooling_mode_{flag}")]
        modes = config.get("pooling_mode") or flagged or "mean"
        self.modes = [modes] if isinstance(modes, str) else modes
        if unknown := set(self.modes) - set(POOLINGS):
            raise ValueError(f"its Pooling module has the unknown mode {min(unknown)}")
        self.skipped = 0 if config.get("include_prompt", True) else prompt_length

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        kept = _places(real) > self.skipped
        return torch.cat([POOLINGS[mode](states, kept) for mode in self.modes], dim=-1)


def _activation(name: str) -> nn.Module:
    """Looked up and never imported, so that a model's files cannot choose what code runs."""
    short = name.rpartition(".")[2]
    if not name.startswith("torch.nn.") or short not in (
        "Identity",
        *nn.modules.activation.__all__,
    ):
        raise ValueError(f"its Dense module has the activation {name}, which is not one of torch's")
    activation: nn.Module = getattr(nn, short)()
    return activation


class Dense(nn.Module):
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        sizes = config["in_features"], config["out_features"]
        self.linear = nn.Linear(*sizes, bias=config.get("bias", True))
        self.activation_function = _activation(config.get("activation_function", "torch.nn.Tanh"))
        self.residual: nn.Module | None = None
        if config.get("use_residual"):
            self.residual = nn.Identity() if sizes[0] == sizes[1] else nn.Linear(*sizes, bias=False)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.activation_function(self.linear(inputs))
        return outputs if self.residual is None else outputs + self.residual(inputs)


class Normalize(nn.Module):
    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.normalize(inputs, dim=-1)


class SentenceHead(nn.Module):
    """From token states to a text's vector: one Pooling, among any Dense and Normalize modules."""

    def __init__(self, layers: Sequence[Layer], prompt_length: int = 0) -> None:
        super().__init__()
        self.layers, self.steps = list(layers), nn.ModuleList()
        if [layer["module"] for layer in layers].count("Pooling") != 1:
            raise ValueError("it should have exactly one Pooling module")
        flowing = TOKENS
        for layer in layers:
            kind, config = layer["module"], layer["config"]
            if kind == "Pooling":
                self.steps.append(Pooling(config, prompt_length))
                flowing = SENTENCE
                continue
            reads = config.get("module_input_name", SENTENCE)
            if {reads, config.get("module_output_name") or reads} != {flowing}:
                raise ValueError(f"its {kind} module should read and write {flowing}")
            self.steps.append(Dense(config) if kind == "Dense" else Normalize())

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        for step in self.steps:
            states = step(states, real) if isinstance(step, Pooling) else step(states)
        return states
