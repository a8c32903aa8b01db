"""Training the Siamese encoder."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch

from idiolect.models.device import choose_device
from idiolect.models.encoder import TextEncoder
from idiolect.models.pretrained import load_pretrained
from idiolect.models.siamese import AttentionPooling
from idiolect.training import ranks
from idiolect.training.loop import Training
from idiolect.training.margins import margin_objective
from idiolect.training.task import Task

if TYPE_CHECKING:
    from idiolect.methods.schemas import Siamese


def train(task: Task, settings: Siamese) -> None:
    device = choose_device(task.hardware, settings["precision"])
    splits = task.read_split("train", settings["max_pairs"]), task.read_split("dev")
    torch.manual_seed(task.seed)
    base = load_pretrained(task.pretrained[0], settings)
    pooling = AttentionPooling(base.transformer.config.hidden_size)
    encoder = TextEncoder(base.transformer, base.tokenizer, pooling, settings, device)
    objective = margin_objective(
        encoder, *splits, settings, mask_rate=settings["mask_rate"], windows=settings["windows"]
    )
    training = Training(task, settings, objective).fit()
    if ranks.leads():
        encoder.save(task.output)
        summary = "A pair scores the cosine of two style embeddings, as in Zhu & Jurgens (2021)."
        training.describe("siamese", summary, **base.facts)
