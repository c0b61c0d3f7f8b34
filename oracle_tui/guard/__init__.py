"""Blocks the shell commands and file writes that would be a catastrophe. Start at `judge`.

`syntax` parses a command, `shell` follows it without running it, `programs` says what each call
would do, and `path_check` whether that harms a protected path. `read_only` is a second, stricter
judge, for an agent that may only read. `rescue` saves the uncommitted work that a command may
discard.
"""
