"""An encoder with no layers: a weighted mean of token vectors, plus a map of the tokens' shapes.

It is fitted in one pass over the texts, with no gradient.
"""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from threadpoolctl import threadpool_limits

from idiolect.config.schema import Count, Positive, Several, Text
from idiolect.methods.base import Fitted, Growth, Hardware, Method, Needs
from idiolect.nn.settings import WEIGHTS, Perturbation
from idiolect.text.datasets import TrainingData, equal_error_threshold, unit_rows
from idiolect.text.reader import TokenReader
from idiolect.text.shapes import Shapes
from idiolect.text.stored_tokenizer import FILE, StoredTokenizer
from idiolect.text.tokens import Batch, Tokens

Matrix = NDArray[np.float32]
TEXTS_AT_ONCE = 64  # whose token vectors stay in the processor's cache


class Settings(TypedDict):
    max_tokens: Positive
    max_pairs: Several | None
    encoder: Text
    revision: Text | None
    width: Positive
    shapes: Count
    windows: Positive
    view: Perturbation


NEEDS = Needs(True, False, 4000, Growth(7.5, 2.2), Growth(8.5, 2))
METHOD = Method(Settings, needs=NEEDS, embeds=True, full_size_on_cpu=True, reads_order=False)


def mean_of(table: Matrix, batch: Batch) -> Matrix:
    """A token that occurs k times weighs the root of k, so that a topic word does not rule."""
    ids = np.sort(np.where(batch.real, batch.ids, -1))
    starts = np.ones(ids.shape, bool)
    starts[:, 1:] = ids[:, 1:] != ids[:, :-1]
    repeats = np.diff(np.flatnonzero(starts), append=ids.size)
    weights = np.repeat(repeats.astype(np.float32) ** -0.5, repeats).reshape(ids.shape) * (ids >= 0)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)
    return np.asarray((weights[:, None] @ table.take(ids, axis=0, mode="clip"))[:, 0])


def in_batches(compute: Callable[[Batch], Matrix], tokens: Tokens, rows: NDArray[Any]) -> Matrix:
    """Like lengths go together, to need little padding."""
    order = np.argsort(tokens.lengths[rows], kind="stable")
    parts = np.split(rows[order], range(TEXTS_AT_ONCE, len(rows), TEXTS_AT_ONCE))
    # The products are so small that further threads only spin. One batch is not worth the switch.
    with threadpool_limits(1, "blas") if len(parts) > 1 else nullcontext():
        computed = np.concatenate([compute(tokens.batch(part)) for part in parts])
    return np.asarray(computed[np.argsort(order)])


class StaticEncoder(TokenReader):
    """It computes with NumPy alone, so that a command starts at once."""

    def __init__(
        self, tokenizer: Any, settings: Mapping[str, Any], weights: dict[str, NDArray[Any]]
    ) -> None:
        super().__init__(tokenizer, settings)
        self.weights = weights

    def _unscaled(self, batch: Batch) -> Matrix:
        weights = self.weights
        shapes = Shapes(weights["shape_grams.shapes"], weights["shape_grams.grams"])
        of_shapes = shapes.frequencies(batch) @ weights["shape_map.weight"].T
        return np.asarray(
            mean_of(weights["table.weight"], batch) + of_shapes + weights["shape_map.bias"]
        )

    def vectors_of(self, tokens: Tokens) -> Matrix:
        return unit_rows(in_batches(self._unscaled, tokens, np.arange(len(tokens.lengths))))

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        save_file({k: np.ascontiguousarray(v) for k, v in self.weights.items()}, folder / WEIGHTS)


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    from idiolect.nn.discriminant import DEV_PAIRS, best_discriminant, measure_scatter
    from idiolect.nn.pretrained import load_token_table

    train, dev = data.train, data.dev.sample(DEV_PAIRS, "dev")
    pretrained, tokenizer, facts = load_token_table(data.encoder())
    table, encoder = pretrained.numpy(), StaticEncoder(tokenizer, settings, {})
    windows, owners = encoder.tokenise(train.texts, settings["windows"]).in_windows()
    shapes = Shapes.fit(tokenizer, windows.shuffled_batches(data.seed), settings["shapes"])
    features = partial(
        in_batches, lambda batch: np.hstack([mean_of(table, batch), shapes.frequencies(batch)])
    )
    groups = [table.shape[1], settings["shapes"]]
    scatter = measure_scatter(partial(features, windows), train.authors[owners], groups)
    dev_tokens = encoder.tokenise(dev.texts)
    dev_features = features(dev_tokens, np.arange(len(dev.texts)))
    projection, chosen = best_discriminant(scatter, settings["width"], dev, dev_features)

    # The map is linear, so the token table can be stored already mapped.
    weights = scatter.scale[:, None] * projection
    of_tokens, of_shapes = np.split(weights, groups[:1])
    encoder.weights = {
        "table.weight": table @ of_tokens,
        "shape_grams.shapes": shapes.shapes,
        "shape_grams.grams": shapes.grams,
        "shape_map.weight": of_shapes.T,
        "shape_map.bias": -scatter.centre @ weights,
    }
    threshold = equal_error_threshold(dev.same_author, encoder.cosines(dev_tokens, dev.rows))
    summary = "A pair scores the cosine of two embeddings of its texts' tokens and their shapes."
    return Fitted(encoder, summary, facts | train.size() | chosen, threshold)


def load(folder: Path, settings: Settings, hardware: Hardware) -> StaticEncoder:
    if (folder / FILE).exists():
        return StaticEncoder(StoredTokenizer(folder), settings, load_file(folder / WEIGHTS))
    from idiolect.nn.pretrained import load_tokenizer  # a few tokenisers exist only in Python

    return StaticEncoder(load_tokenizer(folder), settings, load_file(folder / WEIGHTS))
