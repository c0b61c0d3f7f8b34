"""What can be done with an answer: search it, follow its references, and apply its patches.

For patches, start at `apply.AnswerPatches`. `parsing` finds them, `placing` locates each hunk, and
`checks` says which would lose something. `proposal` lays the result over an `overlay` in memory,
`journal` writes it and can undo it, and `project_tests` runs the tests afterwards.
"""
