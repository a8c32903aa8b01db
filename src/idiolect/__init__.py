"""The study of individual writing style. `load` opens a trained model: see docs/commands.md."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any

from idiolect.errors import IdiolectError

if TYPE_CHECKING:
    import pandas as pd

    from idiolect.api import Model
    from idiolect.exploration.result import Exploration
    from idiolect.inputs import Corpus

__all__ = ["IdiolectError", "explore", "load", "read"]


def load(folder: str | PathLike[str], **settings: Any) -> Model:
    """Open a model folder, with no network. A damaged one raises `IdiolectError`.

    A method that needs no training, such as `auto` or `delta`, is opened by its name, and only it
    takes `settings`.
    """
    from idiolect.api import Model  # here, so that importing the package stays instant

    return Model(folder, **settings)


def read(source: Corpus, **options: Any) -> pd.DataFrame:
    """A corpus as a DataFrame with the columns `author` and `text`, and any others that it has.

    A path is read and cleaned as the commands do, and `attrs["dropped"]` counts what was dropped.
    The texts of a dict or a DataFrame are taken as they are. `options` are `format`, `encoding`,
    `date_order`, `author_column`, `text_column`, `domain_column`, `time_column`, `thread_column`.
    """
    from idiolect import inputs

    return inputs.read(source, **options)


def explore(corpus: Corpus, *given: Any, **settings: Any) -> Exploration:
    """Whether the authors of a corpus can be told apart, and by which words: see docs/explore.md.

    It takes `questioned` texts and a `method`, then `colour_by`, `zeta`, `work_column`, and the
    settings of the figures, such as `words=300` and `distance="eder"`.
    """
    from idiolect.exploration import api

    return api.explore(corpus, *given, **settings)
