"""A project's `.ouroboros/` folder: the current work and the project's memory, as Markdown.

Start at `folder.Workbench`, through which every file is read and written. `work` reads the goal
and plan, and `lifecycle` changes them; `discoveries` and `memory` hold what was learned. People
edit these files too, so `outline` and `frontmatter` change only the lines that they must.
"""
