"""Trying again, with a wait that doubles."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
)

from idiolect.errors import IdiolectError

if TYPE_CHECKING:
    from idiolect.config.schema import Retrieval

log = logging.getLogger(__name__)
Result = TypeVar("Result")

LONGEST_WAIT_SECONDS = 300


class TransientError(Exception):
    """A failure that may pass."""


def _announce(state: RetryCallState) -> None:
    cause = state.outcome and state.outcome.exception()
    log.warning("%s; trying again in %.1f s", cause, state.upcoming_sleep)


def with_retries(action: Callable[[], Result], what: str, settings: Retrieval) -> Result:
    retrying = Retrying(
        retry=retry_if_exception_type(TransientError),
        stop=stop_after_attempt(settings["attempts"]),
        wait=wait_exponential(settings["first_wait_seconds"], max=LONGEST_WAIT_SECONDS),
        before_sleep=_announce,
        reraise=True,
    )
    try:
        return retrying(action)
    except TransientError as error:
        raise IdiolectError(
            f"Could not retrieve {what} in {settings['attempts']} attempts: {error}. "
            "Run again to continue, or name a local copy in the study."
        ) from None
