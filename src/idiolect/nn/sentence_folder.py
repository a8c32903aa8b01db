"""Reading and writing the folder of a sentence-transformers model, as data and never as code."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, NamedTuple, TypedDict

from safetensors import SafetensorError
from sentence_transformers import SentenceTransformer
from torch import Tensor, nn

from idiolect.errors import IdiolectError
from idiolect.files import read_json, write_json
from idiolect.nn.pretrained import LOCAL_ONLY, load_tokenizer
from idiolect.nn.sentence_layers import Layer, activation_of, layer_of

MODULES, MODEL_CONFIG = "modules.json", "config_sentence_transformers.json"
LIBRARY, HEAD = "sentence_transformers.", ("Pooling", "Dense", "Normalize")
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


def _check_modules(folder: Path, listed: Sequence[Mapping[str, str]]) -> None:
    for number, entry in enumerate(listed):
        name, place = entry["type"], Path(entry["path"])
        if not name.startswith(LIBRARY):
            raise ValueError(f"its module {name} needs code from outside, which is never run")
        if name.rpartition(".")[2] not in (HEAD if number else ["Transformer"]):
            raise ValueError(
                f"its module {name} is not supported. A model should be a Transformer, followed "
                "only by Pooling, Dense and Normalize"
            )
        if place.is_absolute() or ".." in place.parts:
            raise ValueError(f"its module {name} lies outside its folder")
        if name.endswith(("Pooling", "Dense")):
            # The library would put Tanh in place of an activation that it does not trust.
            activation_of(read_json(folder / place / "config.json"))


def _check_settings(folder: Path, transformer: Path) -> None:
    """The library accepts these, but the recipe would then not give the published vectors."""
    model = _optional(folder / MODEL_CONFIG)
    if (kind := model.get("model_type", "SentenceTransformer")) != "SentenceTransformer":
        raise ValueError(f"it is a {kind}, which gives no dense vector for a text")
    if model.get("truncate_dim"):
        raise ValueError("it sets `truncate_dim`, which is not supported")
    if classes := read_json(transformer / "config.json").get("auto_map"):
        name = classes.get("AutoModel") or next(iter(classes.values()))
        raise ValueError(f"its Transformer module needs the remote code {name}, which is never run")
    for config in map(read_json, transformer.glob("sentence_*_config.json")):
        for name, value in config.items():
            if value and name not in FOLLOWED and value != PLAIN_TEXT.get(name):
                raise ValueError(f"its Transformer module sets `{name}`, which is not supported")


def _read(folder: Path) -> SentenceModel:
    _check_modules(folder, listed := _optional(folder / MODULES))
    _check_settings(folder, transformer := folder / (listed[0]["path"] if listed else ""))
    load_tokenizer(transformer)  # for its messages, and to quieten transformers
    model: Any = SentenceTransformer(str(folder), device="cpu", **LOCAL_ONLY)
    first, *steps = model
    reading: Reading = {
        "max_seq_length": model.max_seq_length,
        "do_lower_case": first.do_lower_case,
        "prompt": model.prompts.get(model.default_prompt_name) or "",
    }
    weights = nn.Sequential(*steps).state_dict(prefix="steps.")
    head = [*map(layer_of, steps)]
    if [layer["module"] for layer in head].count("Pooling") != 1:
        raise ValueError("it should have exactly one Pooling module")
    return SentenceModel(transformer, reading, head, weights)


def read_sentence_model(folder: Path) -> SentenceModel:
    try:
        return _read(folder)
    except UnpicklingError:
        cause = "a module's file holds more than weights"
    except (ValueError, OSError, RuntimeError, EOFError, SafetensorError) as error:
        cause = " ".join(str(error).split()).rstrip(".")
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
    folder: Path, transformer: Any, tokenizer: Any, reading: Reading, head: Sequence[Any]
) -> None:
    transformer.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    # As in this package, a `<mask>` that an author typed is text.
    settings = folder / "tokenizer_config.json"
    write_json(settings, read_json(settings) | {"split_special_tokens": True})
    config = {name: value for name, value in reading.items() if name != "prompt"}
    write_json(folder / "sentence_bert_config.json", config)
    modules = {"": f"{LIBRARY}models.Transformer"}
    for number, step in enumerate(head, 1):
        kind = type(step).__name__
        modules[place := f"{number}_{kind}"] = f"{LIBRARY}models.{kind}"
        (folder / place).mkdir()
        step.save(str(folder / place))
    write_modules(folder, modules, reading["prompt"])
