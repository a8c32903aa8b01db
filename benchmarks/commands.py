"""`verify` and `embed` with a `static` model, against the least that each has to do."""

import argparse
import os
import resource
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tokenizers import Tokenizer

import idiolect
from idiolect.frames import read_frame
from measure import timed

ROUNDS = 5
LOADING = """
import sys
from safetensors.numpy import load_file
from tokenizers import Tokenizer
load_file(sys.argv[1] + "/weights.safetensors")
Tokenizer.from_file(sys.argv[1] + "/tokenizer.json")
"""
TOKENISING = """
import sys
import pyarrow.parquet as pq
from tokenizers import Tokenizer
tokenizer = Tokenizer.from_file(sys.argv[1] + "/tokenizer.json")
tokenizer.no_truncation()
for batch in pq.ParquetFile(sys.argv[2]).iter_batches(4096, columns=["text"]):
    tokenizer.encode_batch(batch["text"].to_pylist())
"""


def cpu_seconds(*arguments: object) -> float:
    """Of a whole Python process. An installed package has its bytecode, so this one may keep it."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=environment)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def report(work: str, pairs: list[tuple[float, float]]) -> None:
    baseline, ours = (median(times) for times in zip(*pairs, strict=True))
    ratio = median(slow / fast for fast, slow in pairs)
    print(f"{work}: {ours:.2f} s against {baseline:.2f} s; ratio: {ratio:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a folder from `idiolect train`")
    parser.add_argument("corpus", type=Path, help="a Parquet file with `author` and `text`")
    given = parser.parse_args()
    texts = read_frame(given.corpus)["text"].tolist()
    with TemporaryDirectory() as name:
        sides = [Path(name, f"{side}.txt") for side in "ab"]
        for path, text in zip(sides, texts, strict=False):
            path.write_text(text, "utf-8")
        verify = ("-m", "idiolect", "verify", given.model, *sides)
        pairs = [
            (cpu_seconds("-c", LOADING, given.model), cpu_seconds(*verify)) for _ in range(ROUNDS)
        ]
        report("verify, CPU time of the process", pairs)
        embed = ("-m", "idiolect", "embed", given.model, given.corpus, "-o", f"{name}/v.parquet")
        pair = cpu_seconds("-c", TOKENISING, given.model, given.corpus), cpu_seconds(*embed)
        report(f"embed of {len(texts):,} texts, CPU time of the process", [pair])
    model = idiolect.load(given.model)
    tokenizer = Tokenizer.from_file(str(given.model / "tokenizer.json"))
    tokenizer.no_truncation()
    some = texts[:10_000]
    pairs = [
        (timed(tokenizer.encode_batch, some)[1], timed(model.embed, some)[1]) for _ in range(3)
    ]
    report(f"embed of {len(some):,} texts in Python, wall time", pairs)


if __name__ == "__main__":
    main()
