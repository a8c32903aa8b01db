"""Opening a Hugging Face encoder from a folder, never from the network."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer

from idiolect.errors import IdiolectError
from idiolect.files import read_json
from idiolect.text.tokens import special_tokens

if TYPE_CHECKING:
    from idiolect.settings import Encoder


@dataclass(frozen=True)
class Pretrained:
    transformer: Any
    tokenizer: Any
    facts: dict[str, Any]


def _keep_first_layers(config: Any, layers: int) -> None:
    if layers > config.num_hidden_layers:
        raise IdiolectError(f"`layers` is {layers}; the encoder has {config.num_hidden_layers}.")
    config.num_hidden_layers = layers
    if kinds := getattr(config, "layer_types", None):
        config.layer_types = kinds[:layers]


def _check_length(config: Any, tokenizer: Any, max_tokens: int) -> None:
    positions = getattr(config, "max_position_embeddings", tokenizer.model_max_length)
    room = min(positions, tokenizer.model_max_length) - sum(map(len, special_tokens(tokenizer)))
    if max_tokens > room:
        raise IdiolectError(f"`max_tokens` is {max_tokens}; the encoder has room for {room}.")


def _quieten() -> None:
    # Unused heads and cut layers are expected; weights that are missing are checked here.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def load_pretrained(folder: Path, settings: Encoder) -> Pretrained:
    """Attention is fused wherever the architecture allows: that is transformers' default."""
    _quieten()
    try:
        config = AutoConfig.from_pretrained(folder, local_files_only=True)
        depth = config.num_hidden_layers
        _keep_first_layers(config, settings["layers"] or depth)
        tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)
        transformer, loading = AutoModel.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            local_files_only=True,
            output_loading_info=True,
        )
    except (OSError, ValueError) as error:
        raise IdiolectError(f"Cannot open the encoder in {folder}: {error}") from None
    if missing := [name for name in loading["missing_keys"] if "pooler" not in name]:
        raise IdiolectError(f"The encoder in {folder} lacks weights, such as {min(missing)}.")
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers makes up an empty one
        raise IdiolectError(f"The encoder in {folder} has no tokeniser files.")
    _check_length(config, tokenizer, settings["max_tokens"])
    record = read_json(folder / "record.json") if (folder / "record.json").exists() else {}
    facts = {
        "encoder": record.get("name", folder.name),
        "revision": record.get("revision"),
        "layers": config.num_hidden_layers,
        "encoder_layers": depth,
    }
    return Pretrained(transformer, tokenizer, facts)


def load_architecture(folder: Path) -> tuple[Any, Any]:
    """A transformer with no weights yet, and its tokeniser."""
    _quieten()
    config = AutoConfig.from_pretrained(folder, local_files_only=True)
    tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)
    return AutoModel.from_config(config), tokenizer
