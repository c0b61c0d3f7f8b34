"""One row of a line, as the strip that Textual draws."""

from collections.abc import Sequence

from rich.segment import Segment
from textual.content import Content, Span
from textual.strip import Strip
from textual.style import Style

from oracle_tui.ui.reading.lines import TAB, Line, Row

CAPTION = "italic $foreground 45%"


def paint(
    line: Line, number: int, row: Row, highlights: Sequence[Span], style: Style, width: int
) -> Strip:
    """`highlights` go over the line's own styles. `number` lets the mouse address the text."""
    background = style + Style.parse("on $surface") if line.code else style
    colours = line.code.spans(line.number) if line.code and not line.is_caption else line.spans
    spans = [*colours, *highlights]
    start = next((part.start for part in row if isinstance(part, range)), 0)
    strips = []
    for index, part in enumerate(row):
        if isinstance(part, range):
            strips.append(_text(line.text, part, spans, background, number))
            continue
        decoration_style = (style + Style.parse(part.style) if part.style else style).rich_style
        if index < len(line.margin):
            # Cell by cell, so that a drag from anywhere in the margin starts at the row's text.
            cell = (Strip([Segment(character, decoration_style)]) for character in part.text)
            strips += [strip.apply_offsets(start, number) for strip in cell]
        else:
            strips.append(Strip([Segment(part.text, decoration_style)]))
    if line.code and line.is_caption:
        caption = f"{line.code.language} ".rjust(line.room(width))
        strips.append(Strip(Content.styled(caption, CAPTION).render_segments(background)))
    return Strip.join(strips).adjust_cell_length(width, background.rich_style)


def _within(part: range, spans: Sequence[Span]) -> list[Span]:
    """The spans that touch `part`, counted from its start."""
    return [
        Span(max(start, part.start) - part.start, min(end, part.stop) - part.start, style)
        for start, end, style in spans
        if start < part.stop and end > part.start and start < end
    ]


def _text(text: str, part: range, spans: Sequence[Span], style: Style, number: int) -> Strip:
    content = Content(text[part.start : part.stop], _within(part, spans))
    # Even an empty row gets a segment that knows its place.
    segments = content.render_segments(style) if part else [Segment("", style.rich_style)]
    placed = Strip(segments).apply_offsets(part.start, number)
    return Strip([Segment(segment.text.replace("\t", TAB), segment.style) for segment in placed])
