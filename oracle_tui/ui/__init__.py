"""The window, in Textual. Start at `app.OracleApp`, then `main_screen`.

`jobs`, `workbench` and `advisor` are the tabs; `asking`, `apply` and `side` the large dialogs.
Keys are declared with `actions`, and whatever waits runs through `workers`.
"""
