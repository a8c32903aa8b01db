"""Running a subcommand. Results go to standard output, and a mistake exits 2 with one message."""

import logging
import os
import sys
from importlib import import_module

from idiolect.cli.arguments import parse
from idiolect.cli.output import printable
from idiolect.errors import IdiolectError


def main(arguments: list[str] | None = None) -> None:
    given = parse(sys.argv[1:] if arguments is None else arguments)
    logging.basicConfig(format="%(message)s", stream=sys.stderr, force=True)
    logging.getLogger("idiolect").setLevel(logging.INFO)
    try:
        # Imported only now, so that --help need not wait for the libraries.
        import_module(f"idiolect.cli.{given.command}").execute(given)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (IdiolectError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
