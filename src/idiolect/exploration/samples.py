"""The points of the figures: whole texts, or samples of an equal number of words from each."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from idiolect.errors import printable
from idiolect.exploration.collection import Collection
from idiolect.exploration.documents import selection
from idiolect.exploration.settings import Settings
from idiolect.exploration.vocabulary import Words


@dataclass(frozen=True)
class Samples:
    # The known ones and then the questioned, which have no author. `document` is a position among
    # the collection's documents, or among its questioned texts.
    points: pd.DataFrame
    streams: list[Words]
    known: int
    account: dict[str, int]


def consecutive(words: Words, size: int) -> Words:
    """A row for each whole run of `size` words. The words after the last run are left out."""
    return words[: len(words) // size * size].reshape(-1, size)


def _samples_of(words: Words, settings: Settings) -> list[Words]:
    size = settings["sample_size"]
    if not size or len(words) < size:
        return [words]
    if not settings["random_samples"]:
        return [*consecutive(words, size)]
    random = np.random.default_rng(0)
    return [random.choice(words, size, replace=False) for _ in range(settings["random_samples"])]


def short_title(title: str) -> str:
    """A file's name without its folders and `.txt`. A sample keeps its number."""
    return re.sub(r"\.txt(?=( #\d+)?$)", "", PurePosixPath(title).name)


def _label(author: Any, title: str) -> str:
    if pd.isna(author):
        return f"? {title}"
    stem = short_title(title)
    return stem if stem.lower().startswith(f"{author.lower()}_") else f"{author}_{stem}"


def _labels(points: pd.DataFrame) -> list[str]:
    """Each point's name in the tables. No two are alike, as Gephi would merge them."""
    labels, uses = dict[str, None](), Counter[str]()
    for name in map(printable, map(_label, points["author"], points["title"])):
        label = name
        while label in labels:
            uses[name] += 1
            label = f"{name} ({uses[name] + 1})"
        labels[label] = None
    return [*labels]


def questioned_titles(names: list[str]) -> list[str]:
    """The files' names without their folders, if that leaves them all different."""
    titles = [PurePosixPath(name).name for name in names]
    return titles if len({*titles}) == len(names) else names


def sampled(collection: Collection, settings: Settings, most: int) -> Samples:
    """At most `most` of the known samples are kept, shared equally among the authors."""
    titles = questioned_titles([*collection.questioned])
    asked = pd.DataFrame({"title": titles, "document": np.arange(len(titles))})
    texts = pd.concat([collection.volumes, asked], ignore_index=True)
    cut = [_samples_of(words, settings) for words in collection.streams]
    points = texts.loc[texts.index.repeat([*map(len, cut)])]
    lengths, size = np.array([*map(len, collection.streams)]), settings["sample_size"]
    if size:
        numbers = points.groupby(level=0).cumcount().to_numpy() + 1
        points = points.assign(title=[*map("{} #{}".format, points["title"], numbers)])
    points = points.reset_index(drop=True)
    authors, streams = points["author"].dropna(), [words for own in cut for words in own]
    known = selection(authors, most)
    kept = np.r_[known, len(authors) : len(points)]
    points = points.iloc[kept].reset_index(drop=True)
    is_cut = size and not settings["random_samples"]
    account = {
        "known": len(known),
        "beyond_limit": len(authors) - len(known),
        "texts_shorter_than_a_sample": int(np.sum(lengths < (size or 0))),
        "words_left_over": int(np.sum(lengths[lengths >= size] % size)) if is_cut else 0,
    }
    return Samples(
        points.assign(label=_labels(points)), [streams[n] for n in kept], len(known), account
    )
