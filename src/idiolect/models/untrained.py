"""A control: the mean of a pretrained encoder's token states, with nothing learnt from pairs."""

from pathlib import Path

from torch import Tensor, nn

from idiolect.models.encoder import TextEncoder, load_encoder
from idiolect.models.hardware import Hardware


class MeanPooling(nn.Module):
    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        return (states * real[..., None]).sum(dim=1) / real.sum(dim=1, keepdim=True)


def load(folder: Path, hardware: Hardware) -> TextEncoder:
    return load_encoder(folder, lambda _: MeanPooling(), hardware)
