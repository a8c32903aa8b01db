"""From a benchmark's source to a table of its texts, read and prepared as the commands do."""

import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from idiolect.corpus.archives import Members
from idiolect.corpus.texts import read_texts
from idiolect.corpus.words import count_words
from idiolect.definitions import imported
from idiolect.errors import IdiolectError
from idiolect.evaluation.rows import Row
from idiolect.experiments.benchmarks.declaration import KNOWN, LEFT_OUT, QUESTIONED, Benchmark, Text
from idiolect.files import read_json
from idiolect.forensic.preparation import prepared, with_typography
from idiolect.text.editions import without_edition


def text_of(file: Path) -> str:
    if not (text := "\n\n".join(read_texts([file], None))).strip():
        raise IdiolectError(f"{file.parent.name}/{file.name} holds no text.")
    return text


def attribution_problems(folder: Path) -> Iterator[Text]:
    """In the layout of PAN 2018 and 2019: a folder for each problem, and in it one for each
    candidate, `unknown`, and the answers."""
    for answers in sorted(folder.rglob("ground-truth.json")):
        problem = answers.parent
        for file in sorted(problem.glob("candidate*/*.txt")):
            yield Text(text_of(file), KNOWN, file.parent.name, problem.name)
        for answer in read_json(answers)["ground_truth"]:
            text = text_of(problem / "unknown" / Path(answer["unknown-text"]).name)
            yield Text(text, QUESTIONED, answer["true-author"], problem.name)


def _unpack(members: Members, scratch: Path) -> int:
    """Returns the number of files."""
    count = 0
    with members.reporting_damage():
        for member in members:
            if ".." in Path(member.path).parts:
                raise IdiolectError(f"{member.path} would lie outside its archive.")
            target = scratch / member.path
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as file:
                shutil.copyfileobj(member.stream, file)
            count += 1
    return count


def texts_in(source: Path, module: str) -> tuple[list[Text], int]:
    """A benchmark's texts, and the number of files that they were sought in."""
    benchmark: Benchmark = imported(f"{module}.BENCHMARK")
    with TemporaryDirectory(prefix="idiolect-") as scratch:
        # A local copy may be the whole source, or just what the benchmark's folder holds.
        within = Members([source], [f"{benchmark.folder}/*"])
        files = benchmark.folder and _unpack(within, Path(scratch))
        files = files or _unpack(Members([source]), Path(scratch))
        try:
            texts: list[Text] = list(imported(f"{module}.read")(Path(scratch)))
            if all(text.role == LEFT_OUT for text in texts):
                raise IdiolectError("no file has the name and the place that its source gives it.")
        except IdiolectError as error:
            cause = str(error).replace(f"{scratch}/", "")
            raise IdiolectError(f"{source} cannot be read as {benchmark.title}: {cause}") from None
    return texts, files


def read_benchmark(
    source: Path, module: str, location: str, ignores_layout: bool, texts: Path
) -> list[Row]:
    benchmark: Benchmark = imported(f"{module}.BENCHMARK")
    found, files = texts_in(source, module)
    table = pd.DataFrame([text for text in found if text.role != LEFT_OUT])
    given, plain = table["text"].tolist(), without_edition if ignores_layout else None
    table["text"] = with_typography(given) if benchmark.keeps_typography else prepared(given, plain)
    table.to_parquet(texts)
    left_out = Counter(text.subset for text in found if text.role == LEFT_OUT)
    counted = ", ".join(f"{reason} ({count:,})" for reason, count in left_out.items())
    return [
        {
            "citation": benchmark.citation,
            "terms": benchmark.terms,
            "source": location,
            "files": files,
            "texts": len(table),
            "words": table["text"].map(count_words).sum(),
            "note": counted and f"left out: {counted}",
        }
    ]
