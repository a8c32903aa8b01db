"""The domain control has nothing to learn."""

from __future__ import annotations

from typing import TYPE_CHECKING

from idiolect.models.folder import Description, write_description
from idiolect.training.task import Task

if TYPE_CHECKING:
    from idiolect.methods.schemas import Nothing


def train(task: Task, settings: Nothing) -> None:
    summary = "A pair scores 1 within a domain and 0 across."
    write_description(
        task.output, Description("domain", settings, 0.5, {"control": "domain alone"}, summary)
    )
