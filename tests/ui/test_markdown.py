"""Markdown as lines, with no window."""

from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracle_tui.ui.reading import sections, source
from oracle_tui.ui.reading.lines import cells, wrap
from oracle_tui.ui.reading.parser import parser
from oracle_tui.ui.reading.source import sources

BLOCKS = st.sampled_from(
    [
        *("# Title", "Plain **bold** and `code`.", "> quoted\n> more", "---", "    indented"),
        *("- one\n- two\n  - nested", "1. first\n\n   ```py\n   x = 1\n\n   y = 2\n   ```"),
        *("```\n# no heading\n\n- no item\n```", "| a | b |\n|---|--:|\n| 1 | 日本 |"),
        *("Setext\n===", "-", "~~~\nopen", "[x](https://example.com)", "$$\na\n=\nb\n$$"),
    ]
)
FENCE_LINES = st.sampled_from(
    ["```", "````", "~~~", "```py", "  ```", "   ```py", "- ```", "> ```", "  text", "``` a ` b"]
)
DOCUMENTS = st.lists(BLOCKS, max_size=12).map("\n\n".join)
LETTERS = (*"ab 日\t", "e\u0301", "❤\ufe0f", "👩\u200d👩\u200d👧")
SCRAPS = st.text("ab $#>-*`|1.\n\t[]()\\!<&;日\x1b", max_size=120)


def read_all(markdown, pieces=None):
    """The final lines, whether the text came whole or in `pieces` characters at a time."""
    chunks = [markdown[n : n + pieces] for n in range(0, len(markdown), pieces)] if pieces else []
    *earlier, text = sources("" if pieces else markdown, lambda _: ())
    final = []
    for section in earlier:
        while not (read := section.read())[1]:
            final += read[0]
        final += read[0]
    for chunk in [*chunks, ""]:
        text.append(chunk)
        while not (read := text.read())[1]:
            final += read[0]
    return final + read[0]


def drawn(lines, width=60):
    def part(line, piece):
        return line.text[piece.start : piece.stop] if isinstance(piece, range) else piece.text

    rows = ((line, row) for line in lines for row in line.rows(width))
    return ["".join(part(line, piece) for piece in row).rstrip() for line, row in rows]


def test_blocks_are_laid_out_for_reading():
    markdown = (
        "# Title\nKeep `List<T>`, <tool>x</tool> and [/markup].\n\n"
        "9. nine is a line that has to wrap\n9. ten\n   - inner\n\n> quoted\n\n"
        "| File | Risk |\n|---|--:|\n| a.py | 3 |\n"
    )
    assert drawn(read_all(markdown), 28) == [
        *("Title", "", "Keep List<T>, <tool>x</tool>", "and [/markup].", ""),
        *("9. nine is a line that has", "   to wrap", "10. ten", "    ◦ inner", "", "▎ quoted", ""),
        *("File │ Risk", "─────┼─────", "a.py │    3"),
    ]


def test_a_table_that_is_too_wide_names_each_cell():
    markdown = "| File | Risk | Remedy |\n|-|-|-|\n| session.py | very high | take the lock first |"
    assert drawn(read_all(markdown), 24)[1:-1] == [
        *("File    session.py", "Risk    very high", "Remedy  take the lock", "        first")
    ]


def test_formulas_keep_every_character():
    inline = r"So \(a_i * b_j * \{c\}\), $x^*+y^*$ and $$\a*b*c$$."
    markdown = f"{inline}\n\\[\na\n=\n- b \\\\\n\\]\n**$5** to $6, **$A** or **$B** \\[1\\]"
    assert drawn(read_all(markdown), 80) == [
        *(inline, "", "", " a", " =", " - b \\\\", "", "$5 to $6, $A or $B [1]")
    ]


@pytest.mark.parametrize("piece", ["[", "![", "[a ", "[[]"])
def test_a_run_of_brackets_is_not_searched_for_links_again_and_again(piece):
    with mock.patch.object(parser.inline, "skipToken", wraps=parser.inline.skipToken) as skip:
        [line] = read_all(piece * 300 + "\\] [the [[1]] link](https://example.com)")
    assert skip.call_count < 100
    assert line.text.endswith("the [[1]] link")
    assert [link.target for link in line.links] == ["https://example.com"]


@pytest.mark.parametrize("marker", ["> ", "- ", "1. "])
def test_text_shows_however_deep_it_is_nested(marker):
    assert any("deep" in row[:60] for row in drawn(read_all(marker * 150 + "deep"), 60))


def test_no_escape_survives_even_as_an_entity_or_split_between_tokens():
    lines = read_all("a\x1b]52;c;eA==\x07b &#27;[2J &#x9b;c\r\n\r\n```\n\x1bc\n```", pieces=2)
    assert all(line.text.isprintable() for line in lines)
    assert lines[0].text.startswith("a")


def test_only_web_addresses_become_links_and_definitions_may_come_last():
    filler = "Words.\n\n" * 400
    markdown = f"[a][1] [b](ssh://host) [c](file:///etc/passwd)\n\n{filler}[1]: https://example.com"
    assert [link.target for link in read_all(markdown)[0].links] == ["https://example.com"]


@given(DOCUMENTS, st.integers(1, 40))
@settings(max_examples=60)
def test_windows_and_streaming_change_nothing(markdown, pieces):
    whole = drawn(read_all(markdown))
    with mock.patch.object(source, "WINDOW", 16):
        assert drawn(read_all(markdown, pieces)) == whole


@given(st.lists(st.tuples(BLOCKS | FENCE_LINES, st.sampled_from(["\n\n", "\n"])), max_size=10))
@settings(max_examples=300)
def test_sections_read_as_the_whole_text_would(parts):
    markdown = "".join(block + gap for block, gap in parts)
    whole = read_all(markdown)
    with mock.patch.multiple(sections, SECTION=1, LONGEST_CODE_IN_SECTION=12):
        in_sections = read_all(markdown)
    assert list(filter(None, drawn(in_sections))) == list(filter(None, drawn(whole)))
    codes = ([line.code.text for line in it if line.code] for it in (whole, in_sections))
    assert next(codes) == next(codes)


@given(SCRAPS, st.integers(20, 60))
def test_any_text_can_be_drawn(markdown, width):
    with mock.patch.multiple(source, WINDOW=8, LARGEST_BLOCK=16):
        for line in read_all(markdown):
            assert len(line.rows(width)) == line.height(width) > 0
            assert all(0 <= span.start <= span.end <= len(line.text) for span in line.spans)


@pytest.mark.parametrize(
    ("opening", "piece"),
    [
        ("```py\n", "w{}\n"),
        ("$$\n", "w{}\n"),
        ("", "- w{}\n"),
        ("", "> w{}\n>\n"),
        ("", "w{} "),
        ("", "w{}\n"),
        ("|a|\n|-|\n", "|w{}|\n"),
        ("|a|\n|-|\n|", "w{} "),
        ("", "    w{}\n"),
        ("# ", "w{} "),
        ("- ", "w{} "),
        ("", "> w{}\n"),
        ("1. a\n", "   - w{}\n"),
        ("- " * 12, "w{} "),
        ("> " * 24, "w{} "),
        ("- a\n    - ```\n", "      w{}\n"),
        ("> - |a|\n>   |-|\n", ">   |w{}|\n"),
    ],
)
def test_one_huge_block_is_read_in_small_parts_and_loses_nothing(opening, piece):
    [text] = sources("", lambda _: ())
    text.append(opening + "".join(map(piece.format, range(4000))))
    parts = []
    while not (read := text.read())[1]:
        parts.append(read[0])
    lines = [line for part in [*parts, read[0]] for line in part]
    words = [word for line in lines for word in line.text.split() if word != "a"]
    assert words == [f"w{n}" for n in range(4000)]
    assert max(sum(len(line.text) for line in part) for part in [*parts, read[0]]) < 10_000
    if block := lines[-1].code:
        assert block.lines == words
        assert {line.code for line in lines if line.code} == {block}


@pytest.mark.parametrize(
    "markdown",
    [
        "1. a\n" + "   - b\n\n     c\n" * 20 + "2. d",
        "> - a\n>   ```py\n" + ">    x = 1\n>\n" * 20 + ">   ```\n> - b\n\nc",
        "- ```\n" + "  x\n" * 40 + "  ```\n\n  a\n- b",
    ],
    ids=["items", "quoted code", "code on the marker's line"],
)
def test_a_block_that_is_split_keeps_its_markers_and_margins(markdown):
    whole = drawn(read_all(markdown))
    with mock.patch.multiple(source, WINDOW=16, LARGEST_BLOCK=32):
        assert drawn(read_all(markdown)) == whole


@given(st.text("a `", min_size=1, max_size=200), st.integers(1, 40))
@settings(max_examples=40)
def test_a_line_of_code_that_is_split_is_copied_whole(line, pieces):
    with mock.patch.multiple(source, WINDOW=8, LARGEST_BLOCK=16):
        lines = read_all(f"- ```\n  x{line}\n  y\n", pieces)
    assert lines[-1].code.text == f"x{line}\ny\n"


@given(st.lists(st.sampled_from(LETTERS), max_size=60).map("".join), st.integers(5, 20))
def test_wrapping_fits_and_drops_only_the_spaces_at_breaks(text, width):
    parts = [text[part.start : part.stop] for part in wrap(text, 0, len(text), width)]
    assert all(cells(part) <= width for part in parts)
    assert all(part.startswith(LETTERS) for part in parts if part)
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")
