"""The dialog that starts a job. Start at `dialog`."""
