"""The `idiolect` command: one module a subcommand, each with `execute(given)`."""
