"""The `motionwright` command, one module a subcommand."""
