"""Running a subcommand. Results go to standard output, and a mistake exits 2 with one message."""

import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from idiolect import machine
from idiolect.cli.arguments import parse
from idiolect.definitions import imported
from idiolect.errors import IdiolectError, full_disk, options_as_flags, printable

COMMANDS = {
    "run": "run.execute",
    "inspect": "inspect.execute",
    "train": "train.execute",
    "embed": "vectors.embed",
    "export": "export.execute",
    "profile": "vectors.profile",
    "verify": "casework.verify",
    "attribute": "attribute.execute",
    "link": "link.execute",
    "changes": "changes.execute",
    "explore": "explore.execute",
    "evaluate": "casework.evaluate",
}


@contextmanager
def cleaning_up_when_ended() -> Iterator[None]:
    """Python would die of these signals at once, and leave a corpus's texts in scratch folders."""
    received: list[int] = []

    def unwind(number: int, frame: object) -> None:
        if not received:  # a second signal would interrupt the cleaning up
            received.append(number)
            raise KeyboardInterrupt

    endings = [signal.SIGTERM, signal.SIGHUP]
    fatal = [number for number in endings if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:  # a library may have turned the interruption into an error of its own
            signal.raise_signal(received[0])


def main(arguments: list[str] | None = None) -> None:
    given = parse(sys.argv[1:] if arguments is None else arguments)
    logging.basicConfig(format="%(message)s", stream=sys.stderr, force=True)
    logging.getLogger("idiolect").setLevel(logging.INFO)
    if "OMP_NUM_THREADS" in os.environ:  # Polars and the tokenisers do not read it themselves
        for name in ("POLARS_MAX_THREADS", "RAYON_NUM_THREADS"):
            os.environ.setdefault(name, str(machine.cores()))
    try:
        with cleaning_up_when_ended(), options_as_flags():
            # Imported only now, so that --help need not wait for the libraries.
            imported("idiolect.cli.outputs.require_outputs_apart")(given)
            imported(f"idiolect.cli.{COMMANDS[given.command]}")(given)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if not (full := full_disk(error)) and not isinstance(error, IdiolectError | OSError):
            raise
        advice = "Free some space where the output goes, and in the temporary folder (TMPDIR)."
        print(f"Error: {printable(f'{full}. {advice}' if full else str(error))}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
