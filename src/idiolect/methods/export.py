"""Writing a model as a folder that sentence-transformers loads.

Where the library's modules can compute the model's vectors, the folder needs nothing else.
Otherwise it holds the model as it is, and names the module in adapter.py that runs it.
"""

import math
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling
from torch import Tensor, nn

from idiolect.errors import IdiolectError
from idiolect.methods.base import METHODS
from idiolect.methods.folder import Description, model_files
from idiolect.nn.sentence_folder import Reading, write_modules, write_sentence_model
from idiolect.nn.sentence_layers import SENTENCE, TOKENS
from idiolect.text.tokens import special_tokens

ADAPTER, ADAPTER_FOLDER = "idiolect.adapter.SentenceModule", "0_Idiolect"
# sigmoid(x - 40) is exp(x - 40) to float32's precision while x is below 24.
SIGMOID_TAIL = 40
SAMPLE = "Well, I don't know: it looked fine to me (at first), and then it broke!"


@dataclass(frozen=True)
class Export:
    standalone: bool  # whether it loads without this package
    max_tokens: int | None  # of a text whose vector is the same; None for any text
    notes: list[str]

    def loading(self, folder: str) -> str:
        trust = "" if self.standalone else ", trust_remote_code=True"
        return f"SentenceTransformer({folder!r}{trust})"


def _dense(weight: Tensor, bias: Tensor | None, activation: type, on: str = SENTENCE) -> Dense:
    outputs, inputs = weight.shape
    return Dense(inputs, outputs, bias is not None, activation(), weight, bias, on)


def _attention(network: Any) -> list[nn.Module]:
    """Attention pooling and its head, from modules that have no softmax.

    A gated linear unit turns each state h with score s into exp(s) [h, 1], since the far tail of a
    sigmoid is an exponential. The mean of those is Z [p, 1], with p the pooled state and Z > 0. The
    last coordinate carries the head's biases, ReLU commutes with Z, and normalising removes it.
    """
    tokens = network.eval().tokenise([SAMPLE])
    states, _ = network.states(tokens.batch(np.arange(1)))
    usual = float(network.pooling.attention(states).median())  # a softmax cancels any shift
    pooling = network.pooling.cpu()
    score, (first, _, second) = pooling.attention.weight, pooling.head
    width = score.shape[1]
    values = torch.eye(width + 1) * math.exp(SIGMOID_TAIL)
    weight = torch.cat([values[:, :width], score.expand(width + 1, width)])
    bias = torch.cat([values[:, width], torch.full((width + 1,), -usual - SIGMOID_TAIL)])
    hidden, output = (torch.column_stack([layer.weight, layer.bias]) for layer in (first, second))
    return [
        _dense(weight, bias, nn.GLU, on=TOKENS),
        Pooling(width + 1),
        _dense(torch.cat([hidden, torch.eye(width + 1)[width:]]), None, nn.ReLU),
        _dense(output, None, nn.Identity),
    ]


def _steps(network: Any, recipe: str) -> list[nn.Module]:
    if recipe == "siamese":
        return _attention(network)
    if recipe == "pretrained":
        return list(network.pooling.steps)
    steps: list[nn.Module] = [Pooling(network.transformer.config.hidden_size)]
    if recipe == "contrastive":
        weight = network.head.weight * network.scale
        steps.append(_dense(weight, network.head.bias - weight @ network.centre, nn.Identity))
    return steps


def _obstacle(description: Description) -> str | None:
    """What the model does that no module of the library can."""
    settings = description.settings
    if settings.get("shapes"):
        return "counts n-grams of token shapes"
    if description.recipe not in ("siamese", "contrastive", "untrained", "pretrained"):
        return f"computes the vectors of the recipe `{description.recipe}`"
    if settings.get("mix_layers"):
        return "mixes a transformer's layers in this way"
    if settings.get("view", "original") != "original":
        return "perturbs a text"
    if settings.get("layout") == "ignored":
        return "repairs garbled encodings, as a model with `layout: ignored` does"
    return None


@torch.no_grad()
def _standalone(network: Any, description: Description, folder: Path) -> Export:
    steps = _steps(network, description.recipe)
    steps += [] if isinstance(steps[-1], Normalize) else [Normalize()]
    length = network.max_tokens + sum(map(len, special_tokens(network.tokenizer)))
    reading: Reading = {"max_seq_length": length, "do_lower_case": False, "prompt": ""}
    if description.recipe == "pretrained":
        reading = network.reading | {"max_seq_length": length + len(network.prompt_ids)}
    write_sentence_model(folder, network.transformer, network.tokenizer, reading, steps)
    notes = [
        f"Its vectors are idiolect's for texts of up to {network.max_tokens} tokens. It reads only "
        "the start of a longer text, where idiolect averages over all of it.",
        "It does not tidy a text. idiolect first removes web addresses, zero-width characters and "
        "spaces at either end, and makes line ends and non-breaking spaces plain.",
    ]
    if description.settings["precision"] != "fp32":
        notes.append("It computes in float32, where idiolect may use 16 bits and so round more.")
    if description.recipe == "siamese":
        notes.append("Keep it in float32: its attention pooling does not work in 16 bits.")
    return Export(True, network.max_tokens, notes)


def copy_model(model: Path, target: Path) -> None:
    """Only the model's files, and not what else its folder holds."""
    for name in model_files(model):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(model / name, target / name)


def _with_adapter(model: Path, description: Description, folder: Path, obstacle: str) -> Export:
    copy_model(model, folder / ADAPTER_FOLDER)
    write_modules(folder, {ADAPTER_FOLDER: ADAPTER})
    notes = [
        f"It needs the idiolect package, as no module of sentence-transformers {obstacle}.",
        f"The folder holds no code: `trust_remote_code` lets the library import {ADAPTER}.",
        "Its vectors are idiolect's for any text. It embeds, and cannot be fine-tuned.",
    ]
    if description.recipe not in METHODS.built_in():
        notes.append(f"Your module `{description.recipe}` has to be importable too.")
    return Export(False, None, notes)


def _card(description: Description, export: Export) -> str:
    return (
        "---\nlibrary_name: sentence-transformers\npipeline_tag: sentence-similarity\n---\n\n"
        f"# An encoder exported from idiolect: {description.recipe}\n\n{description.summary}\n\n"
        "```python\nfrom sentence_transformers import SentenceTransformer\n\n"
        f"vectors = {export.loading('.')}.encode(['A text.'])\n```\n\n"
        + "".join(f"- {note}\n" for note in export.notes)
        + "\nA cosine is not a likelihood ratio, and is no proof of who wrote a text. Do not use "
        "this model to unmask people who write anonymously.\n"
    )


def export_model(model: Path, description: Description, network: Any, folder: Path) -> Export:
    """`network` is what `load_model` made of the folder `model`."""
    if not METHODS[description.recipe].embeds:
        raise IdiolectError(
            f"A `{description.recipe}` model scores pairs and has no vector for one text, so it "
            "cannot be exported. Use it with `idiolect verify`, or train one that embeds, such as "
            "`static` or `sroberta`."
        )
    if obstacle := _obstacle(description):
        export = _with_adapter(model, description, folder, obstacle)
    else:
        export = _standalone(network, description, folder)
    (folder / "README.md").write_text(_card(description, export), "utf-8")
    return export
