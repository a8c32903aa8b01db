"""The untrained control gets only its threshold, from the development authors."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch

from idiolect.models.device import choose_device
from idiolect.models.encoder import TextEncoder
from idiolect.models.folder import Description, write_description
from idiolect.models.pretrained import load_pretrained
from idiolect.models.untrained import MeanPooling
from idiolect.training.task import Task
from idiolect.training.threshold import equal_error_threshold

if TYPE_CHECKING:
    from idiolect.methods.schemas import Encoder


def train(task: Task, settings: Encoder) -> None:
    device = choose_device(task.hardware, settings["precision"])
    torch.manual_seed(task.seed)
    base = load_pretrained(task.pretrained[0], settings)
    encoder = TextEncoder(base.transformer, base.tokenizer, MeanPooling(), settings, device)
    dev = task.read_pairs("dev")
    threshold = equal_error_threshold(dev["same_author"], encoder.score(dev, task.corpus))
    encoder.save(task.output)
    summary = "A pair scores the cosine of a pretrained encoder's mean token states."
    description = Description(
        "untrained", settings, threshold, base.facts | {"control": "untrained"}, summary
    )
    write_description(task.output, description)
