"""Training roberta-base: ours against the paper's loop stated plainly."""

import argparse
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from idiolect.methods.base import Hardware
from idiolect.methods.siamese import AttentionPooling
from idiolect.nn.device import DTYPES, choose_device
from idiolect.nn.embedders import TextEncoder
from idiolect.nn.loop import Training
from idiolect.nn.objectives import class_weights, margin_objective, pairwise_loss
from idiolect.nn.packed import compile_failure
from idiolect.nn.pretrained import load_pretrained
from idiolect.text.datasets import LabelledPairs, TrainingData
from measure import CONFIG, CORES, apart, require, timed
from simulated_encoder import build_encoder, simulate_texts

GPU = torch.cuda.is_available()
SETTINGS = CONFIG["recipes"]["siamese"] | {"mask_rate": 0}
PLAIN_PAIRS_A_PASS, GFLOP_A_TOKEN_AND_LAYER = 32, 0.52 / 12


def seconds_each(work: Callable[[], Any], times: int) -> float:
    def run(count: int) -> None:
        for _ in range(count):
            work()
        if GPU:
            torch.cuda.synchronize()

    run(3 if GPU else 1)
    return timed(run, times)[1] / times


def new_pooling(transformer: Any) -> AttentionPooling:
    torch.manual_seed(0)
    return AttentionPooling(transformer.config.hidden_size)


def first_gradient(network: torch.nn.Module, backward: Callable[[], Any]) -> np.ndarray:
    """Of the first layer, which all the others pass through, with dropout off."""
    network.eval()
    backward()
    weight = next(value for name, value in network.named_parameters() if "0.intermediate" in name)
    found = weight.grad.ravel().cpu().numpy()
    network.train().zero_grad()
    return found / np.linalg.norm(found)


def plain(folder: Path, pairs: int, steps: int) -> dict[str, Any]:
    kind, texts = "cuda" if GPU else "cpu", simulate_texts(2 * pairs)
    transformer = AutoModel.from_pretrained(folder, attn_implementation="eager")
    network = torch.nn.ModuleList([transformer, pooling := new_pooling(transformer)]).to(kind)
    optimiser = torch.optim.Adam(network.parameters(), SETTINGS["learning_rate"])
    options = {"padding": "max_length", "truncation": True, "max_length": 102}
    tokens = AutoTokenizer.from_pretrained(folder)(texts, return_tensors="pt", **options)
    same = torch.arange(pairs, device=kind) % 2 == 0

    def encode(rows: torch.Tensor) -> torch.Tensor:
        ids, mask = (tokens[name][rows].to(kind) for name in ("input_ids", "attention_mask"))
        return pooling(transformer(ids, mask).last_hidden_state, mask.bool())

    def backward() -> None:
        for part in torch.arange(pairs).split(PLAIN_PAIRS_A_PASS):
            cosines = torch.cosine_similarity(encode(2 * part), encode(2 * part + 1))
            pairwise_loss(cosines, same[part], class_weights(same)[part], SETTINGS).backward()

    def step() -> None:
        backward()
        optimiser.step()
        optimiser.zero_grad()

    return {"gradient": first_gradient(network, backward), "seconds": seconds_each(step, steps)}


def ours(folder: Path, pairs: int, steps: int, precision: str, compiled: bool) -> dict[str, Any]:
    hardware = Hardware(CORES, GPU, compile=compiled)
    device, base = choose_device(hardware, precision), load_pretrained(folder, SETTINGS)
    pooling, config = new_pooling(base.transformer), base.transformer.config
    encoder = TextEncoder(base.transformer, base.tokenizer, pooling, SETTINGS, device)
    batch, rows = np.arange(pairs), np.arange(2 * pairs)
    labels = np.ones(pairs, bool), batch % 2 == 0, rows, np.zeros_like(rows)
    split = LabelledPairs(simulate_texts(2 * pairs), rows.reshape(-1, 2), *labels)
    objective = margin_objective(encoder, split, split, SETTINGS)
    training = Training(TrainingData(lambda _: split), SETTINGS, objective)
    gradient = first_gradient(encoder, lambda: objective.gradient(batch, 0, lambda loss: loss))
    seconds = seconds_each(lambda: training.step(batch), steps)
    where = torch.cuda.get_device_name() if GPU else f"{CORES} cores"
    size = 8192 if GPU else min(2048, 4 * config.hidden_size)
    square = torch.randn(size, size, device=device.kind, dtype=DTYPES[device.precision])
    tokens = encoder.tokenise(split.texts).batch(rows).lengths.sum()
    relative_width = config.hidden_size / 768
    path = "compiled" if device.compiles and not compile_failure() else "not compiled"
    return {
        "gradient": gradient,
        "seconds": seconds,
        "gflop": tokens * config.num_hidden_layers * GFLOP_A_TOKEN_AND_LAYER * relative_width**2,
        "layers": config.num_hidden_layers,
        "matrix_gflops": 2 * size**3 / seconds_each(lambda: square @ square, 20) / 1e9,
        "where": f"{device.precision} on {where}, {path}",
    }


class Speed(NamedTuple):
    ratio: float
    matrix_share: float
    text: str


def compare(encoder: Path, pairs: int, steps: int, precision: str, compiled: bool) -> Speed:
    slow, _ = apart(plain, encoder, pairs, steps)
    fast, memory = apart(ours, encoder, pairs, steps, precision, compiled)
    agreement = float(slow["gradient"] @ fast["gradient"])
    require(agreement > 0.98, f"the gradient (cosine {agreement:.3f})")
    ratio = slow["seconds"] / fast["seconds"]
    share = fast["gflop"] / fast["seconds"] / fast["matrix_gflops"]
    return Speed(
        ratio,
        share,
        f"Simulated texts, {fast['layers']} layers of random weights, {pairs} pairs a step\n"
        f"plain: {pairs / slow['seconds']:.2f} pairs/s in fp32\n"
        f"ours: {pairs / fast['seconds']:.2f} pairs/s in {fast['where']}, {memory:.1f} GB\n"
        f"ratio: {ratio:.2f}; gradients' cosine: {agreement:.5f}\n"
        f"{share:.0%} of the bare {fast['matrix_gflops']:.0f} GFLOP/s",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", type=int, default=12)
    parser.add_argument("--pairs", type=int, default=256 if GPU else 32, help="in a step")
    parser.add_argument("--steps", type=int, default=20 if GPU else 2)
    parser.add_argument("--precision", default="auto", choices=["auto", *DTYPES])
    parser.add_argument("--no-compile", action="store_true")
    given = parser.parse_args()
    with TemporaryDirectory() as name:
        build_encoder(Path(name), given.layers)
        speed = compare(Path(name), given.pairs, given.steps, given.precision, not given.no_compile)
    print(speed.text)


if __name__ == "__main__":
    main()
