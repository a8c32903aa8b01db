"""The probe that fine-tunes the pretrained encoder, under a head on its first token."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from idiolect.analysis.probing.heads import fit_and_predict, two_layer_head
from idiolect.analysis.probing.trials import Classifier, Context, Trial
from idiolect.evaluation.rows import training_behind
from idiolect.models.device import choose_device
from idiolect.models.encoder import TextEncoder
from idiolect.models.folder import Description
from idiolect.models.pretrained import load_pretrained
from idiolect.models.weights import weights_of


def classifiers(texts: list[str], context: Context) -> list[Classifier]:
    own, settings = context.encoder, context.settings
    assert own is not None
    device = choose_device(context.hardware, own["precision"])
    base = load_pretrained(context.folder[0], own)
    encoder = TextEncoder(base.transformer, base.tokenizer, nn.Identity(), own, device)
    tokens, pretrained = encoder.tokenise_whole(texts), weights_of(encoder)

    def predict(trial: Trial) -> NDArray[np.int64]:
        encoder.load_state_dict(pretrained)
        torch.manual_seed(trial.seed)
        head = two_layer_head(base.transformer.config.hidden_size, trial, device)
        return fit_and_predict(
            nn.ModuleList([encoder, head]),
            lambda rows: head(encoder.states(tokens.batch(rows))[0][:, 0]),
            trial,
            device,
            epochs=settings["epochs"],
            learning_rate=settings["learning_rate"],
            batch_texts=settings["batch_texts"],
        )

    note = training_behind(Description("finetuned", own, 0, base.facts))["note"]
    return [Classifier(predict, {"epochs": settings["epochs"], "note": note})]
