"""The command line. Start at `main`; the other modules here are shared by the `commands`."""
