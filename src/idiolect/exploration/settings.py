"""The settings of the trees and the map, and those that the attribution method shares with them."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypedDict, get_args

from idiolect.config.checks import fields_of, section
from idiolect.config.schema import Number, Positive
from idiolect.errors import IdiolectError, nearest

Features = Annotated[int, Number(ge=2, le=50_000)]


class Settings(TypedDict):
    """docs/explore.md gives their meanings."""

    words: Features
    distance: Literal["cosine", "burrows", "eder", "minmax"]
    linkage: Literal["ward", "ward.D", "ward.D2", "average", "complete", "single"]
    culling: Annotated[int, Number(ge=0, le=100)]
    unit: Literal["words", "characters"]
    ngram: Annotated[int, Number(ge=1, le=10)]
    ranking: Literal["mean", "total"]
    sample_size: Annotated[int, Number(ge=50)] | None
    random_samples: Annotated[int, Number(ge=0, le=1000)]
    map: Literal["pca-unit", "pca-correlation", "pca-covariance", "mds"]
    consensus_from: Features | None
    consensus_to: Features | None
    consensus_step: Positive | None
    leaves: Annotated[int, Number(ge=10, le=1000)]
    zeta_segment: Positive | None


DEFAULTS: Settings = {
    "words": 500,
    "distance": "cosine",
    "linkage": "ward",
    "culling": 0,
    "unit": "words",
    "ngram": 1,
    "ranking": "mean",
    "sample_size": None,
    "random_samples": 0,
    "map": "pca-unit",
    "consensus_from": None,
    "consensus_to": None,
    "consensus_step": None,
    "leaves": 100,
    "zeta_segment": None,
}
CONSENSUS_TREES, MOST_CONSENSUS_TREES = 10, 500


def consensus_words(settings: Settings, available: int) -> list[int]:
    """The number of words for each dendrogram of the consensus tree.

    By default there are ten, from a fifth of `words` to twice as many.
    """
    last = min(settings["consensus_to"] or 2 * settings["words"], available)
    first = settings["consensus_from"] or min(settings["words"] // 5, last // 2)
    first = max(1, min(first, last))
    if step := settings["consensus_step"]:
        return [*range(first, last + 1, step)]
    gaps = CONSENSUS_TREES - 1
    return sorted({first + (last - first) * n // gaps for n in range(CONSENSUS_TREES)})


def _require_consistent(settings: Settings) -> None:
    if settings["random_samples"] and not settings["sample_size"]:
        raise IdiolectError("'random_samples' needs 'sample_size', the words in each sample.")
    if settings["random_samples"] and settings["unit"] == "words" and settings["ngram"] > 1:
        raise IdiolectError(
            "A random sample loses the order of the words, so it has no word n-grams. "
            "Leave out 'random_samples' or 'ngram'."
        )
    first, last = settings["consensus_from"] or 0, settings["consensus_to"] or 2 * settings["words"]
    if first > last:
        raise IdiolectError(f"'consensus_from' is {first}, so 'consensus_to' cannot be {last}.")
    if (trees := len(consensus_words(settings, last))) > MOST_CONSENSUS_TREES:
        raise IdiolectError(
            f"The consensus would take {trees:,} dendrograms, and the most is "
            f"{MOST_CONSENSUS_TREES}. Raise 'consensus_step'."
        )


def split_settings(
    given: Mapping[str, Any], of_method: Mapping[str, Any]
) -> tuple[Settings, dict[str, Any]]:
    """The settings of the figures, and those for the method, whose own fields are `of_method`.

    Delta shares `words` with the figures, and calls their `distance` its `measure`.
    """
    valid = [*dict.fromkeys([*fields_of(Settings), *of_method])]
    if unknown := [name for name in given if name not in valid]:
        raise IdiolectError(
            f"Unknown setting '{unknown[0]}'. The valid ones are: {', '.join(valid)}. "
            f"{nearest(unknown[0], valid)}"
        )
    own = {name: value for name, value in given.items() if name in DEFAULTS}
    passed_on = {name: value for name, value in given.items() if name not in DEFAULTS}
    measures = get_args(of_method.get("measure"))
    if passed_on.get("measure") in measures:
        own.setdefault("distance", passed_on["measure"])
    if own.get("distance", "cosine") != "cosine":
        own.setdefault("map", "mds")  # principal components would ignore the distance
    if own.get("unit") == "characters":
        own.setdefault("ngram", 3)
    settings = section(Settings, {**DEFAULTS, **own}, "")
    _require_consistent(settings)
    if "distance" in given and settings["distance"] in measures:
        passed_on.setdefault("measure", settings["distance"])
    if "words" in given and "words" in of_method and counts_words(settings):
        passed_on["words"] = settings["words"]
    return settings, passed_on


def counts_words(settings: Settings) -> bool:
    return settings["unit"] == "words" and settings["ngram"] == 1
