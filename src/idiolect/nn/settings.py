"""The settings that several networks have. The controller reads these, and it has no torch."""

from dataclasses import dataclass
from typing import Literal, TypedDict

from idiolect.config.schema import Amount, Cosine, Positive, Rate, Several, Text

WEIGHTS = "weights.safetensors"
# Besides `original`, the functions of text/perturbations.py.
Perturbation = Literal["original", "tokens", "sentences", "function", "content"]
Precision = Literal["auto", "fp32", "bf16", "fp16"]


@dataclass(frozen=True)
class Hardware:
    """What a job was given to run on."""

    threads: int = 1
    gpu: bool = False
    require_gpu: bool = True  # with `gpu`: fail, and do not fall back to the CPU
    compile: bool = True  # on a GPU


class Schedule(TypedDict):
    max_pairs: Several | None
    learning_rate: Amount
    batch_pairs: Positive
    epochs: Positive
    patience: Positive


class Margins(Schedule):
    loss: Literal["pairwise", "batch"]
    same_margin: Cosine
    different_margin: Cosine
    alpha: Amount
    micro_batch_pairs: Positive | None


class Encoder(TypedDict):
    encoder: Text
    revision: Text | None
    layers: Positive | None
    max_tokens: Positive
    precision: Precision


class FineTuning(Encoder, Schedule):
    micro_batch_pairs: Positive | None
    mask_rate: Rate
