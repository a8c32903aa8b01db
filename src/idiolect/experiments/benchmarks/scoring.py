"""One method on one benchmark."""

from collections.abc import Mapping
from pathlib import Path
from time import process_time
from typing import Any

from idiolect.corpus.words import count_words, first_words
from idiolect.definitions import imported
from idiolect.errors import Unsupported
from idiolect.evaluation.rows import Row, not_run, notes, training_behind
from idiolect.forensic.scorers import TooSmall
from idiolect.frames import read_frame
from idiolect.methods.base import Hardware
from idiolect.methods.folder import read_description
from idiolect.methods.models import load_model, untrained_method

# In this order. Every row has them all, so that the table's order is the same for any study.
COLUMNS = (
    *("metric", "subset", "score", "score_low", "score_high"),
    *("correct", "unanswered", "total", "candidates", "auc", "c@1"),
    *("words_read", "cpu_seconds", "train_pairs", "epochs"),
)


def middle_words(text: str, limit: int) -> str:
    """From the middle, as a long text starts with a title, a preface or a greeting."""
    before = (count_words(text) - limit) // 2
    rest = text.removeprefix(first_words(text, before)).lstrip() if before > 0 else text
    return first_words(rest, limit)


def score_benchmark(
    texts: Path,
    metric: str,
    max_words: int | None,
    hardware: Hardware,
    folder: Path | None = None,
    recipe: str = "",
    settings: Mapping[str, Any] | None = None,
) -> list[Row]:
    """It takes a trained model's `folder`, or the `recipe` of a method that needs no training."""
    table, about = read_frame(texts), dict[str, object](words_read="all")
    if max_words and table["text"].map(count_words).max() > max_words:
        table["text"] = [middle_words(text, max_words) for text in table["text"]]
        about["words_read"] = max_words
    training = training_behind(read_description(folder)) if folder else {}
    try:
        method = load_model(folder, hardware) if folder else untrained_method(recipe, settings)
        started = process_time()
        rows: list[Row] = list(imported(metric)(method, table))
        rows[0]["cpu_seconds"] = round(process_time() - started)
    except (Unsupported, TooSmall) as reason:
        rows = [{"note": not_run(reason)}]
    return [
        dict.fromkeys(COLUMNS)
        | about
        | training
        | row
        | {"note": notes(training.get("note"), row.get("note"))}
        for row in rows
    ]
