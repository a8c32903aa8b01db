"""The classifiers with a two-layer head: on the frozen style model, or on a fine-tuned encoder."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler
from torch import Tensor, nn

from idiolect.errors import IdiolectError
from idiolect.evaluation.rows import training_behind
from idiolect.experiments.probes.trials import Classifier, Context, Rows, Trial
from idiolect.methods.folder import Description, read_description
from idiolect.methods.models import load_model
from idiolect.nn.device import Device, by_length, choose_device
from idiolect.nn.embedders import TextEncoder
from idiolect.nn.packed import first_token_states
from idiolect.nn.pretrained import load_pretrained
from idiolect.nn.weights import weights_of


def two_layer_head(width: int, trial: Trial, device: Device) -> nn.Module:
    classes = int(trial.labels.max()) + 1
    return nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, classes)).to(
        device.kind
    )


def fit_and_predict(
    network: nn.Module,
    logits: Callable[[Rows], Tensor],
    trial: Trial,
    device: Device,
    *,
    epochs: int,
    learning_rate: float,
    batch_texts: int,
) -> NDArray[np.int64]:
    """Groups weigh the same in the loss, as they do in macro-F1."""
    labels = torch.tensor(trial.labels, device=device.kind)
    weights = 1 / labels.bincount().clamp(min=1)
    optimiser = torch.optim.Adam(network.parameters(), learning_rate, fused=True)
    scaler = torch.GradScaler(device.kind, enabled=device.precision == "fp16")
    random = np.random.default_rng(trial.seed)
    network.train()
    for _ in range(epochs):
        order = random.permutation(len(labels))
        for batch in np.split(order, range(batch_texts, len(order), batch_texts)):
            loss = nn.functional.cross_entropy(logits(trial.train[batch]), labels[batch], weights)
            scaler.scale(loss).backward()
            scaler.step(optimiser)
            scaler.update()
            optimiser.zero_grad()
    network.eval()
    scores = by_length(lambda rows: logits(trial.test[rows]), trial.test, device)
    if not np.isfinite(scores).all():
        raise IdiolectError("A probe diverged. Lower `probes.learning_rate`.")
    return np.asarray(scores.argmax(axis=1))


HEAD_LEARNING_RATE = 1e-3


def _frozen_features(model: Any, texts: list[str]) -> tuple[NDArray[np.float32], int]:
    """The first token's state, if there are layers, then the embedding; and the state's width."""
    if not isinstance(model, TextEncoder):
        if not hasattr(model, "embed_tokens"):
            return model.embed(texts), 0
        return model.embed_tokens(model.tokenise_whole(texts)), 0
    tokens = model.eval().tokenise_whole(texts)

    def encode(rows: Rows) -> Tensor:
        batch = tokens.batch(rows)
        states, real = model.states(batch)
        return torch.cat([states[:, 0], model.pool(batch, states, real)], dim=1)

    return by_length(encode, tokens.lengths, model.device), model.transformer.config.hidden_size


def frozen(texts: list[str], context: Context) -> list[Classifier]:
    """On the first token, as in the paper, and on the embedding. A model's seeds take turns."""
    features = []
    for folder in context.folder:
        model: Any = load_model(folder, context.hardware)
        features.append(_frozen_features(model, texts))
    if hasattr(model, "device"):
        device = Device(model.device.kind, "fp32")
    else:
        device = choose_device(context.hardware, "fp32")

    def predict(columns: slice, trial: Trial) -> NDArray[np.int64]:
        chosen = features[trial.number % len(features)][0][:, columns]
        scaled = StandardScaler().fit(chosen[trial.train]).transform(chosen)
        inputs = torch.from_numpy(scaled).to(device.kind)
        torch.manual_seed(trial.seed)
        head = two_layer_head(inputs.shape[1], trial, device)
        return fit_and_predict(
            head,
            lambda rows: head(inputs[rows]),
            trial,
            device,
            epochs=context.settings["head_epochs"],
            learning_rate=HEAD_LEARNING_RATE,
            batch_texts=context.settings["batch_texts"],
        )

    width, description = features[0][1], read_description(context.folder[0])
    remark = None if width else "the model has no first token, so this is its embedding"
    return [
        Classifier(partial(predict, slice(width or None)), training_behind(description, remark)),
        Classifier(partial(predict, slice(width, None)), training_behind(description)),
    ]


def finetuned(texts: list[str], context: Context) -> list[Classifier]:
    architecture, settings = context.encoder, context.settings
    assert architecture is not None
    device = choose_device(context.hardware, architecture["precision"])
    base = load_pretrained(context.folder[0], architecture)
    encoder = TextEncoder(base.transformer, base.tokenizer, nn.Identity(), architecture, device)
    tokens, pretrained = encoder.tokenise_whole(texts), weights_of(encoder)

    def predict(trial: Trial) -> NDArray[np.int64]:
        encoder.load_state_dict(pretrained)
        torch.manual_seed(trial.seed)
        head = two_layer_head(base.transformer.config.hidden_size, trial, device)
        return fit_and_predict(
            nn.ModuleList([encoder, head]),
            lambda rows: head(first_token_states(base.transformer, tokens.batch(rows), device)),
            trial,
            device,
            epochs=settings["epochs"],
            learning_rate=settings["learning_rate"],
            batch_texts=settings["batch_texts"],
        )

    note = training_behind(Description("finetuned", architecture, 0, base.facts))["note"]
    return [Classifier(predict, {"epochs": settings["epochs"], "note": note})]
