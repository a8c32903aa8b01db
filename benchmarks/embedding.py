"""Embedding: ours against sentence-transformers, with the same encoder, pooling and precision."""

import argparse
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from idiolect.frames import read_frame
from idiolect.methods.base import Hardware
from idiolect.nn.device import DTYPES, choose_device, fastest_precision
from idiolect.nn.embedders import TextEncoder
from idiolect.nn.layers import MeanPooling
from idiolect.nn.pretrained import load_pretrained
from measure import CORES, apart, require, timed
from simulated_encoder import build_encoder, simulate_texts

GPU = torch.cuda.is_available()
KIND = "cuda" if GPU else "cpu"
Timed = tuple[np.ndarray, float]


def warm(embed: Callable[[list[str]], np.ndarray], texts: list[str]) -> Timed:
    embed(texts[: 2048 if GPU else 32])
    return timed(embed, texts)


def theirs(folder: Path, texts: list[str], precision: str, batch: int) -> Timed:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(folder), device=KIND).to(DTYPES[precision])
    model.max_seq_length = 102
    return warm(lambda some: model.encode(some, batch_size=batch, normalize_embeddings=True), texts)


def ours(folder: Path, texts: list[str], precision: str) -> Timed:
    settings = {"layers": None, "max_tokens": 100}
    device, base = choose_device(Hardware(CORES, GPU), precision), load_pretrained(folder, settings)
    model = TextEncoder(base.transformer, base.tokenizer, MeanPooling(), settings, device)
    return warm(model.embed, texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=50_000 if GPU else 320)
    parser.add_argument("--corpus", type=Path, help="a Parquet file of texts; else simulated ones")
    parser.add_argument("--encoder", type=Path, help="a folder; else random weights")
    parser.add_argument("--precision", default=fastest_precision(KIND), choices=list(DTYPES))
    parser.add_argument("--batch", type=int, default=256 if GPU else 32, help="theirs")
    given = parser.parse_args()
    if not find_spec("sentence_transformers"):
        sys.exit("The baseline is missing: pip install sentence-transformers")
    texts = simulate_texts(given.texts)
    if given.corpus:
        texts = list(read_frame(given.corpus)["text"].sample(given.texts, random_state=0))
    with TemporaryDirectory() as name:
        if not given.encoder:
            build_encoder(Path(name), 12)
        work = given.encoder or Path(name), texts, given.precision
        (expected, slow), _ = apart(theirs, *work, given.batch)
        (found, fast), _ = apart(ours, *work)
    agreement = (expected * found).sum(axis=1).min()
    require(agreement > 0.99, f"an embedding (cosine {agreement:.3f})")
    print(
        f"{len(texts)} {'real' if given.corpus else 'simulated'} texts, {given.precision}, {KIND}\n"
        f"sentence-transformers: {len(texts) / slow:.1f} texts/s\n"
        f"ours: {len(texts) / fast:.1f} texts/s\n"
        f"ratio: {slow / fast:.2f}; lowest cosine between the two: {agreement:.5f}"
    )


if __name__ == "__main__":
    main()
