"""Training a model by the name of its recipe."""

import logging
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from idiolect.errors import Unsupported
from idiolect.models.folder import Description, write_description
from idiolect.training.task import Task

log = logging.getLogger(__name__)


def train_model(task: Task, recipe: str, settings: Mapping[str, Any]) -> None:
    """A model that the corpus cannot support leaves a folder with the reason, for its table."""
    try:
        import_module(f"idiolect.training.{recipe}").train(task, settings)
    except Unsupported as reason:
        log.info("Not trained: %s", reason)
        summary = f"It was not trained: {reason}."
        write_description(
            task.output, Description(recipe, settings, 0, {"unsupported": str(reason)}, summary)
        )
