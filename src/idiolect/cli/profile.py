"""`idiolect profile`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import pandas as pd

from idiolect.api import Model
from idiolect.cli.inputs import opened
from idiolect.cli.output import aligned, show
from idiolect.errors import IdiolectError, nearest
from idiolect.evidence.comparing import text_vectors
from idiolect.evidence.profiles import profiles

MEASURES = ("distinctiveness", "consistency")


def _percentile(profile: dict[str, Any], measure: str) -> str:
    value = profile[f"{measure}_percentile"]
    return "unknown" if value is None else f"{value:.0f}"


def _in_full(profile: dict[str, Any], authors: int) -> Iterator[str]:
    yield f"{profile['author']}: {profile['texts']:,} texts, among {authors:,} authors"
    yield from (f"{own.capitalize()}: percentile {_percentile(profile, own)}" for own in MEASURES)
    if drift := profile["drift"]:
        yield (
            "Drift: early and late texts have a cosine of {early_against_late:.3f}, and random "
            "halves {random_halves:.3f}".format(**drift)
        )
        years = [
            (own["year"], own["texts"], f"{own['like_first_year']:.3f}") for own in drift["years"]
        ]
        yield from aligned([("year", "texts", "cosine to the first"), *years]) if years[1:] else []
    else:
        yield "Drift: too few dated texts"
    yield "Nearest styles:"
    yield from aligned([(own["author"], f"{own['cosine']:.3f}") for own in profile["nearest"]])


def execute(given: Namespace) -> None:
    model = Model(given.model)
    with opened(given.corpus, given) as own:
        own.funnel.require_authors(2, "to compare authors")
        texts = pd.read_parquet(own.cleaned, columns=["text_id", "author", "time", "text"])
    if given.author is not None and given.author not in (names := set(texts["author"])):
        raise IdiolectError(f"No text is by '{given.author}'. {nearest(given.author, names)}")
    vectors = text_vectors(model.network, texts["text"].tolist())
    found = profiles(texts, vectors, model.description.threshold)
    if given.author is not None:
        show(found[given.author], _in_full(found[given.author], len(found)), given.json)
        return
    rows = [
        (name, one["texts"], *(_percentile(one, m) for m in MEASURES), one["nearest"][0]["author"])
        for name, one in found.items()
    ]
    heading = ("author", "texts", *(f"{measure} percentile" for measure in MEASURES), "nearest")
    show([*found.values()], aligned([heading, *rows]), given.json)
