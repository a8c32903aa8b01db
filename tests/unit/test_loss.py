import math

import numpy as np
import pytest
import torch

from idiolect.corpus.simulated import COMMON
from idiolect.methods.siamese import AttentionPooling
from idiolect.nn.device import Device
from idiolect.nn.embedders import TextEncoder
from idiolect.nn.objectives import accumulate, batch_loss, class_weights, pairwise_loss
from idiolect.nn.pretrained import load_pretrained
from support.project import defaults

PAPER = defaults("recipes")["siamese"]


def pairwise(cosines, same, settings=PAPER):
    return pairwise_loss(cosines, same, class_weights(same), settings)


def test_both_losses_by_hand():
    # The violations, times 30, are 0 and 3 for the same author, and -3 for different ones.
    cosines, same = torch.tensor([0.6, 0.5, 0.3]), torch.tensor([True, True, False])
    different = math.log(1 + math.exp(-3))
    each = (math.log(2) + math.log(1 + math.exp(3))) / 2
    assert pairwise(cosines, same).item() == pytest.approx(each + different, rel=1e-5)
    pooled = math.log(2 + math.exp(3))
    assert batch_loss(cosines, same, PAPER).item() == pytest.approx(pooled + different, rel=1e-5)


@pytest.mark.parametrize("loss", [pairwise, batch_loss])
@pytest.mark.parametrize(("same", "cosine", "slope"), [(True, 0.6, -15), (False, 0.4, 15)])
def test_a_batch_of_one_class(loss, same, cosine, slope):
    cosines = torch.tensor([cosine], requires_grad=True)
    value = loss(cosines, torch.tensor([same]), PAPER)
    value.backward()
    assert (value.item(), cosines.grad.item()) == pytest.approx((math.log(2), slope), rel=1e-4)


@pytest.mark.parametrize(("name", "loss"), [("pairwise", pairwise), ("batch", batch_loss)])
def test_micro_batches_give_the_gradient_of_the_plain_loop(encoder_folder, name, loss):
    base = load_pretrained(encoder_folder, PAPER)
    torch.manual_seed(0)
    pooling = AttentionPooling(32)
    encoder = TextEncoder(base.transformer, base.tokenizer, pooling, PAPER, Device("cpu", "fp32"))
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(COMMON, random.integers(1, 30))) for _ in range(14)]
    tokens, same = encoder.eval().tokenise(texts), np.arange(7) % 3 == 0

    def gradient():
        flat = torch.cat([p.grad.ravel() for p in encoder.parameters() if p.grad is not None])
        encoder.zero_grad()
        return flat

    left, right = (encoder(tokens.batch(np.arange(side, 14, 2))) for side in (0, 1))
    expected = loss(torch.cosine_similarity(left, right), torch.from_numpy(same), PAPER)
    expected.backward()
    plain = gradient()
    settings = PAPER | {"loss": name}
    encoder.pairs_per_pass = 3
    value = accumulate(encoder, tokens.batch(np.arange(14)), same, settings, seed=0)
    assert value.item() == pytest.approx(expected.item(), rel=1e-5)
    assert (gradient() - plain).norm() < 1e-4 * plain.norm()
