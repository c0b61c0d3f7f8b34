"""Ranks a project's files by how much they matter to a question, offline. Start at `rank`."""
