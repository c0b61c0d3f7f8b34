"""The window, in Textual. Start at `window.Window`, which all widgets use, then `main_screen`.

`jobs`, `workbench` and `advisor` are the tabs; `asking`, `apply` and `side` the large dialogs.
Keys are declared with `actions`, and whatever waits runs through `workers`.
"""
