"""A companion for the pi coding agent. Start at `cli.main`; docs/architecture.md has the map."""
