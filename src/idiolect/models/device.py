"""Choosing the torch device and the precision to compute in."""

import ctypes
import logging
import os
import socket
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from idiolect.errors import IdiolectError
from idiolect.models.hardware import Hardware

log = logging.getLogger(__name__)

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4
DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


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


def choose_device(hardware: Hardware, precision: str) -> Device:
    kind = "cuda" if hardware.gpu and torch.cuda.is_available() else "cpu"
    if hardware.gpu and hardware.require_gpu and kind == "cpu":
        cause = (
            f"CUDA_VISIBLE_DEVICES is {os.environ.get('CUDA_VISIBLE_DEVICES')!r}; check the "
            "partition and the node's driver"
            if torch.version.cuda
            else "this build of torch has no CUDA"
        )
        raise IdiolectError(
            f"This job was given a GPU, but torch {torch.__version__} on {socket.gethostname()} "
            f"cannot see one ({cause}). To train on CPUs, set `hardware: {{gpu: false}}`."
        )
    torch.set_num_threads(hardware.threads)
    if kind == "cpu":
        _keep_freed_memory()
    precision = fastest_precision(kind) if precision == "auto" else precision
    device = Device(kind, precision, hardware.compile and kind == "cuda")
    name = torch.cuda.get_device_name() if kind == "cuda" else f"{hardware.threads} CPU threads"
    log.info("Computing in %s on %s", device.precision, name)
    return device
