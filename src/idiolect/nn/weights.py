"""A network's weights on disk: in its model folder, and in checkpoints."""

import json
import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from idiolect.files import atomically
from idiolect.nn.settings import WEIGHTS

log = logging.getLogger(__name__)

Network = TypeVar("Network", bound=nn.Module)


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    """Separate copies on the CPU. On a GPU an LSTM's weights are views of one flat buffer, which
    safetensors refuses."""
    return {
        name: value.detach().to("cpu", copy=True, memory_format=torch.contiguous_format)
        for name, value in network.state_dict().items()
    }


def save_weights(network: nn.Module, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights_of(network), folder / WEIGHTS)


def load_weights(network: Network, folder: Path) -> Network:
    """Copies into the tensors that the network has, wherever and however they are laid out."""
    stored = load_file(folder / WEIGHTS)
    address = {name: value.data_ptr() for name, value in network.state_dict().items()}
    # A file may hold tied weights under only one of their names.
    at_address = {address.get(name): value for name, value in stored.items()}
    tied = {name: at_address[place] for name, place in address.items() if place in at_address}
    network.load_state_dict(tied | stored)
    return network


@dataclass
class State:
    step: int = 0
    epoch_loss: float = 0  # summed over the steps of the running epoch
    history: list[dict[str, float]] = field(default_factory=list)  # one entry an epoch
    best_weights: dict[str, Tensor] = field(default_factory=dict)


class Checkpoint:
    """From which a killed job resumes: one safetensors file, written atomically."""

    def __init__(
        self, path: Path, model: nn.Module, optimiser: torch.optim.Optimizer, scaler: Any
    ) -> None:
        self.path = path
        self.model, self.optimiser, self.scaler = model, optimiser, scaler

    def save(self, state: State) -> None:
        tensors = {f"model/{name}": value for name, value in weights_of(self.model).items()}
        tensors |= {f"best/{name}": value for name, value in state.best_weights.items()}
        for index, moments in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{index}/{name}": value for name, value in moments.items()}
        progress = {"step": state.step, "epoch_loss": state.epoch_loss, "history": state.history}
        metadata = {"state": json.dumps(progress), "scaler": json.dumps(self.scaler.state_dict())}
        with atomically(self.path) as partial:
            save_file(tensors, partial, metadata)

    def restore(self) -> State:
        for other in set(self.path.parent.glob("*")) - {self.path}:
            log.info("Removing %s, which is unfinished or from another run", other)
            other.unlink(missing_ok=True)
        if not self.path.exists():
            return State()
        groups: dict[str, dict[str, Tensor]] = {"model": {}, "best": {}}
        try:
            with safe_open(self.path, "pt") as stored:
                metadata = stored.metadata()
                for key in stored.keys():  # noqa: SIM118
                    group, _, name = key.rpartition("/")
                    groups.setdefault(group, {})[name] = stored.get_tensor(key).clone()
        except SafetensorError as error:
            log.warning("Starting afresh: the checkpoint %s is damaged (%s)", self.path, error)
            return State()
        self.model.load_state_dict(groups.pop("model"))
        state = State(**json.loads(metadata["state"]), best_weights=groups.pop("best"))
        moments = {int(group.removeprefix("optimiser/")): value for group, value in groups.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        if scaler := json.loads(metadata["scaler"]):
            self.scaler.load_state_dict(scaler)
        log.info("Resuming after step %d", state.step)
        return state
