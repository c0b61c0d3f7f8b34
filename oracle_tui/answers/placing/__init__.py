"""From a hunk to edits of a file.

A hunk is placed in the version of the file that the model saw. `repair` lists what its sloppy lines
may have meant, and `matching` looks for their old text. One match is the place. Several are a
conflict, unless a heading, the order of the hunks or provably exact numbers pick one. With none,
`fuzzy` accepts the one place that has the lines to change and most of the context. If the file has
changed since, `merge` carries the hunk over to where `following` finds its lines now.
"""
