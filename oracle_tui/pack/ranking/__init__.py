"""Ranks a project's files by how much they matter to a question, offline. Start at `rank`.

`search` passes once over every file, for the words of the question (`query`). The 200 that look
best are read closely (`outline`). `clues` then measures each tie between those and the question,
also through `paths` and `commits`, and `rank` weighs the clues. Nothing is stored between runs.
"""
