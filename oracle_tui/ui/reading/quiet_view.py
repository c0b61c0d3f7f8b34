"""A Markdown view whose keys work but stay out of the footer."""

from dataclasses import replace

from oracle_tui.ui.actions import DECLARED
from oracle_tui.ui.reading.markdown_view import MarkdownView


class QuietView(MarkdownView):
    BINDINGS = [  # noqa: RUF012
        replace(DECLARED[f"reader.{name}"], show=False)
        for name in ("search", "outline", "copy_code", "links")
    ]
