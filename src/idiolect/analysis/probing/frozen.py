"""The probes on the frozen style model: its first token, as in the paper, and its embedding."""

from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler
from torch import Tensor

from idiolect.analysis.probing.heads import fit_and_predict, two_layer_head
from idiolect.analysis.probing.trials import Classifier, Context, Rows, Trial
from idiolect.evaluation.rows import training_behind
from idiolect.models.device import Device
from idiolect.models.encoder import TextEncoder
from idiolect.models.folder import read_description
from idiolect.models.passes import by_length
from idiolect.models.scoring import load_model

HEAD_LEARNING_RATE = 1e-3


def classifiers(texts: list[str], context: Context) -> list[Classifier]:
    model = load_model(context.folder[0], context.hardware).eval()
    tokens, device = model.tokenise_whole(texts), Device(model.device.kind, "fp32")

    def encode(rows: Rows) -> Tensor:
        """The first token, if the model has layers, and then the embedding."""
        batch = tokens.batch(rows)
        if not isinstance(model, TextEncoder):
            return torch.as_tensor(model(batch))
        states, real = model.states(batch)
        return torch.cat([states[:, 0], model.pool(batch, states, real)], dim=1)

    def predict(features: NDArray[np.float32], trial: Trial) -> NDArray[np.int64]:
        scaled = StandardScaler().fit(features[trial.train]).transform(features)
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

    both = by_length(encode, tokens.lengths, model.device)
    width = model.transformer.config.hidden_size if isinstance(model, TextEncoder) else 0
    description = read_description(context.folder[0])
    remark = None if width else "the model has no first token, so this is its embedding"
    return [
        Classifier(
            partial(predict, both[:, : width or None]), training_behind(description, remark)
        ),
        Classifier(partial(predict, both[:, width:]), training_behind(description)),
    ]
