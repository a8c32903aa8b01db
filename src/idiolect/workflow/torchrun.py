"""One training in several processes on one machine, each with a GPU or a share of the cores."""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from idiolect.errors import IdiolectError
from idiolect.files import read_json
from idiolect.jobs import logged_to, record, record_path
from idiolect.methods.base import Hardware
from idiolect.workflow.pipeline import Task, train_model


def train_in_processes(
    task: Task, recipe: str, settings: Mapping[str, Any], processes: int, log: str
) -> None:
    threads = max(1, task.hardware.threads // processes)
    task = replace(task, hardware=replace(task.hardware, threads=threads))
    source = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(source), "GLOO_SOCKET_IFNAME": "lo"}
    with TemporaryDirectory() as folder:
        order = Path(folder, "order.json")
        order.write_text(json.dumps([asdict(task), recipe, settings, log], default=str))
        launcher = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={processes}"]
        launcher += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
        command = [*launcher, "-m", "idiolect.workflow.torchrun", str(order)]
        if subprocess.run(command, env=environment, check=False).returncode:
            raise IdiolectError("A process of this training failed. Its message is above.")
    record(**read_json(record_path(log)))  # the first process saw the GPU, and this one did not


def _work(order: Path) -> None:
    """One of the processes that torchrun starts."""
    import torch  # here, as the training script imports this module for every method
    from torch import distributed

    given, recipe, settings, log = read_json(order)
    given |= {name: Path(given[name]) for name in ("corpus", "pairs", "output", "checkpoints")}
    given |= {"pretrained": [*map(Path, given["pretrained"])]}
    task = Task(**given | {"hardware": Hardware(**given["hardware"])})
    with logged_to(log, recorded=os.environ["RANK"] == "0"):
        on_gpu = task.hardware.gpu and torch.cuda.is_available()
        if on_gpu:
            if (found := torch.cuda.device_count()) < int(os.environ["WORLD_SIZE"]):
                raise IdiolectError(f"`hardware.processes` is more than this job's {found} GPUs.")
            torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        distributed.init_process_group("nccl" if on_gpu else "gloo")
        if distributed.get_rank():
            logging.getLogger("idiolect").setLevel(logging.WARNING)
        train_model(task, recipe, settings, writes=not distributed.get_rank())
        distributed.destroy_process_group()


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
