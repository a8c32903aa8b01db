"""The study of individual writing style. `load` opens a trained model: see docs/commands.md."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any

from idiolect.errors import IdiolectError

if TYPE_CHECKING:
    from idiolect.api import Model

__all__ = ["IdiolectError", "load"]


def load(folder: str | PathLike[str], **settings: Any) -> Model:
    """Open a model folder, with no network. A damaged one raises `IdiolectError`.

    A method that needs no training, such as `auto` or `delta`, is opened by its name, and only it
    takes `settings`.
    """
    from idiolect.api import Model  # here, so that importing the package stays instant

    return Model(folder, **settings)
