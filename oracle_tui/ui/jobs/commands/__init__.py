"""What the Jobs tab's keys do. Start at `table`, which lists the functions of the other modules.

They import dialogs and other slow modules where they need them, to keep start-up short.
"""
