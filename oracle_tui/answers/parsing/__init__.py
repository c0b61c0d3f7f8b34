"""From an answer and its saved files to patches. Nothing here reads the project.

Start at `sources.patches_in`. `answer_text` goes through an answer's `blocks`, with `file_names`
and `intent` reading the prose between them. `diffs`, `search_replace` and `scripts` read a block.
"""
