"""The modules that follow the transformer in a sentence-transformers model, as one network."""

import warnings
from collections.abc import Sequence
from typing import Any

from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling
from torch import Tensor, nn

TOKENS, SENTENCE = "token_embeddings", "sentence_embedding"
Layer = dict[str, Any]  # as a model folder stores it: {"module": "Dense", "config": {...}}


def activation_of(config: dict[str, Any]) -> nn.Module:
    """Looked up and never imported, so that a model's files cannot choose what code runs."""
    name = config.get("activation_function", "torch.nn.Tanh")
    short, known = name.rpartition(".")[2], ("Identity", *nn.modules.activation.__all__)
    if not name.startswith("torch.nn.") or short not in known:
        raise ValueError(f"its Dense module has the activation {name}, which is not one of torch's")
    activation: nn.Module = getattr(nn, short)()
    return activation


def _module(layer: Layer) -> Any:
    config = layer["config"]
    if layer["module"] == "Pooling":
        modes = {key: value for key, value in config.items() if "dimension" not in key}
        width = config.get("embedding_dimension") or config.get("word_embedding_dimension") or 0
        with warnings.catch_warnings(action="ignore"):  # that older files have a flag for each mode
            return Pooling(width, **modes)
    if layer["module"] == "Normalize":
        return Normalize(**{key: config[key] for key in Normalize.config_keys if key in config})
    settings: Any = {key: config[key] for key in Dense.config_keys if key in config}
    return Dense(**settings | {"activation_function": activation_of(config)})


def layer_of(module: Any) -> Layer:
    return {"module": type(module).__name__, "config": module.get_config_dict()}


class SentenceHead(nn.Module):
    """From token states to a text's vector: one Pooling, among any Dense and Normalize modules."""

    def __init__(self, layers: Sequence[Layer], prompt_length: int = 0) -> None:
        super().__init__()
        self.steps, self.prompt_length = nn.Sequential(*map(_module, layers)), prompt_length

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        features = {TOKENS: states, "attention_mask": real, "prompt_length": self.prompt_length}
        vectors: Tensor = self.steps(features)[SENTENCE]
        return vectors
