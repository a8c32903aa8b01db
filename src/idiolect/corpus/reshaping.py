"""Bringing texts to the length that the models read: long ones are cut, and short ones joined."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from idiolect.corpus.schema import CORPUS
from idiolect.corpus.words import in_windows

TEXTS_PER_GROUP = 20_000
Text = dict[str, Any]
Step = Callable[[Iterable[Text], int], Iterator[Text]]


def cut(texts: Iterable[Text], words: int) -> Iterator[Text]:
    """Into equal windows of at least `words`. They share a document, and so never make a pair."""
    for text in texts:
        document = text["document"] or f"text {text['text_id']}"
        for window in in_windows(text["text"], words):
            yield text | {"text": window, "document": document}


def join(texts: Iterable[Text], words: int) -> Iterator[Text]:
    """Consecutive short texts of one author, domain and thread, each on a line of its own."""

    def joined(run: list[Text]) -> Text:
        return run[0] | {"text": "\n".join(text["text"] for text in run)}

    for _, own in groupby(texts, lambda text: (text["author"], text["domain"], text["thread"])):
        run, length = [], 0
        for text in own:
            if (size := len(text["text"].split())) >= words:
                yield text
                continue
            run.append(text)
            if (length := length + size) >= words:
                yield joined(run)
                run, length = [], 0
        if run:
            yield joined(run)


def reshape(database: DuckDBPyConnection, step: Step, words: int, output: Path) -> None:
    """Applies `cut` or `join` to the view `cleaned`, which then shows the result, numbered anew."""
    ordered = database.sql("FROM cleaned ORDER BY author, domain, thread, time, text_id")
    batches = ordered.to_arrow_reader(TEXTS_PER_GROUP)
    texts = enumerate(step((text for batch in batches for text in batch.to_pylist()), words))
    with pq.ParquetWriter(output, CORPUS) as writer:
        while group := [text | {"text_id": id_} for id_, text in islice(texts, TEXTS_PER_GROUP)]:
            writer.write_table(pa.Table.from_pylist(group, CORPUS))
    database.read_parquet(str(output)).create_view("cleaned")
