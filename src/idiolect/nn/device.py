"""Where a network runs: its device and precision, passes that fit there, and its processes."""

import ctypes
import logging
import os
import re
import socket
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, distributed, nn

from idiolect.errors import IdiolectError
from idiolect.jobs import record
from idiolect.nn.settings import Hardware
from idiolect.progress import progress

log = logging.getLogger(__name__)

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4
DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
INPUTS_PER_PASS = {"cpu": 32, "cuda": 512}
PASSES_PER_READING = 16  # reading a result makes the host wait for the GPU


@dataclass(frozen=True)
class Device:
    kind: str  # "cpu" or "cuda"
    precision: str
    compiles: bool = False

    def put(self, array: NDArray[Any]) -> torch.Tensor:
        """From pinned memory, a copy to the GPU does not wait for the work before it."""
        tensor = torch.from_numpy(np.ascontiguousarray(array))
        return tensor if self.kind == "cpu" else tensor.pin_memory().cuda(non_blocking=True)

    def autocast(self) -> Any:
        return torch.autocast(self.kind, DTYPES[self.precision], enabled=self.precision != "fp32")


def fastest_precision(kind: str) -> str:
    """Only what the hardware does natively: emulated bf16 is slower than fp32."""
    if kind == "cuda":
        generation = torch.cuda.get_device_capability()[0]
        return "bf16" if generation >= 8 else "fp16" if generation == 7 else "fp32"
    native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return "bf16" if native else "fp32"


def _keep_freed_memory() -> None:
    """glibc hands large tensors back to the system, and each step then faults them in again."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_MMAP_MAX, 0)
        mallopt(M_TRIM_THRESHOLD, 2**31 - 1)


def _has_kernels(capability: tuple[int, int], built_for: list[str]) -> bool:
    """Machine code (`sm_80`) serves the later cards of its generation, and PTX every later card."""
    return any(
        (int(major), int(minor)) <= capability and (kind != "sm" or int(major) == capability[0])
        for kind, major, minor in re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(built_for))
    )


def _why_no_gpu() -> str | None:
    if not torch.version.cuda and not torch.cuda.is_available():
        return "cannot see one (this build of torch has no CUDA)"
    if not torch.cuda.is_available():
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        return (
            f"cannot see one (CUDA_VISIBLE_DEVICES is {visible!r}; check the partition and the "
            "node's driver)"
        )
    capability, built_for = torch.cuda.get_device_capability(), torch.cuda.get_arch_list()
    if torch.version.cuda and not _has_kernels(capability, built_for):
        return (
            f"was not built for the {torch.cuda.get_device_name()} (it is sm_{capability[0]}"
            f"{capability[1]}, and this build has {', '.join(built_for)}). Install a build of "
            "torch that supports the card, or ask for a newer card"
        )
    return None


def choose_device(hardware: Hardware, precision: str) -> Device:
    kind = "cuda" if hardware.gpu else "cpu"
    if hardware.gpu and (cause := _why_no_gpu()):
        fault = f"torch {torch.__version__} on {socket.gethostname()} {cause}"
        if hardware.require_gpu:
            raise IdiolectError(
                f"This job was given a GPU, but {fault}. To train on CPUs, set "
                "`hardware: {gpu: false}`."
            )
        log.warning("Warning: there is a GPU, but %s. Using the CPU.", fault)
        kind = "cpu"
    torch.set_num_threads(hardware.threads)
    if kind == "cpu":
        _keep_freed_memory()
    else:
        # cuDNN's attention plans again for each new shape, and nearly every batch has one.
        torch.backends.cuda.enable_cudnn_sdp(False)
    precision = fastest_precision(kind) if precision == "auto" else precision
    device = Device(kind, precision, hardware.compile and kind == "cuda")
    name = torch.cuda.get_device_name() if kind == "cuda" else f"{hardware.threads} CPU threads"
    log.info("Computing in %s on %s", device.precision, name)
    record(computed=f"{device.precision} on {name}")
    return device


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
            for part in np.split(rows, range(size, len(rows), size)):
                computed.append(compute(part).float())
                counter.update(len(part))
            if not start:
                results = np.empty((len(order), *computed[0].shape[1:]), np.float32)
            results[rows] = torch.cat(computed).cpu().numpy()
    return results


def on_device(ids: NDArray[np.int64], lengths: NDArray[np.int64], device: Device) -> list[Tensor]:
    """Padded ids, and which of them are real."""
    return [device.put(ids), device.put(np.arange(ids.shape[1]) < lengths[:, None])]


def process_count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def process_rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def leads() -> bool:
    """Of the processes of one training, one alone writes files."""
    return process_rank() == 0


def add_up(values: Tensor) -> Tensor:
    if process_count() > 1:
        distributed.all_reduce(values)
    return values


def follow_leader(*tensors: Tensor) -> None:
    for values in tensors if process_count() > 1 else ():
        distributed.broadcast(values, 0)


def add_up_gradients(network: nn.Module) -> None:
    """In one message. A weight with no gradient counts as zero, which Adam leaves in place."""
    if process_count() == 1:
        return
    weights = list(network.parameters())
    local = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
    total = add_up(torch.cat([gradient.ravel() for gradient in local]))
    for weight, gradient in zip(weights, total.split([w.numel() for w in weights]), strict=True):
        weight.grad = gradient.view_as(weight)
