"""The types in which settings are declared, and the settings of a study and its corpora.

config/config.yaml holds their values and meanings. A method or an experiment declares its own in
its module. Settings reach a job as plain dicts.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict


@dataclass(frozen=True)
class Number:
    """Greater than, at least, less than, at most. Jobs have no pydantic to state this in."""

    gt: float | None = None
    ge: float | None = None
    lt: float | None = None
    le: float | None = None


@dataclass(frozen=True)
class Length:
    least: int = 0


@dataclass(frozen=True)
class Pattern:
    regex: str


Count = Annotated[int, Number(ge=0)]
Positive = Annotated[int, Number(ge=1)]
Several = Annotated[int, Number(ge=2)]
Amount = Annotated[float, Number(gt=0)]
Share = Annotated[float, Number(gt=0, lt=1)]
Cosine = Annotated[float, Number(ge=-1, le=1)]
Rate = Annotated[float, Number(ge=0, lt=1)]
Text = Annotated[str, Length(1)]
Texts = Annotated[list[Text], Length()]  # one text alone counts as a list


class General(TypedDict):
    seed: Count
    function_words: Text | None
    show_names: bool


class Hardware(TypedDict):
    gpu: Literal["auto"] | bool
    require_gpu: bool
    checkpoint_seconds: Annotated[float, Number(ge=0)]
    models_at_once: Positive
    processes: Positive
    compile: bool
    fork_jobs: bool


class Retrieval(TypedDict):
    attempts: Positive
    first_wait_seconds: Amount


class Preflight(TypedDict):
    authors: dict[str, Positive]
    paper: dict[str, Any]


class Origin(TypedDict):
    format: Text
    source: Annotated[Texts, Length(1)]
    base: Text | None
    parts: Texts
    max_missing_share: Rate
    groups: Text | None
    prices: Texts
    include: Texts
    checksums: dict[str, Annotated[str, Pattern("^[0-9a-fA-F]{64}$")]]
    skip_below_words: Count
    keep_downloads: bool
    simulated: bool
    seed_name: Text | None
    encoding: Text | None
    date_order: Literal["dmy", "mdy", "ymd"] | None


class Columns(TypedDict):
    author: Text | None  # with none, each row is an author
    text: Text
    domain: Text | None
    time: Text | None
    thread: Text | None
    item: Text | None
    price: Text | None


class Cleaning(TypedDict):
    bot_names: Texts
    bot_phrases: Texts
    signature_repeats: Several | None


class Filters(TypedDict):
    window_words: Positive | None
    join_short: bool
    min_words: Annotated[int, Number(ge=1, le=1000)]  # RE2 counts no further
    min_texts_per_domain: Positive
    min_domains: Positive
    min_texts: Positive
    max_texts_per_domain: Positive | None
    max_domains: Positive | None
    max_authors: Positive | None


class Splits(TypedDict):
    train: Share
    dev: Share
    test: Share


class Pairs(TypedDict):
    per_author: Positive
    per_training_author: Positive | None


class Verification(TypedDict):
    bootstrap_samples: Annotated[int, Number(ge=20)]


class CrossValidation(TypedDict):
    recipes: Texts
    folds: Several


class SeveralSeeds(TypedDict):
    recipes: Texts
    seeds: Positive


class Analysed(TypedDict):
    model: Text
    retrained: Text | None
    ablated: Texts
    compared: Texts
