"""Fitting the static encoder: one pass over the texts, and no gradient."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray

from idiolect.models.device import choose_device
from idiolect.models.folder import Description, write_description
from idiolect.models.passes import by_length
from idiolect.models.pretrained import load_token_table
from idiolect.models.static import StaticEncoder
from idiolect.models.weights import save_weights
from idiolect.text.tokens import Tokens
from idiolect.training.discriminant import DEV_PAIRS, Matrix, best_discriminant, measure_scatter
from idiolect.training.task import Task
from idiolect.training.threshold import equal_error_threshold

if TYPE_CHECKING:
    from idiolect.methods.schemas import Static


@torch.no_grad()
def train(task: Task, settings: Static) -> None:
    device = choose_device(task.hardware, "fp32")
    train, dev = task.read_split("train", settings["max_pairs"]), task.read_split("dev", DEV_PAIRS)
    table, tokenizer, facts = load_token_table(task.pretrained[0])
    table = table.to(device.kind)
    encoder = StaticEncoder(tokenizer, settings, device)
    windows, owners = encoder.tokenise(train.texts, settings["windows"]).in_windows()
    encoder.shape_grams.fit(tokenizer, windows.shuffled_batches(task.seed))

    def features(tokens: Tokens, rows: NDArray[np.int64]) -> Matrix:
        def compute(own: NDArray[np.int64]) -> torch.Tensor:
            batch = tokens.batch(rows[own])
            return torch.cat([encoder.mean_of(table, batch), encoder.shape_grams(batch)], dim=1)

        return by_length(compute, tokens.lengths[rows], device)

    groups = [table.shape[1], settings["shapes"]]
    scatter = measure_scatter(partial(features, windows), train.text_authors[owners], groups)
    dev_tokens = encoder.tokenise(dev.texts)
    dev_features = features(dev_tokens, np.arange(len(dev.texts)))
    projection, chosen = best_discriminant(scatter, settings["width"], dev, dev_features)

    # The map is linear, so the token table can be stored already mapped.
    weights = scatter.scale[:, None] * projection
    of_tokens, of_shapes = device.put(weights).split(groups)
    encoder.table.weight.copy_(table @ of_tokens)
    encoder.shape_map.weight.copy_(of_shapes.T)
    encoder.shape_map.bias.copy_(device.put(-scatter.centre @ weights))
    threshold = equal_error_threshold(dev.same_author, encoder.cosines(dev_tokens, dev.rows))
    save_weights(encoder, task.output)
    tokenizer.save_pretrained(task.output)
    summary = "A pair scores the cosine of two embeddings of its texts' tokens and their shapes."
    description = Description("static", settings, threshold, facts | train.size() | chosen, summary)
    write_description(task.output, description)
