"""How the memory and time of each CPU model's jobs grow with the texts, from runs at two sizes.

Each method's `METHOD` and the probes' `NEEDS` hold these figures, from
which jobs ask a cluster for what they need.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from idiolect.experiments.probes import NEEDS
from idiolect.experiments.probes.trials import Context, probe_rows
from idiolect.frames import read_frame
from idiolect.methods.base import METHODS, Hardware
from idiolect.text import stylometry
from idiolect.workflow.pipeline import Task, score_pairs, train_model
from measure import CONFIG, apart

QUICK, SLOW = (8_192, 32_768), (2_048, 6_144)
SIZES = {"ngram": QUICK, "static": QUICK, "lexical": QUICK}
SIZES |= {"glad": SLOW, "stylometric": SLOW}
SIZES["fvd"] = (8_192, 16_384)  # both hold the 4,096 pairs that it scores at once
DEV_TEXTS = 400
# Both sizes have to lie above this sample, or its fixed cost would count as growth.
stylometry.TEXTS_TO_FIT = 1000


def write_data(source: Path, distinct: int, texts: int, folder: Path) -> None:
    """Both sizes repeat the same `distinct` texts, or one very long text would pass for growth.
    No row is in two pairs, which is the dearest case. The test pairs are the training pairs."""
    corpus = read_frame(source, columns=["author", "text"]).sort_values("author", kind="stable")
    if len(corpus) < distinct + DEV_TEXTS:
        raise SystemExit(f"{source} has fewer than {distinct + DEV_TEXTS:,} texts.")
    rows = [*np.arange(texts) % distinct, *range(distinct, distinct + DEV_TEXTS)]
    corpus = corpus.iloc[rows].assign(text_id=range(len(rows)), domain=None)
    corpus.to_parquet(folder / "corpus")
    authors = pd.factorize(corpus["author"])[0]
    corpus.assign(label=authors % 2)[:texts].to_parquet(folder / "groups")
    a, b = np.arange(len(corpus)).reshape(-1, 2).T.copy()
    b[1::2] = np.roll(b[1::2], 50)
    pairs = pd.DataFrame({"a": a, "b": b, "author_a": authors[a], "author_b": authors[b]})
    pairs = pairs.assign(same_author=authors[a] == authors[b], same_domain=True)
    pairs["split"] = np.where(a < texts, "train", "dev")
    pd.concat([pairs, pairs[a < texts].assign(split="test")]).to_parquet(folder / "pairs")


def run_job(name: str, stage: str, folder: Path, encoder: Path) -> float:
    """Returns processor seconds, which other work on the machine does not add to."""
    corpus, pairs, model = folder / "corpus", folder / "pairs", folder / name
    if name in NEEDS:
        context = Context(CONFIG["probes"] | {"seeds": 1}, Hardware(), [])
        probe_rows(folder / "groups", name, context, 0)
    elif stage == "training":
        task = Task(corpus, pairs, [encoder], model, folder / "checkpoints", 0, Hardware())
        train_model(task, name, CONFIG["recipes"][name] | {"max_pairs": None})
    else:
        score_pairs(model, corpus, pairs, Hardware())
    return time.process_time()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a study's eligible.parquet")
    parser.add_argument("encoder", type=Path, help="a folder of resources/encoders")
    parser.add_argument("--jobs", nargs="+", choices=SIZES, default=list(SIZES))
    given = parser.parse_args()
    for name in given.jobs:
        found = {stage: [] for stage in (["using"] if name in NEEDS else ["training", "using"])}
        for texts in SIZES[name]:
            with TemporaryDirectory() as folder:
                apart(write_data, given.corpus, SIZES[name][0], texts, Path(folder))
                for stage, runs in found.items():
                    seconds, peak_gb = apart(run_job, name, stage, Path(folder), given.encoder)
                    runs.append((texts, 1000 * peak_gb, seconds))
        for stage, (small, large) in found.items():
            texts, mb, seconds = np.subtract(large, small)
            assumed = getattr(NEEDS.get(name) or METHODS[name].needs, stage)
            print(
                f"{name}, {stage}: {small[1]:.0f} and {large[1]:.0f} MB at {small[0]:,} and "
                f"{large[0]:,} texts; a thousand more add {1000 * mb / texts:.1f} MB and "
                f"{1000 * seconds / texts:.1f} s; jobs assume {assumed}",
                flush=True,
            )


if __name__ == "__main__":
    main()
