import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.text import fenced, one_line, printable, spelled_out

ESCAPES = ["\x1b", "\x1b[", "\x1b]", "\x07", "\x9b", "\r", "\n", "31m", "52;c;", "\x1b\\"]
hostile_text = st.lists(st.sampled_from(ESCAPES) | st.text(max_size=3)).map("".join)


@given(hostile_text)
def test_no_control_character_survives(text):
    controls = {c for c in printable(text).replace("\r\n", "\n") if unicodedata.category(c) == "Cc"}
    assert controls <= {"\n", "\t"}
    assert len(one_line(text, 10)) <= 10


def test_text_to_approve_hides_nothing_and_code_cannot_leave_its_block():
    assert spelled_out("é\t\r\u200b\n") == "é\t\\r\\u200b\n"
    assert fenced("```", "md") == "````md\n```\n````"


def test_whole_sequences_go_and_ordinary_text_stays():
    assert printable("\x1b[31mred\x1b[0m \x1b]52;c;aGk=\x07[b]\u202eé\r\n") == "red [b]é\r\n"
