"""The sites behind `--demo`. `launcher` starts the `process`, which replies with `answer`."""
