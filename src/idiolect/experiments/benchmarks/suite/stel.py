"""Two sentences that say the same in two styles, to be matched by style with two others."""

import csv
from collections.abc import Iterator
from pathlib import Path

from idiolect.corpus.archives import Members
from idiolect.errors import IdiolectError
from idiolect.experiments.benchmarks.declaration import KNOWN, QUESTIONED, Benchmark, Text

BENCHMARK = Benchmark(
    title="STEL",
    source="https://github.com/nlpsoc/STEL/archive/e52f052.tar.gz",
    folder="Data/STEL",
    terms="MIT, except formality and simplicity; formality needs Yahoo's permission",
    citation="Wegmann & Nguyen (2021)",
    metric="stel",
    needs_embeddings=True,
)
# The four sets of the paper. The source has gained others since.
FILES = {
    "formality": "quad_stel-dimension_formal-100_sample.tsv",
    "simplicity": "quad_stel-dimension_simple-100_sample.tsv",
    "contraction": "quad_questions_char_contraction.tsv",
    "number substitution": "quad_questions_char_substitution.tsv",
}
ANCHORS, ANSWER = ("Anchor 1", "Anchor 2"), "Correct Alternative"
IN_ANCHORS_ORDER = {
    "1": ("Alternative 1.1", "Alternative 1.2"),
    "2": ("Alternative 1.2", "Alternative 1.1"),
}


def _questions(file: Path) -> Iterator[list[str]]:
    for member in Members([file]):
        rows = csv.DictReader(member.lines(None), delimiter="\t")
        for row in rows:
            alternatives = IN_ANCHORS_ORDER.get(row.get(ANSWER) or "", ())
            sentences = [row.get(column) or "" for column in (*ANCHORS, *alternatives)]
            if not alternatives or not all(sentences):
                raise IdiolectError(
                    f"line {rows.line_num} of {file.name} should have two anchors, two "
                    f"alternatives, and 1 or 2 under `{ANSWER}`, with tabs between them."
                )
            yield sentences


def read(folder: Path) -> Iterator[Text]:
    """Of a question's four sentences, the first and the third share a style."""
    for subset, name in FILES.items():
        file = next(folder.rglob(name), None)
        if not file or not (questions := list(_questions(file))):
            raise IdiolectError(f"it has no questions in a file {name}.")
        for number, sentences in enumerate(questions):
            for sentence, role in zip(sentences, [KNOWN] * 2 + [QUESTIONED] * 2, strict=True):
                yield Text(sentence, role, str(number), subset)
