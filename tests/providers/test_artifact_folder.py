"""The names under which an answer's files are saved."""

from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.providers.collecting.downloads import free_name


@given(st.lists(st.text() | st.sampled_from(["a.zip", "A.zip", "a-2.zip", "../.x", "é" * 300])))
def test_any_names_become_distinct_plain_files(names):
    taken = set()
    for name in names:
        free = free_name(name, taken)
        assert "/" not in free and not free.startswith((".", "-")) and free.isprintable()
        assert len(free.encode()) <= 255 and free.casefold() not in taken
        taken.add(free.casefold())
