"""Counting in how many training texts each character n-gram occurs."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import torch

from idiolect.models.device import choose_device
from idiolect.models.folder import Description, write_description
from idiolect.models.hardware import Hardware
from idiolect.models.ngram import SLOTS, TEXTS_AT_ONCE, NgramEncoder
from idiolect.models.pretrained import load_tokenizer
from idiolect.models.weights import save_weights
from idiolect.training.task import Task
from idiolect.training.threshold import equal_error_threshold

if TYPE_CHECKING:
    from idiolect.methods.schemas import Ngram


def train(task: Task, settings: Ngram) -> None:
    train, dev = task.read_split("train", settings["max_pairs"]), task.read_pairs("dev")
    device = choose_device(Hardware(task.hardware.threads), "fp32")
    model = NgramEncoder(load_tokenizer(task.pretrained[0]), settings, device)
    tokens, having = iter(model.tokenise(train.texts)), np.zeros(SLOTS, np.int64)
    while chunk := list(islice(tokens, TEXTS_AT_ONCE)):
        having += np.bincount(model.counts(chunk).indices, minlength=SLOTS)
    rarity = np.log((1 + len(train.texts)) / (1 + having)) * (having > 1)
    model.rarity.copy_(torch.from_numpy(rarity))
    threshold = equal_error_threshold(dev["same_author"], model.score(dev, task.corpus))
    save_weights(model, task.output)
    model.tokenizer.save_pretrained(task.output)
    summary = "A pair scores the cosine of its texts' character n-gram TF-IDF."
    description = Description("ngram", settings, threshold, train.size(), summary)
    write_description(task.output, description)
