"""The Workbench tab. Start at `tab`; `rows` reads what it lists, and `detail` shows one row."""
