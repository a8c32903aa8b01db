"""Table 6: train on a tercile of the test authors, and test on the development authors."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from random import Random
from typing import TypedDict

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from idiolect.config.schema import Pairs, Share
from idiolect.corpus.pairs import Text, as_table, pairs_wanted, read_text_index, sample_split
from idiolect.corpus.schema import PAIRS
from idiolect.corpus.unsupported import write_unsupported
from idiolect.errors import Unsupported
from idiolect.experiments.base import (
    AUTHOR_SCORES,
    INTERVALS,
    CorpusPlan,
    Experiment,
    Job,
    Request,
    ScoreRow,
    ScoreTable,
    Section,
    Step,
)
from idiolect.frames import read_frame
from idiolect.methods.planning import REDRAWN
from idiolect.report.claims import (
    ZHU_JURGENS,
    Claim,
    Headline,
    Rows,
    Test,
    Tests,
    auc_of,
    first_row,
    has_learnt,
)
from idiolect.seeds import derive_seed


class Settings(TypedDict):
    held_out: Share


MEASURES, TERCILES = ("consistency", "distinctiveness"), ("high", "moderate", "low")
PARTITIONS = ["random", *(f"{measure}-{tercile}" for measure in MEASURES for tercile in TERCILES)]
FOLDER = "corpora/{corpus}/partitions"


def _trainings(corpus: CorpusPlan) -> Iterator[ScoreRow]:
    for measure in MEASURES:
        for tercile in ("random", *TERCILES):
            partition = tercile if tercile == "random" else f"{measure}-{tercile}"
            run = corpus.retrained(corpus.retrained_model, partition, {}, partition)
            yield ScoreRow(
                run, {"model": corpus.retrained_model, "measure": measure, "third": tercile}
            )


def _job(corpus: CorpusPlan, number: str = "") -> Job:
    authors = corpus.file(AUTHOR_SCORES, model=corpus.retrained_model)
    seed = corpus.seed("partitions", *filter(None, [number]))
    return Job(
        {"authors": authors, "corpus": corpus.texts, "main_pairs": corpus.pairs},
        corpus.settings["partitions"] | {"pairs": corpus.settings["pairs"], "seed": seed},
    )


def _redrawing(corpus: CorpusPlan, number: str) -> Job:
    return Job(
        {"splits": corpus.splits, "corpus": corpus.texts, "main_pairs": corpus.pairs},
        {"pairs": corpus.settings["pairs"], "seed": corpus.seed("pairs", number)},
    )


def _terciles_in(folder: str) -> dict[str, dict[str, str]]:
    return {"outputs": {name: f"{folder}/{name}.parquet" for name in PARTITIONS}}


_step = partial(Step, memory_mb=Request(4000, 2000), minutes=Request(30, 5))


EXPERIMENT = Experiment(
    [
        ScoreTable(
            "partitions",
            "Retraining on terciles of the test authors, tested on the development authors (Table "
            f"6). {INTERVALS}",
            trainings=_trainings,
            fact="train_authors",
            several_seeds=True,
        )
    ],
    [
        _step("partition_authors", _job, files=_terciles_in(FOLDER)),
        # The pairs of a quick model's further seeds: see `CorpusPlan.with_seeds`.
        _step(
            "redraw_terciles",
            _job,
            files=_terciles_in(f"{FOLDER}/seed-{{number}}"),
            function="idiolect.experiments.partitions.partition_authors",
        ),
        _step(
            "redraw_pairs",
            _redrawing,
            files={"output": f"{FOLDER}/seed-{{number}}/{REDRAWN}.parquet"},
        ),
    ],
    sections={"partitions": Section(Settings)},
    uses_analysed_model=True,
)


FEWEST_AUTHORS = 2  # to train on, and as many to stop on


def tercile_of(authors: pd.DataFrame, partition: str, seed: int) -> list[str]:
    """`partition` is `random`, or like `consistency-high`. Ties are broken at random."""
    ranked = authors.dropna(subset="consistency").sample(frac=1, random_state=seed % 2**32)
    size = len(ranked) // 3
    if size < 2 * FEWEST_AUTHORS:
        raise Unsupported(f"a tercile has {size} authors, and needs {2 * FEWEST_AUTHORS}")
    start = 0
    if partition != "random":
        measure, tercile = partition.split("-")
        if ranked[measure].nunique() == 1:
            raise Unsupported(f"all authors tie in {measure}")
        ranked = ranked.sort_values(measure, kind="stable")
        start = {"low": 0, "moderate": (len(ranked) - size) // 2, "high": len(ranked) - size}[
            tercile
        ]
    return sorted(ranked["author"][start : start + size])


def _training_pairs(
    texts: Mapping[str, list[Text]], chosen: list[str], held_out: float, pairs: Pairs, seed: int
) -> list[pa.Table]:
    random = Random(seed)
    random.shuffle(chosen)
    most = len(chosen) - FEWEST_AUTHORS
    # A few authors may give no pair, as when each wrote in one thread: then more are held out.
    for cut in range(min(max(FEWEST_AUTHORS, round(held_out * len(chosen))), most), most + 1):
        tables = []
        for split, authors in {"train": chosen[cut:], "dev": chosen[:cut]}.items():
            in_split = {author: texts[author] for author in authors}
            tables.append(
                as_table(sample_split(in_split, pairs_wanted(pairs, split), random)[0], split)
            )
        if all(map(len, tables)):
            return tables
    raise Unsupported(f"{len(chosen)} authors give too few pairs to train and stop on")


def _texts_by_author(corpus: Path) -> dict[str, list[Text]]:
    texts: dict[str, list[Text]] = defaultdict(list)
    for text in read_text_index(corpus):
        texts[text.author].append(text)
    return texts


def _as_test_pairs(main_pairs: Path, split: str) -> pa.Table:
    pairs = read_frame(main_pairs, filters=[("split", "==", split)])
    return pa.Table.from_pandas(pairs.assign(split="test"), PAIRS, preserve_index=False)


def redraw_pairs(
    output: Path, splits: Path, corpus: Path, main_pairs: Path, pairs: Pairs, seed: int
) -> None:
    """The training and development authors are dealt out anew, and the test pairs stay."""
    known = read_frame(splits, filters=[("split", "!=", "test")])
    authors, held_out = sorted(known["author"]), (known["split"] == "dev").mean()
    try:
        tables = _training_pairs(_texts_by_author(corpus), authors, held_out, pairs, seed)
        pq.write_table(pa.concat_tables([*tables, _as_test_pairs(main_pairs, "test")]), output)
    except Unsupported as reason:
        write_unsupported(output, reason, PAIRS)


def partition_authors(
    outputs: Mapping[str, Path],
    authors: Path,
    corpus: Path,
    main_pairs: Path,
    seed: int,
    *,
    held_out: float,
    pairs: Pairs,
) -> None:
    texts, test = _texts_by_author(corpus), _as_test_pairs(main_pairs, "dev")
    scored = read_frame(authors)
    for partition, path in outputs.items():
        try:
            tercile = tercile_of(scored, partition, seed)
            tables = _training_pairs(texts, tercile, held_out, pairs, derive_seed(seed, partition))
            pq.write_table(pa.concat_tables([*tables, test]), path)
        except Unsupported as reason:
            write_unsupported(path, reason, PAIRS)


def _low_terciles(rows: Rows) -> Tests:
    yield has_learnt(first_row(rows, third="random"), "the model trained on a random third")
    for measure in ("consistency", "distinctiveness"):
        low = first_row(rows, measure=measure, third="low")
        for tercile in ("random", "high", "moderate"):
            gap = auc_of(first_row(rows, measure=measure, third=tercile)) - auc_of(low)
            label = f"by {measure}: AUC of the {tercile} third minus that of the low third"
            yield Test(label, gap), low
    lows = [first_row(rows, measure=measure, third="low") for measure in MEASURES]
    yield Headline([auc_of(row).value for row in (first_row(rows, third="random"), *lows)])


CLAIMS = [
    Claim(
        "Inconsistent or indistinctive authors train worse models",
        ZHU_JURGENS,
        "The authors are divided into thirds (low, moderate and high) by their consistency, and "
        "again by their distinctiveness. Each time, a model trained on the low third has a lower "
        "AUC than those trained on either other third or on a random third.",
        ("partitions",),
        (),
        _low_terciles,
        needs="add `partitions` to `experiments`, on a corpus with hundreds of authors",
        headline="AUC after training on a random third / the least consistent / the least "
        "distinctive",
        published="0.875 / 0.867 / 0.861",
    ),
]
