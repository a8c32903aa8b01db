"""Reading and writing the folder of a sentence-transformers model, as data and never as code."""

from collections.abc import Mapping
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, NamedTuple, TypedDict

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from idiolect.errors import IdiolectError
from idiolect.files import read_json, write_json
from idiolect.nn.sentence_layers import Layer, SentenceHead
from idiolect.nn.weights import weights_of

MODULES, MODEL_CONFIG = "modules.json", "config_sentence_transformers.json"
LIBRARY, WEIGHTS = "sentence_transformers.", "model.safetensors"
# A Transformer module's settings, other than these, would change its vectors in ways unknown here.
FOLLOWED = ("max_seq_length", "do_lower_case", "unpad_inputs")
PLAIN_TEXT = {
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "module_output_name": "token_embeddings",
}


class Reading(TypedDict):
    """How a text reaches the transformer."""

    max_seq_length: int | None  # with the special tokens and the prompt
    do_lower_case: bool
    prompt: str


class SentenceModel(NamedTuple):
    transformer: Path
    reading: Reading
    head: list[Layer]
    weights: dict[str, Tensor]  # of the head


def _optional(path: Path) -> Any:
    return read_json(path) if path.is_file() else {}


def _module(folder: Path, entry: Mapping[str, str], wanted: tuple[str, ...]) -> tuple[str, Path]:
    name, place = entry["type"], Path(entry["path"])
    kind = name.rpartition(".")[2]
    if not name.startswith(LIBRARY):
        raise ValueError(f"its module {name} needs code from outside, which is never run")
    if kind not in wanted:
        raise ValueError(
            f"its module {name} is not supported. A model should be a Transformer, followed only "
            "by Pooling, Dense and Normalize"
        )
    if place.is_absolute() or ".." in place.parts:
        raise ValueError(f"its module {name} lies outside its folder")
    return kind, folder / place


def _reading(folder: Path, transformer: Path) -> Reading:
    model = _optional(folder / MODEL_CONFIG)
    if (kind := model.get("model_type", "SentenceTransformer")) != "SentenceTransformer":
        raise ValueError(f"it is a {kind}, which gives no dense vector for a text")
    if classes := read_json(transformer / "config.json").get("auto_map"):
        name = classes.get("AutoModel") or next(iter(classes.values()))
        raise ValueError(f"its Transformer module needs the remote code {name}, which is never run")
    config: Any = next(map(read_json, sorted(transformer.glob("sentence_*_config.json"))), {})
    for name, value in config.items():
        if value and name not in FOLLOWED and value != PLAIN_TEXT.get(name):
            raise ValueError(f"its Transformer module sets `{name}`, which is not supported")
    if model.get("truncate_dim"):
        raise ValueError("it sets `truncate_dim`, which is not supported")
    default = model.get("default_prompt_name")
    return {
        "max_seq_length": config.get("max_seq_length"),
        "do_lower_case": bool(config.get("do_lower_case")),
        "prompt": (model["prompts"][default] or "") if default else "",
    }


def _dense_weights(place: Path) -> dict[str, Tensor]:
    if (place / WEIGHTS).is_file():
        return load_file(place / WEIGHTS)
    try:
        return dict(torch.load(place / "pytorch_model.bin", "cpu", weights_only=True))
    except UnpicklingError:
        raise ValueError(f"the file of its module {place.name} holds more than weights") from None


def _read(folder: Path) -> SentenceModel:
    if not (folder / MODULES).is_file():  # a plain encoder, pooled as the library would pool it
        config = read_json(folder / "config.json")
        causal = (config.get("architectures") or [""])[0].endswith("ForCausalLM")
        mode = "lasttoken" if causal and config.get("is_causal", True) else "mean"
        pooling = {"embedding_dimension": config.get("hidden_size"), "pooling_mode": mode}
        only = [{"module": "Pooling", "config": pooling}]
        return SentenceModel(folder, _reading(folder, folder), only, {})
    first, *others = read_json(folder / MODULES)
    _, transformer = _module(folder, first, ("Transformer",))
    head: list[Layer] = []
    weights: dict[str, Tensor] = {}
    for number, entry in enumerate(others):
        kind, place = _module(folder, entry, ("Pooling", "Dense", "Normalize"))
        read = _optional if kind == "Normalize" else read_json
        head.append({"module": kind, "config": read(place / "config.json")})
        if kind == "Dense":
            weights |= {f"steps.{number}.{k}": v for k, v in _dense_weights(place).items()}
    SentenceHead(head).load_state_dict(weights)  # so that a fault is reported with the folder
    return SentenceModel(transformer, _reading(folder, transformer), head, weights)


def read_sentence_model(folder: Path) -> SentenceModel:
    try:
        return _read(folder)
    except (ValueError, OSError, RuntimeError, EOFError, SafetensorError) as error:
        cause = " ".join(str(error).split())
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"its description is damaged ({error!r})"
    raise IdiolectError(f"Cannot use the sentence-transformers model in {folder}: {cause}.")


def write_modules(folder: Path, modules: Mapping[str, str], prompt: str = "") -> None:
    """`modules` gives each one's class by its subfolder, in order."""
    listed = [
        {"idx": number, "name": str(number), "path": place, "type": name}
        for number, (place, name) in enumerate(modules.items())
    ]
    write_json(folder / MODULES, listed)
    config: dict[str, Any] = {"model_type": "SentenceTransformer", "similarity_fn_name": "cosine"}
    if prompt:
        config |= {"prompts": {"default": prompt}, "default_prompt_name": "default"}
    write_json(folder / MODEL_CONFIG, config)


def write_sentence_model(
    folder: Path, transformer: Any, tokenizer: Any, reading: Reading, head: SentenceHead
) -> None:
    transformer.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    # As in this package, a `<mask>` that an author typed is text.
    settings = folder / "tokenizer_config.json"
    write_json(settings, read_json(settings) | {"split_special_tokens": True})
    config = {name: value for name, value in reading.items() if name != "prompt"}
    write_json(folder / "sentence_bert_config.json", config)
    modules = {"": f"{LIBRARY}models.Transformer"}
    for number, (layer, step) in enumerate(zip(head.layers, head.steps, strict=True), 1):
        place = f"{number}_{layer['module']}"
        modules[place] = f"{LIBRARY}models.{layer['module']}"
        write_json(folder / place / "config.json", layer["config"])
        if weights := weights_of(step):
            save_file(weights, folder / place / WEIGHTS)
    write_modules(folder, modules, reading["prompt"])
