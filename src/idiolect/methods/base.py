"""What a method is. The controller imports this, so it needs only the standard library.

A method is one module, in this package or a user's, that defines three names:

    METHOD = Method(Settings, ...)
    def fit(data: TrainingData, settings, hardware): ...    # a model, or one wrapped in `Fitted`
    def load(folder: Path, settings, hardware): ...         # the model that was saved there

A model is an `Embedder` or a `Verifier`. The controller runs only the statements that `METHOD`
uses, so the module may import torch at its top as long as `METHOD` and its settings need none.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypedDict

from idiolect.definitions import Registry
from idiolect.nn.settings import Hardware as Hardware

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from idiolect.text.datasets import TextPairs

# Found by name, so that editing it retrains only the models that ignore the layout.
WITHOUT_LAYOUT = "idiolect.text.normalisation.without_layout"  # of a model of format 2
WITHOUT_EDITION = "idiolect.text.editions.without_edition"
FIRST_MINUTES = 15
MEMORY_MARGIN, TIME_MARGIN = 1.5, 2
ACTIVATIONS_MB, CPU_SLOWDOWN = 4000, 40  # for a network that is left to 8 cores


class Verifier(Protocol):
    def score(self, pairs: TextPairs) -> NDArray[Any]:
        """A number for each pair, which is higher where one author is more likely."""

    def save(self, folder: Path) -> None: ...


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> NDArray[Any]:
        """A vector for each text. A pair then scores the cosine of its two."""

    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Fitted:
    """A model, with what model.json and the model card say of it."""

    model: Verifier | Embedder
    summary: str = ""
    facts: dict[str, Any] = field(default_factory=dict)
    threshold: float | None = None  # None takes the equal-error point on the development pairs


class Growth(NamedTuple):
    """What each thousand texts add to a job. A pair counts as two texts."""

    mb: float
    seconds: float


class Needs(NamedTuple):
    """What a job asks of a cluster. benchmarks/job_sizes.py measures the growth on a CPU."""

    torch: bool
    gpu: bool
    base_mb: int
    training: Growth  # on a GPU, the seconds are for one epoch
    using: Growth

    def request(self, stage: str, texts: int, repeats: int, has_gpu: bool) -> dict[str, int]:
        """`stage` is `training` or `using`."""
        mb, seconds = (amount * texts / 1000 for amount in getattr(self, stage))
        if self.gpu and not has_gpu:
            mb, seconds = mb + ACTIVATIONS_MB, seconds * CPU_SLOWDOWN
        return {
            "mem_mb": self.base_mb + round(MEMORY_MARGIN * mb),
            "runtime": FIRST_MINUTES + round(TIME_MARGIN * seconds * repeats / 60),
        }


# By arithmetic: a text, its tokens and its vector, at 300 training pairs a second.
NETWORK = Needs(True, True, 12000, Growth(4, 1.7), Growth(7, 0.7))
# By arithmetic: only the texts to be scored are held.
TRIVIAL = Needs(False, False, 2000, Growth(0, 0), Growth(2, 0.05))
# For a method that does not say: about what the built-in ones without a network need.
WITHOUT_TORCH = Needs(False, False, 4000, Growth(10, 3), Growth(10, 3))


class NoSettings(TypedDict):
    pass


@dataclass(frozen=True)
class Method:
    """What a study has to know of a method before any job runs."""

    settings: type = NoSettings  # a TypedDict
    defaults: Mapping[str, Any] = field(default_factory=dict)  # or in config.yaml
    needs: Needs = WITHOUT_TORCH
    embeds: bool = False  # its models are Embedders, and so serve the analyses and fingerprints
    distributed: bool = False  # one training can use several processes
    same_author_only: bool = False  # its steps take only those pairs, which halves an epoch
    full_size_on_cpu: bool = False  # `idiolect train` need not cut it down without a GPU
    borrows: type | None = None  # the settings that it takes from the model that `like` names
    lends_settings: bool = False  # `like` may name one of its models
    needs_training: bool = True  # if not, its name serves as a model: see comparing.py
    reads_order: bool = True  # false for a bag of tokens, which says nothing about word order
    depends_on_batch: bool = False  # a pair's score changes with the pairs scored beside it


# In quotes, or every job's code digest would cover `Method`, and with it the requests above.
METHODS: "Registry[Method]" = Registry("idiolect.methods", "METHOD")  # noqa: UP037
