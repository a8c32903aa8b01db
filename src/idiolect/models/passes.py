"""Running a network over many inputs, a few at a time."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from idiolect.models.device import Device
from idiolect.progress import progress

INPUTS_PER_PASS = {"cpu": 32, "cuda": 512}
PASSES_PER_READING = 16  # reading a result makes the host wait for the GPU


@torch.no_grad()
def by_length(
    compute: Callable[[NDArray[np.int64]], Tensor], lengths: NDArray[np.int64], device: Device
) -> NDArray[np.float32]:
    """`compute` of every row, in the rows' order. Like lengths go together, to need no padding."""
    order = np.argsort(lengths, kind="stable")
    size, results = INPUTS_PER_PASS[device.kind], np.empty(0, np.float32)
    with progress("Encoding", "inputs", len(order)) as counter:
        for start in range(0, len(order), size * PASSES_PER_READING):
            rows, computed = order[start : start + size * PASSES_PER_READING], []
            for own in np.split(rows, range(size, len(rows), size)):
                computed.append(compute(own).float())
                counter.update(len(own))
            if not start:
                results = np.empty((len(order), *computed[0].shape[1:]), np.float32)
            results[rows] = torch.cat(computed).cpu().numpy()
    return results


def on_device(ids: NDArray[np.int64], lengths: NDArray[np.int64], device: Device) -> list[Tensor]:
    """Padded ids, and which of them are real."""
    return [device.put(ids), device.put(np.arange(ids.shape[1]) < lengths[:, None])]
