"""What a job was given to run on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hardware:
    threads: int = 1
    gpu: bool = False
    require_gpu: bool = True  # with `gpu`: fail, and do not fall back to the CPU
    compile: bool = True  # on a GPU
