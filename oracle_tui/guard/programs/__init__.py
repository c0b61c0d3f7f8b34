"""What each known program would do: a function from a `Call` to its outcomes.

To add a program, put it in the `PROGRAMS` of the module for its kind; `table` collects them.
"""
