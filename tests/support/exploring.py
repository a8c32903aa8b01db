"""Small corpora for the tests of `explore`."""

from random import Random

import pandas as pd

from idiolect.exploration.collection import collect
from idiolect.exploration.metadata import described_texts


def prose(seed, words):
    return " ".join(f"w{number}" for number in Random(seed).choices(range(300), k=words))


def as_table(rows):
    """Each row is an author, a text and perhaps a thread."""
    return pd.DataFrame([(*row, None)[:3] for row in rows], columns=["author", "text", "thread"])


def collected(rows, questioned=None, sample_words=None, most=3000):
    texts = described_texts(as_table(rows), {}, None, None)
    return collect(texts, questioned or {}, list, sample_words, most)


def write_corpus(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder
