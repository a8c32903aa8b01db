"""`python -m idiolect` is the `idiolect` command."""

from idiolect.cli.main import main

if __name__ == "__main__":
    main()
