"""Tasks handed to other pi processes, each with a fixed role. Start at `delegation`."""
