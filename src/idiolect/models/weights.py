"""A network's weights in its model folder."""

from pathlib import Path
from typing import TypeVar

from safetensors.torch import load_model, save_model
from torch import nn

WEIGHTS = "weights.safetensors"
Network = TypeVar("Network", bound=nn.Module)


def save_weights(network: nn.Module, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_model(network, str(folder / WEIGHTS))


def load_weights(network: Network, folder: Path) -> Network:
    load_model(network, folder / WEIGHTS)
    return network
