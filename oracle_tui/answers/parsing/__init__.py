"""From an answer and its saved files to patches. Nothing here reads the project.

Start at `sources.job_patches`. `answer_text` picks the diffs out of an answer's `blocks`, and
`diffs` and `search_replace` read them.
"""
