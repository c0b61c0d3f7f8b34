"""The dialog that applies an answer's patches. Start at `screen`."""
