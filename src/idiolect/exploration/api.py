"""`idiolect.explore`: from a corpus to its trees, map, accuracy and marker words."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa

from idiolect.api import WITHOUT_TRAINING, Model
from idiolect.config.checks import fields_of
from idiolect.errors import IdiolectError, option, printable
from idiolect.exploration import wording
from idiolect.exploration.analysis import analyse, table_of_frequencies
from idiolect.exploration.collection import collect
from idiolect.exploration.metadata import described_texts
from idiolect.exploration.result import Exploration
from idiolect.exploration.samples import sampled
from idiolect.exploration.settings import Settings, split_settings
from idiolect.exploration.zeta import contrast
from idiolect.forensic.attribution import Candidates
from idiolect.inputs import OPTIONS, Corpus, Texts, named_texts
from idiolect.methods.base import METHODS

log = logging.getLogger(__name__)

Method = str | PathLike[str] | Model


def checked_settings(method: Method, given: Mapping[str, Any]) -> tuple[Settings, dict[str, Any]]:
    """Those of the figures and those of the method. A trained or loaded model takes none."""
    is_adjustable = method in WITHOUT_TRAINING and not Path(str(method)).is_dir()
    return split_settings(given, fields_of(METHODS[str(method)].settings) if is_adjustable else {})


def _require_at_least(least: int, value: object, name: str) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise IdiolectError(f"{option(name)} should be a whole number, and at least {least}.")


def explore(
    corpus: Corpus,
    questioned: Texts | None = None,
    method: Method = "auto",
    *,
    colour_by: str | None = None,
    zeta: Sequence[object] | None = None,
    work_column: str | None = None,
    sample_words: int | None = None,
    max_documents: int = 3000,
    **settings: Any,
) -> Exploration:
    """Shows whether the authors of a corpus can be told apart, and by which words.

    `corpus` is a path, a dict of each author's texts, or a DataFrame. `questioned` texts are
    attributed by `method` and placed in the figures. `colour_by` names a column of the corpus or of
    its metadata, and `zeta` two authors, or two values of that column, whose words are contrasted.
    `settings` are those of the figures, such as `words=300` and `distance="eder"`, those of the
    method, and the options of `idiolect.read`.
    """
    _require_at_least(2, max_documents, "max_documents")
    _require_at_least(0, sample_words or 0, "sample_words")
    reading = {name: settings.pop(name) for name in OPTIONS if name in settings}
    drawing, of_method = checked_settings(method, settings)
    model = method if isinstance(method, Model) else Model(method, **of_method)
    named = {} if questioned is None else named_texts(questioned, reading.get("encoding"))
    asked = {name: model.as_side(texts, name) for name, texts in named.items()}
    texts = described_texts(corpus, reading, colour_by, work_column)
    path = Path(corpus).expanduser().resolve() if isinstance(corpus, str | PathLike) else None
    source = {"name": printable(path.name) if path else "the corpus", "dropped": {}, "remarks": []}
    source |= {key: texts.attrs[key] for key in ("dropped", "remarks") if key in texts.attrs}
    collection = collect(texts, asked, model.prepared, sample_words, max_documents)
    del texts
    # Whatever a setting can make fail comes before the method, which takes longest.
    opposed = contrast(collection, zeta, drawing["zeta_segment"])
    samples = sampled(collection, drawing, max_documents)
    table = table_of_frequencies(collection, samples, drawing)
    pa.default_memory_pool().release_unused()  # the method needs it, and does not use Arrow
    log.info("Comparing %s", wording.counted(len(collection.documents), "document"))
    found = analyse(collection, samples, table, Candidates(model.method, collection.known), drawing)
    own = fields_of(METHODS[model.description.recipe].settings) if model.is_untrained else {}
    summary = {
        "method": printable(str(model.folder)),
        "method_settings": {name: model.description.settings[name] for name in own},
        **found.summary,
        "corpus": source | found.summary["corpus"],
        "colour_by": colour_by,
        "zeta": opposed and opposed.summary,
    }
    tables = found.tables | ({"zeta": opposed.table} if opposed else {})
    filled = {name: table for name, table in tables.items() if len(table)}
    return Exploration(replace(found, summary=summary, tables=filled), path)
