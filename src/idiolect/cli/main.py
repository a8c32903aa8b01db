"""Running a subcommand. Results go to standard output, and a mistake exits 2 with one message."""

import logging
import os
import sys

from idiolect import machine
from idiolect.cli.arguments import parse
from idiolect.definitions import imported
from idiolect.errors import IdiolectError, full_disk, printable

COMMANDS = {
    "run": "run.execute",
    "inspect": "inspect.execute",
    "train": "train.execute",
    "embed": "vectors.embed",
    "export": "export.execute",
    "profile": "vectors.profile",
    "verify": "casework.verify",
    "attribute": "attribute.execute",
    "explore": "explore.execute",
    "evaluate": "casework.evaluate",
}


def main(arguments: list[str] | None = None) -> None:
    given = parse(sys.argv[1:] if arguments is None else arguments)
    logging.basicConfig(format="%(message)s", stream=sys.stderr, force=True)
    logging.getLogger("idiolect").setLevel(logging.INFO)
    if "OMP_NUM_THREADS" in os.environ:  # Polars and the tokenisers do not read it themselves
        for name in ("POLARS_MAX_THREADS", "RAYON_NUM_THREADS"):
            os.environ.setdefault(name, str(machine.cores()))
    try:
        # Imported only now, so that --help need not wait for the libraries.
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
