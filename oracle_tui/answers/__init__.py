"""What can be done with an answer: search it, follow its references, and apply its patches.

For patches, start at `apply.AnswerPatches`. `parsing` finds them, `placing` locates each hunk,
`proposal` lays the result over a `tree` in memory, and `journal` writes it and can undo it.
"""
