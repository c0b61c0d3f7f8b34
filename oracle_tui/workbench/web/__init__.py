"""The web for a model. Start at `search` or `fetch`."""
