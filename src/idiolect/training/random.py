"""The random baseline has only a seed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from idiolect.models.folder import Description, write_description
from idiolect.training.task import Task

if TYPE_CHECKING:
    from idiolect.methods.schemas import Nothing


def train(task: Task, settings: Nothing) -> None:
    summary = "A pair scores a uniform random number."
    write_description(
        task.output, Description("random", settings, 0.5, {"seed": task.seed}, summary)
    )
