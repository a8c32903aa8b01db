"""`idiolect evaluate`. Its result is JSON, with or without --json."""

import logging
from argparse import Namespace

from idiolect.cli.output import show
from idiolect.evidence.pan import evaluate

log = logging.getLogger(__name__)


def execute(given: Namespace) -> None:
    measures, missing = evaluate(given.answers, given.truth)
    if missing:
        log.warning("Warning: %d pairs have no answer, and count as abstentions", missing)
    show(measures, [], as_json=True)
