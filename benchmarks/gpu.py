"""Whether every network works on this machine's GPU, and how fast. With no GPU it runs small.

It needs no network and no pretrained weights, and neither Snakemake, NLTK nor gensim.
"""

import argparse
import gc
import logging
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

sys.path.append(str(Path(__file__).resolve().parents[1] / "src"))  # so that it needs no install

import numpy as np
import pandas as pd
import torch
from sklearn.preprocessing import normalize

import training
from idiolect.experiments.probes.trials import Context, probe_rows
from idiolect.frames import read_frame
from idiolect.methods.base import Hardware
from idiolect.methods.models import load_model
from idiolect.methods.siamese import AttentionPooling
from idiolect.nn.device import choose_device
from idiolect.nn.embedders import TextEncoder
from idiolect.nn.loop import Training
from idiolect.nn.objectives import accumulate
from idiolect.nn.packed import compile_failure
from idiolect.nn.pretrained import load_pretrained
from idiolect.text.datasets import TextPairs
from idiolect.text.tokens import Batch
from idiolect.workflow.pipeline import Task, score_pairs, train_model
from measure import CONFIG, CORES
from simulated_encoder import build_encoder, simulate_texts

GPU = torch.cuda.is_available()
LAYERS, WIDTH, BATCH_PAIRS = (12, 768, 256) if GPU else (2, 64, 16)
BATCHES, STEPS_BEFORE_THE_KILL, PAIRS_ON_THE_CPU = 4, 2, 32
CRAMPED_BYTES = 6e9  # holds the weights and Adam's moments, and not a whole batch's activations
SPEED_AIM, MATRIX_AIM = 7, 0.45


class Failed(Exception):
    pass


class NotRun(Exception):
    pass


class Killed(Exception):
    pass


class RandomVectors(dict[str, np.ndarray]):
    vector_size = 300

    def __init__(self, sentences: list[list[str]], seed: int) -> None:
        random = np.random.default_rng(seed)
        for word in sorted({word for sentence in sentences for word in sentence}):
            self[word] = random.normal(0, 0.3, self.vector_size).astype(np.float32)


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


def settings_of(recipe: str) -> dict[str, Any]:
    defaults = CONFIG["recipes"]["siamese" if recipe in ("concat", "untrained") else recipe]
    small = {"width": 16} if recipe == "lstm" and not GPU else {}
    return defaults | {"batch_pairs": BATCH_PAIRS, "epochs": 2, "patience": 2} | small


def write_data(folder: Path) -> tuple[Path, Path]:
    """Authors of four texts. Each same-author pair is followed by a different-author pair."""
    shares = {"train": BATCHES * BATCH_PAIRS, "dev": 128, "test": 64}
    splits = np.repeat(list(shares), list(shares.values()))
    a = np.arange(len(splits))
    same = a % 2 == 0
    b = np.where(same, a + 1, a ^ 4)
    texts = [f"{f'w{row // 4} ' * 20}{text}" for row, text in enumerate(simulate_texts(len(a)))]
    corpus = pd.DataFrame({"text_id": a, "author": a // 4, "label": a // 4 % 2, "text": texts})
    corpus.assign(domain=None).to_parquet(folder / "corpus.parquet")
    pairs = {"a": a, "b": b, "same_author": same, "same_domain": True, "split": splits}
    pd.DataFrame(pairs | {"author_a": a // 4, "author_b": b // 4}).to_parquet(folder / "pairs")
    return folder / "corpus.parquet", folder / "pairs"


@contextmanager
def watching_steps(kill_after: int | None = None) -> Iterator[dict[int, Training]]:
    """Yields the training under the number of each step that it has made."""
    steps, step = dict[int, Training](), Training.step

    def watched(self: Training, pairs: np.ndarray) -> torch.Tensor:
        if len(steps) == kill_after:
            raise Killed
        steps[self.state.step + 1] = self
        return step(self, pairs)

    with patch.object(Training, "step", watched), suppress(Killed):
        yield steps


def check_recipe(task: Task, recipe: str) -> str:
    pretrained = [] if recipe in ("lstm", "adhominem") else task.pretrained
    task = replace(task, pretrained=pretrained, output=task.output / recipe)
    if trains := recipe != "untrained":
        with watching_steps(STEPS_BEFORE_THE_KILL):
            train_model(replace(task, checkpoint_seconds=0), recipe, settings_of(recipe))
    with watching_steps() as steps:
        train_model(task, recipe, settings_of(recipe))
    dev = score_pairs(task.output, task.corpus, task.pairs, task.hardware).query("split == 'dev'")
    if trains:
        expect(min(steps) == STEPS_BEFORE_THE_KILL + 1, f"it resumed at step {min(steps)}")
        objective = steps[min(steps)].objective
        expect(objective.device.kind == ("cuda" if GPU else "cpu"), "it ran on the wrong device")
        gap = np.abs(objective.dev_scores() - dev.score).max()
        expect(gap < 0.02, f"scores differ by {gap:.3f} once the model is saved and loaded")
    few = dev[:PAIRS_ON_THE_CPU]
    texts = read_frame(task.corpus).text
    pairs = TextPairs.of(zip(texts[few.a], texts[few.b], strict=True))
    gap = np.abs(load_model(task.output, Hardware(CORES)).score(pairs) - few.score).max()
    expect(gap < 0.05, f"scores differ by {gap:.3f} on the CPU")
    done = "trained, checkpointed, resumed, " if trains else ""
    return f"{done}saved, loaded and scored; within {gap:.1e} of the CPU's scores"


def check_probes(task: Task) -> str:
    settings = CONFIG["probes"] | {"seeds": 1, "epochs": 1, "head_epochs": 1}
    groups = task.output / "groups.parquet"
    read_frame(task.corpus)[:64].to_parquet(groups)
    for family, folder in {
        "finetuned": task.pretrained[0],
        "frozen": task.output / "siamese",
    }.items():
        context = Context(settings, task.hardware, [folder], settings_of("siamese"))
        rows = probe_rows(groups, family, context, 0)
        expect(all(0 <= row["f1"] <= 1 for row in rows), f"{family} gave {rows}")
    return "fine-tuned and frozen classifiers fitted"


def check_dropout(encoder: TextEncoder, batch: Batch) -> None:
    """Gradient caching encodes a batch twice, and each pass has a compiled graph of its own."""

    def encoded(seed: int, with_graph: bool) -> torch.Tensor:
        torch.manual_seed(seed)
        with torch.set_grad_enabled(with_graph):
            return encoder.train()(batch).detach()

    first = encoded(0, True)
    again, other = ((first - encoded(seed, False)).norm() for seed in (0, 1))
    expect(again < 0.2 * other, f"one seed's passes differ by {again:.3f}, two's by {other:.3f}")


def check_against_fp32(task: Task, precision: str, compiles: bool) -> str:
    settings, results = settings_of("siamese"), []
    texts, same = simulate_texts(64), np.arange(32) % 2 == 0
    for path in [("fp32", False), (precision, compiles)]:
        device = replace(choose_device(task.hardware, path[0]), compiles=path[1])
        torch.manual_seed(0)
        base = load_pretrained(task.pretrained[0], settings)
        encoder = TextEncoder(
            base.transformer, base.tokenizer, AttentionPooling(WIDTH), settings, device
        )
        tokens = encoder.tokenise(texts)
        backward = partial(accumulate, encoder, tokens.batch(np.arange(64)), same, settings, 0)
        vectors = encoder.embed_tokens(tokens)
        # Random weights give every text nearly one vector, so compare what sets each apart.
        centred = normalize(vectors - vectors.mean(axis=0))
        results.append((training.first_gradient(encoder, backward), centred))
    check_dropout(encoder, tokens.batch(np.arange(64)))
    if compiles and (cause := compile_failure()):
        raise (Failed if GPU else NotRun)(f"compiling failed: {cause}")
    (gradient, vectors), (fast_gradient, fast_vectors) = results
    cosines = float(gradient @ fast_gradient), float((vectors * fast_vectors).sum(axis=1).min())
    found = "the gradient has cosine {:.4f} with fp32's, and each vector {:.4f}".format(*cosines)
    expect(min(cosines) > 0.97, found)
    return found


def check_out_of_memory(task: Task) -> str:
    if not GPU:
        raise NotRun("it needs a GPU")
    task = replace(task, output=task.output / "cramped")
    settings = settings_of("contrastive") | {"epochs": 1, "micro_batch_pairs": BATCH_PAIRS}
    before = torch.cuda.memory_stats()["num_ooms"]
    total = torch.cuda.get_device_properties(0).total_memory
    torch.cuda.set_per_process_memory_fraction(min(1.0, CRAMPED_BYTES / total))
    try:
        train_model(task, "contrastive", settings | {"warm_texts": 0})
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    faults = torch.cuda.memory_stats()["num_ooms"] - before
    expect(faults > 0, "the memory never ran out")
    return f"training ended after the memory ran out {faults} times"


def check_speed(task: Task) -> str:
    speed = training.compare(task.pretrained[0], BATCH_PAIRS, 20 if GPU else 1, "auto", True)
    if not GPU:
        return speed.text
    aims = {
        f"{SPEED_AIM} times the paper's loop": speed.ratio >= SPEED_AIM,
        f"{MATRIX_AIM:.0%} of the matrix rate": speed.matrix_share >= MATRIX_AIM,
    }
    return "\n".join(
        [speed.text, *(f"{a}: {'met' if met else 'MISSED'}" for a, met in aims.items())]
    )


def passes(name: str, check: Callable[[], str]) -> bool:
    gc.collect()
    torch.cuda.empty_cache()
    started = time.monotonic()
    try:
        outcome, found = "ok", check()
    except NotRun as reason:
        outcome, found = "not run", str(reason)
    except (Exception, SystemExit):  # the other checks still run: time on a GPU is scarce
        outcome, found = "FAILED", traceback.format_exc()
    print(f"{outcome}: {name} ({time.monotonic() - started:.0f} s): {found}", flush=True)
    return outcome != "FAILED"


def checks_on(task: Task) -> dict[str, Callable[[], str]]:
    recipes = ("siamese", "contrastive", "concat", "untrained", "lstm", "adhominem")
    half = "fp16" if GPU and torch.cuda.get_device_capability()[0] < 8 else "bf16"
    return {recipe: partial(check_recipe, task, recipe) for recipe in recipes} | {
        "probes": partial(check_probes, task),
        half: partial(check_against_fp32, task, half, False),
        "compiled": partial(check_against_fp32, task, half, True),
        "out-of-memory": partial(check_out_of_memory, task),
        "speed": partial(check_speed, task),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skip", nargs="+", default=[], metavar="CHECK", help="such as speed")
    skipped = parser.parse_args().skip
    logging.basicConfig(format="%(message)s")
    where = torch.cuda.get_device_name() if GPU else "no GPU"
    print(f"torch {torch.__version__}, {where}; simulated texts, {LAYERS} layers of width {WIDTH}")
    with (
        TemporaryDirectory() as name,
        # The simulated texts are words between spaces already, and their vectors mean nothing.
        patch("idiolect.methods.lstm.sentence_words", lambda text: [text.split()]),
        patch("idiolect.methods.adhominem.sentence_words", lambda text: [text.split()]),
        patch("idiolect.methods.adhominem._fit_vectors", RandomVectors),
    ):
        folder = Path(name)
        build_encoder(folder / "encoder", LAYERS, WIDTH)
        hardware = Hardware(CORES, GPU)
        task = Task(
            *write_data(folder), [folder / "encoder"], folder, folder / "saved", 0, hardware
        )
        results = [passes(*check) for check in checks_on(task).items() if check[0] not in skipped]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
