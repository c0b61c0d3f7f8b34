"""The parsers behind the files that people edit."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from oracle_tui.line_endings import in_style_of
from oracle_tui.text import normalized
from oracle_tui.workbench import frontmatter
from oracle_tui.workbench.outline import Outline, as_section_body
from oracle_tui.workbench.text import single_line

FRAGMENTS = [*"\n\n\n \t#>-*:'\"\\|a字", "## D-1", "```", "<!--", "-->", "---", "Status: x", " # "]
tricky_text = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)


@given(
    st.lists(st.tuples(st.text("ab ", min_size=1), st.sampled_from(["\n", "\r\n", "\r"]))),
    st.booleans(),
)
def test_untouched_text_keeps_every_byte(lines, has_bom):
    saved = "\ufeff" * has_bom + "".join(map("".join, lines))
    assert in_style_of(saved, normalized(saved)) == saved
    assert in_style_of(saved, normalized(saved) + "new\n").startswith(saved)


@given(tricky_text | st.text())
def test_any_value_is_written_as_valid_yaml_and_read_back(value):
    value = single_line(value)
    before = "---\n# mine\nNext: old  # keep\nstatus: active\n---\nnext: body\n"
    after = frontmatter.with_values(before, next=value)
    assert frontmatter.value(after, "next") == value
    assert after.startswith("---\n# mine\nNext: ")
    assert after.endswith("  # keep\nstatus: active\n---\nnext: body\n")
    assert YAML(typ="base").load(after.split("\n---\n")[0])["status"] == "active"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("fix: the parser", "fix: the parser"),
        ("close issue #12", "close issue #12"),
        ("'it''s # fine' # remark", "it's # fine"),
        (">-\n  folded\n  text", "folded text"),
        ('"Half" quoted', '"Half" quoted'),
        ("no", "no"),
    ],
)
def test_values_are_read_as_their_writer_meant(written, meant):
    text = f"\n---\nnext: {written}\nstatus: done\n---\n"
    assert frontmatter.value(text, "next") == meant
    assert frontmatter.with_values(text, next="x").endswith("\nstatus: done\n---\n")


@given(tricky_text)
def test_a_section_body_cannot_change_the_outline(text):
    outline = Outline(f"## One\n\n{as_section_body(text)}\n\n## Two\n\n```\nx\n```\n<!-- y -->\n")
    assert [section.title for section in outline.sections] == ["One", "Two"]
    assert outline.text(outline.sections[0].body).split() == text.split()


def test_checklists_are_read_in_every_usual_spelling():
    outline = Outline(
        "SUCCESS CRITERIA:\n---\n* [X] one\n  - proof, not a criterion\n  - [ ] nested\n"
        "2) [link](x) two\n<!--\n- [ ] parked\n-->\n```\n## code\n- [ ] code\n```\n"
        "### Later\n+ [] three\n## Other\n- [ ] elsewhere\n"
    )
    items = outline.items(outline.section("Success criteria"))
    assert [(item.text, item.done) for item in items] == [
        ("one", True),
        ("nested", False),
        ("[link](x) two", False),
        ("three", False),
    ]
    assert "\n2) [x] [link](x) two\n" in outline.with_tick(items[2], done=True)


@pytest.mark.parametrize("heading", ["## 2. STAGES (1 of 2)", "## Current plan", "### **Plan:**"])
def test_a_section_is_found_by_the_words_in_its_heading(heading):
    outline = Outline(f"# Plan the stages\n- other\n## Planets\n- other\n{heading}\n- [~] begun\n")
    items = outline.items(outline.section("Stages", "Plan"))
    assert [(item.text, item.done) for item in items] == [("begun", False)]
