"""Opening a Hugging Face encoder from a folder, never from the network."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer

from idiolect.errors import IdiolectError
from idiolect.files import read_json
from idiolect.nn.device import Device
from idiolect.text.tokens import special_tokens

CPU_ACTIVATION_BYTES = 4e9
LOCAL_ONLY: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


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


def room_for_tokens(config: Any, tokenizer: Any) -> int:
    positions: int = getattr(config, "max_position_embeddings", tokenizer.model_max_length)
    longest: int = min(positions, tokenizer.model_max_length)
    return longest - sum(map(len, special_tokens(tokenizer)))


def pairs_that_fit(config: Any, max_tokens: int, device: Device) -> int:
    """An estimate of how many one pass can hold the activations of, as a power of two."""
    memory = CPU_ACTIVATION_BYTES
    if device.kind == "cuda":
        memory = 0.6 * torch.cuda.get_device_properties(torch.cuda.current_device()).total_memory
    states = 2 * (max_tokens + 2) * config.num_hidden_layers * config.hidden_size
    fitting = memory / (states * (90 if device.precision == "fp32" else 50))
    return 1 << max(0, int(fitting).bit_length() - 1)


def _quieten() -> None:
    # Unused heads and cut layers are expected; weights that are missing are checked here.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def load_tokenizer(folder: Path) -> Any:
    _quieten()
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, **LOCAL_ONLY)
    except (OSError, ValueError) as error:
        raise IdiolectError(f"Cannot open the tokeniser in {folder}: {error}") from None
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers makes up an empty one
        raise IdiolectError(f"The encoder in {folder} has no tokeniser files.")
    return tokenizer


def origin_of(folder: Path) -> dict[str, Any]:
    record = read_json(folder / "record.json") if (folder / "record.json").exists() else {}
    return {"encoder": record.get("name", folder.name), "revision": record.get("revision")}


def _open(folder: Path, settings: Mapping[str, Any]) -> Pretrained:
    """Attention is fused wherever the architecture allows: that is transformers' default."""
    tokenizer = load_tokenizer(folder)
    try:
        config = AutoConfig.from_pretrained(folder, **LOCAL_ONLY)
        depth = config.num_hidden_layers
        _keep_first_layers(config, settings["layers"] or depth)
        transformer, loading = AutoModel.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            output_loading_info=True,
            **LOCAL_ONLY,
        )
    except (OSError, ValueError, AttributeError, NotImplementedError) as error:
        raise IdiolectError(f"Cannot open the encoder in {folder}: {error}") from None
    if missing := [name for name in loading["missing_keys"] if "pooler" not in name]:
        raise IdiolectError(f"The encoder in {folder} lacks weights, such as {min(missing)}.")
    if (wanted := settings["max_tokens"]) > (room := room_for_tokens(config, tokenizer)):
        raise IdiolectError(f"`max_tokens` is {wanted}; the encoder has room for {room}.")
    facts = origin_of(folder) | {"layers": config.num_hidden_layers}
    if config.num_hidden_layers < depth:
        facts["shrunken"] = f"{config.num_hidden_layers} of {depth} layers"
    return Pretrained(transformer, tokenizer, facts)


def _encodes_text(transformer: Any, tokenizer: Any) -> bool:
    try:
        ids = torch.tensor([tokenizer("a")["input_ids"]])
        with torch.no_grad():
            return bool(transformer(ids, output_hidden_states=True).hidden_states)
    except (ValueError, TypeError, AttributeError):
        return False


def load_pretrained(folder: Path, settings: Mapping[str, Any]) -> Pretrained:
    base = _open(folder, settings)
    if not _encodes_text(base.transformer, base.tokenizer):
        raise IdiolectError(
            f"The {base.transformer.config.model_type} model in {folder} is not a plain text "
            "encoder: it needs a decoder's input or another kind. Name one like BERT or RoBERTa, "
            "or use the `static` recipe, which takes only the token table."
        )
    return base


def load_token_table(folder: Path) -> tuple[torch.Tensor, Any, dict[str, Any]]:
    """An encoder's vector for each token, its tokeniser, and where they came from."""
    base = _open(folder, {"layers": 1, "max_tokens": 1})
    table = base.transformer.get_input_embeddings().weight.detach()[: len(base.tokenizer)]
    # As mapped from its file it may be unaligned, and NumPy would then copy it for every lookup.
    return (
        table.clone(),
        base.tokenizer,
        {name: base.facts[name] for name in ("encoder", "revision")},
    )


def save_architecture(transformer: Any, tokenizer: Any, folder: Path) -> None:
    transformer.config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def load_architecture(folder: Path) -> tuple[Any, Any]:
    """A transformer with no weights yet, and its tokeniser."""
    tokenizer = load_tokenizer(folder)
    config = AutoConfig.from_pretrained(folder, **LOCAL_ONLY)
    return AutoModel.from_config(config, trust_remote_code=False), tokenizer
