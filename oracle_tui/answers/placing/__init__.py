"""From a hunk or a listing to edits of a file.

A hunk is placed in the version of the file that the model saw. `repair` lists what its sloppy lines
may have meant, and `matching` looks for their old text. One match is the place. Several are a
conflict, unless a heading, the other hunks or provably exact numbers pick one. With none, `inexact`
goes by how `aligning` lines the hunk up with the file, and `insertion` by the file's structure. If
the file has changed since, `merge` carries the edits over to where `following` finds their lines.

A listing, which is code without marks, becomes hunks in `listings` and `definitions`.
"""
