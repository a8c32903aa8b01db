"""Reading, cleaning and filtering generated Amazon files, against `gzip -dc` on them."""

import argparse
import gzip
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from idiolect.corpus.cleaning import clean_corpus
from idiolect.corpus.database import Limits
from idiolect.corpus.filters import filter_corpus
from idiolect.corpus.funnel import Funnel
from idiolect.corpus.reading import read_records
from measure import CONFIG, CORES, apart, require, timed

CATEGORIES, REVIEWS_A_BLOCK, REVIEWS_AN_AUTHOR = 4, 50_000, 12
RARE_PIECES = ["<br />", "&amp;", "\n\n", "\n", "http://example.com/a"]


def _block(size: int, authors: int, random: np.random.Generator) -> pl.DataFrame:
    """Zipf's words, with the fields of 2018 and a median of 35 words a review."""
    letters = np.random.default_rng(0).integers(97, 123, (30_000, 9), np.uint8)
    words = [word[: 2 + len(str(rank))].tobytes().decode() for rank, word in enumerate(letters)]
    words[20:20] = [".", ","]
    words[200:200] = RARE_PIECES
    ends = np.cumsum([0, *random.lognormal(3.55, 1, size).astype(int) + 1], dtype=np.int32)
    drawn = pa.array(words).take(np.exp(random.random(ends[-1]) * np.log(30_000)).astype(int))
    author, item = (
        (authors * random.random(size) ** 2).astype(int),
        random.integers(10**6, size=size),
    )
    return pl.DataFrame(
        {"text": pc.binary_join(pa.ListArray.from_arrays(ends, drawn), " "), "a": author, "i": item}
    ).select(
        overall=5.0,
        verified=True,
        reviewTime=pl.lit("09 13, 2016"),
        reviewerID=pl.format("A{}QX7PLM2", "a"),
        asin=pl.format("B000{}", "i"),
        reviewerName=pl.format("Customer {}", "a"),
        reviewText="text",
        summary=pl.col("text").str.head(25),
        unixReviewTime=1_400_000_000 + pl.col("i") * 100,
    )


def generate(folder: Path, reviews: int) -> list[Path]:
    random, paths = np.random.default_rng(0), []
    for category in range(CATEGORIES):
        paths.append(folder / f"Category{category}_5.json.gz")
        with gzip.open(paths[-1], "wb", compresslevel=1) as file:
            for start in range(0, reviews // CATEGORIES, REVIEWS_A_BLOCK):
                size = min(REVIEWS_A_BLOCK, reviews // CATEGORIES - start)
                file.write(
                    _block(size, reviews // REVIEWS_AN_AUTHOR, random).write_ndjson().encode()
                )
    return paths


def read(sources: list[Path]) -> None:
    """As many files at once as there are cores, like the workflow's jobs."""
    with ThreadPoolExecutor(CORES) as pool:
        list(
            pool.map(
                lambda path: read_records([path], path.with_suffix(".parquet"), "amazon"), sources
            )
        )


def clean(sources: list[Path]) -> Funnel:
    records, output = (
        [path.with_suffix(".parquet") for path in sources],
        sources[0].parent / "cleaned",
    )
    return clean_corpus(records, output, "amazon", CONFIG["cleaning"], Limits(CORES))


def select(folder: Path, funnel: Funnel) -> Funnel:
    paths = folder / "cleaned", folder / "eligible"
    filter_corpus(*paths, funnel, CONFIG["filters"], 0, Limits(CORES))
    return funnel


def measure(reviews: int) -> None:
    with TemporaryDirectory() as name:
        sources = generate(Path(name), reviews)
        command = ["gzip", "-dc", *sources]
        _, baseline = timed(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True))
        (_, reading), first = apart(timed, read, sources)
        (funnel, cleaning), second = apart(timed, clean, sources)
        (funnel, filtering), third = apart(timed, select, Path(name), funnel)
    require(funnel.rows[0]["texts"] == reviews - reviews % CATEGORIES, "the number of reviews")
    total = reading + cleaning + filtering
    print(
        f"{reviews:,} simulated reviews, {funnel.rows[-1]['texts']:,} eligible, {CORES} cores\n"
        f"gzip -dc: {baseline:.1f} s\n"
        f"ours: {total:.1f} s (reading {reading:.1f}, cleaning {cleaning:.1f}, filtering "
        f"{filtering:.1f}), {total / reviews * 1e6:.1f} s a million\n"
        f"ratio: {total / baseline:.2f}; peaks: {first:.2f}, {second:.2f} and {third:.2f} GB",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=int, nargs="*", default=[10**6, 10**7])
    for count in parser.parse_args().reviews:
        measure(count)
