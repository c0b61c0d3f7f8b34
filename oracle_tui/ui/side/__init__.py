"""The side agent's overlay. Start at `overlay`."""
