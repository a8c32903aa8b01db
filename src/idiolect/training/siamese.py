"""Training the Siamese encoder."""

from __future__ import annotations

import logging
import math
import time
from typing import TYPE_CHECKING

import numpy as np
import torch
from sklearn.metrics import roc_auc_score

from idiolect.errors import IdiolectError
from idiolect.models.device import choose_device
from idiolect.models.encoder import TextEncoder
from idiolect.models.folder import Description, write_description
from idiolect.models.pretrained import load_pretrained
from idiolect.models.siamese import AttentionPooling
from idiolect.progress import progress
from idiolect.seeds import derive_seed
from idiolect.text.paired import paired_texts
from idiolect.training.checkpoints import Checkpoint, State, weights_of
from idiolect.training.gradients import accumulate
from idiolect.training.task import Task

if TYPE_CHECKING:
    from idiolect.settings import Siamese

log = logging.getLogger(__name__)

STEPS_BETWEEN_READINGS = 10  # reading the loss makes the host wait for the GPU


def best_epoch(history: list[dict[str, float]]) -> int:
    """By development accuracy. AUC breaks ties, as when every cosine is above the threshold."""
    results = [(epoch["dev_accuracy"], epoch["dev_auc"]) for epoch in history]
    return 1 + results.index(max(results))


def is_finished(history: list[dict[str, float]], settings: Siamese) -> bool:
    return len(history) >= settings["epochs"] or (
        bool(history) and len(history) - best_epoch(history) >= settings["patience"]
    )


class _Split:
    def __init__(self, task: Task, name: str, encoder: TextEncoder, windows: int = 1) -> None:
        pairs = task.read_pairs(name)
        paired = paired_texts(pairs, task.corpus)
        self.tokens = encoder.tokenise(paired.texts, windows)
        self.rows = paired.rows
        self.same_author = pairs["same_author"].to_numpy()
        self.authors = int(pairs["author_a"].nunique())


class _Trainer:
    def __init__(self, task: Task, settings: Siamese, encoder: TextEncoder) -> None:
        self.task, self.settings, self.encoder = task, settings, encoder
        self.threshold = (settings["same_margin"] + settings["different_margin"]) / 2
        self.train = _Split(task, "train", encoder, settings["windows"])
        self.dev = _Split(task, "dev", encoder)
        self.optimiser = torch.optim.Adam(
            encoder.parameters(), settings["learning_rate"], fused=True
        )
        device = encoder.device
        self.scaler = torch.GradScaler(device.kind, enabled=device.precision == "fp16")
        self.checkpoint = Checkpoint(task, settings, encoder, self.optimiser, self.scaler)
        self.saved_at = time.monotonic()

    def fit(self) -> State:
        state = self.checkpoint.restore()
        while not is_finished(state.history, self.settings):
            steps = self._run_epoch(state)
            self._evaluate(state, steps)
        self.encoder.load_state_dict(state.best_weights)
        return state

    def _run_epoch(self, state: State) -> int:
        epoch, size = len(state.history), self.settings["batch_pairs"]
        random = np.random.default_rng(derive_seed(self.task.seed, "order", epoch))
        order = random.permutation(len(self.train.rows))
        steps = math.ceil(len(order) / size)
        done = state.step - epoch * steps
        total = torch.tensor(state.epoch_loss, device=self.encoder.device.kind).float()
        self.encoder.train()
        with progress(f"Epoch {epoch + 1}", "steps", steps, done) as counter:
            for number in range(done + 1, steps + 1):
                total += self._step(order[(number - 1) * size : number * size], state.step)
                state.step += 1
                due = time.monotonic() - self.saved_at >= self.task.checkpoint_seconds
                if due or number == steps or number % STEPS_BETWEEN_READINGS == 0:
                    state.epoch_loss = _finite(total.item(), state.step)
                    counter.set_postfix(loss=state.epoch_loss / number, refresh=False)
                if due:
                    self.checkpoint.save(state)
                    self.saved_at = time.monotonic()
                counter.update()
        return steps

    def _step(self, pairs: np.ndarray, step: int) -> torch.Tensor:
        seed = derive_seed(self.task.seed, "step", step)
        batch = self.train.tokens.batch(
            self.train.rows[pairs].ravel(), np.random.default_rng(seed), self.settings["mask_rate"]
        )
        same_author = self.train.same_author[pairs]
        loss = accumulate(self.encoder, batch, same_author, self.settings, seed, self.scaler.scale)
        self.scaler.step(self.optimiser)
        self.scaler.update()
        self.optimiser.zero_grad()
        return loss

    def _evaluate(self, state: State, steps: int) -> None:
        cosines = self.encoder.cosines(self.dev.tokens, self.dev.rows)
        _finite(float(cosines.sum()), state.step)
        result = {
            "loss": state.epoch_loss / steps,
            "dev_accuracy": float(np.mean((cosines > self.threshold) == self.dev.same_author)),
            "dev_auc": float(roc_auc_score(self.dev.same_author, cosines)),
        }
        state.history.append(result)
        state.epoch_loss = 0
        log.info(
            "Epoch %d: loss %.3f, development accuracy %.3f, AUC %.3f",
            len(state.history),
            *result.values(),
        )
        if best_epoch(state.history) == len(state.history):
            state.best_weights = weights_of(self.encoder)


def _finite(value: float, step: int) -> float:
    if not math.isfinite(value):
        raise IdiolectError(
            f"Training diverged: its values were no longer finite by step {step}. "
            "Lower `learning_rate`, or set `precision: fp32`."
        )
    return value


def train(task: Task, settings: Siamese) -> None:
    device = choose_device(task.hardware, settings["precision"])
    torch.manual_seed(task.seed)
    base = load_pretrained(task.encoder, settings)
    pooling = AttentionPooling(base.transformer.config.hidden_size)
    encoder = TextEncoder(base.transformer, base.tokenizer, pooling, settings["max_tokens"], device)
    trainer = _Trainer(task, settings, encoder)
    history = trainer.fit().history
    facts = base.facts | {
        "train_authors": trainer.train.authors,
        "train_pairs": len(trainer.train.rows),
        "epochs": len(history),
        "best_epoch": best_epoch(history),
        "history": history,
        "device": device.kind,
        "precision": device.precision,
    }
    encoder.save(task.output)
    write_description(
        task.output,
        Description("siamese", settings, trainer.threshold, facts),
        "A pair scores the cosine of two style embeddings, as in Zhu & Jurgens (2021).",
    )
    trainer.checkpoint.discard()
