"""The training loop of every network: Adam, checkpoints and early stopping."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn

from idiolect.errors import IdiolectError
from idiolect.jobs import record
from idiolect.nn.device import Device, add_up, add_up_gradients, follow_leader, leads, process_count
from idiolect.nn.settings import Schedule
from idiolect.nn.weights import Checkpoint, State, weights_of
from idiolect.progress import progress
from idiolect.seeds import derive_seed
from idiolect.text.datasets import LabelledPairs, TrainingData, equal_error_threshold

log = logging.getLogger(__name__)

STEPS_BETWEEN_READINGS = 10  # reading the loss makes the host wait for the GPU
WARM_UP_STEPS = 3  # compiling and first allocations, which the measured speed leaves out
Scale = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Objective:
    network: nn.Module
    device: Device
    train: LabelledPairs
    dev: LabelledPairs
    # Given positions in `train`, a seed and the loss scaling: adds the gradient, returns the loss.
    gradient: Callable[[NDArray[np.int64], int, Scale], Tensor]
    dev_scores: Callable[[], NDArray[np.floating]]
    threshold: float | None = None  # None takes the equal-error point on the development pairs
    max_gradient_norm: float | None = None
    batched_by: NDArray[np.int64] | None = None  # a label for each pair; a batch has few labels


def backward(loss: Tensor, scale: Scale) -> Tensor:
    scale(loss).backward()
    return loss.detach()


def draw_batches(
    pairs: int, size: int, labels: NDArray[np.int64] | None, seed: int
) -> list[NDArray[np.int64]]:
    random = np.random.default_rng(seed)
    order = random.permutation(pairs)
    if labels is not None:
        turns = random.permutation(labels.max() + 1)[labels]
        order = order[np.argsort(turns[order], kind="stable")]
    batches = np.split(order, range(size, pairs, size))
    return batches if labels is None else [batches[n] for n in random.permutation(len(batches))]


def best_epoch(history: list[dict[str, float]]) -> int:
    """By development accuracy. AUC breaks ties, as when every score is above the threshold."""
    results = [(epoch["dev_accuracy"], epoch["dev_auc"]) for epoch in history]
    return 1 + results.index(max(results))


def is_finished(history: list[dict[str, float]], settings: Schedule) -> bool:
    return len(history) >= settings["epochs"] or (
        bool(history) and len(history) - best_epoch(history) >= settings["patience"]
    )


def _finite(value: float, step: int) -> float:
    if not math.isfinite(value):
        raise IdiolectError(
            f"Training diverged: its values were no longer finite by step {step}. "
            "Lower `learning_rate`, or set an encoder's `precision: fp32`."
        )
    return value


class Training:
    def __init__(self, data: TrainingData, settings: Schedule, objective: Objective) -> None:
        self.seed, self.settings, self.objective = data.seed, settings, objective
        self.network, device = objective.network, objective.device
        self.optimiser = torch.optim.Adam(
            self.network.parameters(), settings["learning_rate"], fused=True
        )
        self.scaler = torch.GradScaler(device.kind, enabled=device.precision == "fp16")
        self.checkpoint, self.checkpoint_seconds = None, math.inf
        if data.checkpoints:
            path = data.checkpoints.folder / f"{data.checkpoints.name()}.safetensors"
            self.checkpoint = Checkpoint(path, self.network, self.optimiser, self.scaler)
            self.checkpoint_seconds = data.checkpoints.seconds
        self.saved_at = time.monotonic()
        self.state = State()

    def fit(self) -> Training:
        """Leaves the network with the weights of its best epoch."""
        if self.checkpoint:
            self.state = self.checkpoint.restore()
        follow_leader(*self.network.state_dict().values())
        while not is_finished(self.state.history, self.settings):
            self._evaluate(self._run_epoch())
        self.network.load_state_dict(self.state.best_weights)
        return self

    @property
    def threshold(self) -> float:
        return self.state.history[best_epoch(self.state.history) - 1]["threshold"]

    def facts(self, **others: Any) -> dict[str, Any]:
        history, device = self.state.history, self.objective.device
        facts = self.objective.train.size() | others
        facts |= {"epochs": len(history), "best_epoch": best_epoch(history), "history": history}
        return facts | {"device": device.kind, "precision": device.precision}

    def _run_epoch(self) -> int:
        state, epoch = self.state, len(self.state.history)
        batches = draw_batches(
            len(self.objective.train.rows),
            self.settings["batch_pairs"],
            self.objective.batched_by,
            derive_seed(self.seed, "order", epoch),
        )
        steps = len(batches)
        done = state.step - epoch * steps
        total = torch.tensor(state.epoch_loss, device=self.objective.device.kind).float()
        self.network.train()
        timed_from = done + min(WARM_UP_STEPS, steps - done - 1)
        with progress(f"Epoch {epoch + 1}", "steps", steps, done) as counter:
            for number in range(done + 1, steps + 1):
                if number == timed_from + 1:
                    total.item()  # waits for the GPU, so that earlier steps are not timed
                    started = time.monotonic()
                total += self.step(batches[number - 1])
                due = time.monotonic() - self.saved_at >= self.checkpoint_seconds
                if due or number == steps or number % STEPS_BETWEEN_READINGS == 0:
                    state.epoch_loss = _finite(total.item(), state.step)
                    counter.set_postfix(loss=state.epoch_loss / number, refresh=False)
                if due and self.checkpoint and leads():
                    self.checkpoint.save(state)
                    self.saved_at = time.monotonic()
                counter.update()
        if done < steps:
            speed = sum(map(len, batches[timed_from:])) / (time.monotonic() - started)
            log.info("Trained on %.1f pairs a second", speed)
            record(training_pairs_a_second=speed, processes=process_count())
        return steps

    def _gradient(self, pairs: NDArray[np.int64]) -> Tensor:
        """When the GPU's memory runs out, the same batch goes again in smaller passes."""
        seed, network = derive_seed(self.seed, "step", self.state.step), self.network
        while True:
            torch.manual_seed(seed)  # so that a resumed job draws the same dropout
            with suppress(torch.OutOfMemoryError):
                return self.objective.gradient(pairs, seed, self.scaler.scale)
            self.optimiser.zero_grad()
            smaller = min(getattr(network, "pairs_per_pass", 1), len(pairs)) // 2
            if not smaller or process_count() > 1:  # the others would wait for this process
                raise IdiolectError(
                    "The GPU ran out of memory. Lower `micro_batch_pairs`, `batch_pairs` or "
                    "`max_tokens`, or ask for a larger card."
                )
            log.warning("Out of memory: going on with %d pairs a pass", smaller)
            vars(network)["pairs_per_pass"] = smaller

    def step(self, pairs: NDArray[np.int64]) -> Tensor:
        loss = self._gradient(pairs)
        add_up_gradients(self.network)
        if self.objective.max_gradient_norm:
            self.scaler.unscale_(self.optimiser)
            nn.utils.clip_grad_norm_(self.network.parameters(), self.objective.max_gradient_norm)
        self.scaler.step(self.optimiser)
        self.scaler.update()
        self.optimiser.zero_grad()
        self.state.step += 1
        return add_up(loss)

    def _evaluate(self, steps: int) -> None:
        state, same_author = self.state, self.objective.dev.same_author
        scores = self.objective.dev_scores().astype(np.float64)
        if process_count() > 1:  # rounding must not let one process stop while another goes on
            shared = self.objective.device.put(scores)
            follow_leader(shared)
            scores = shared.cpu().numpy()
        _finite(float(scores.sum()), state.step)
        threshold = self.objective.threshold
        if threshold is None:
            threshold = equal_error_threshold(same_author, scores)
        result = {
            "loss": state.epoch_loss / steps,
            "dev_accuracy": float(np.mean((scores > threshold) == same_author)),
            "dev_auc": float(roc_auc_score(same_author, scores)),
        }
        state.history.append(result | {"threshold": threshold})
        state.epoch_loss = 0
        log.info(
            "Epoch %d: loss %.3f, development accuracy %.3f, AUC %.3f",
            len(state.history),
            *result.values(),
        )
        if best_epoch(state.history) == len(state.history):
            state.best_weights = weights_of(self.network)
