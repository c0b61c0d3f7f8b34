"""A module per verb, with `configure(parser)` and `run(args)`. Its docstring is its help."""
