"""The jobs tab."""

from oracle_tui.ui.tab import Tab


class JobsTab(Tab):
    pass
