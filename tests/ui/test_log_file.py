"""Reading a log by line number."""

from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.ui.reading import log_file
from oracle_tui.ui.reading.log_file import LogFile


@given(st.lists(st.text("aAé ", max_size=5), min_size=1, max_size=30), st.data())
def test_a_growing_log_reads_and_searches_like_a_list(tmp_path_factory, lines, data):
    path = tmp_path_factory.getbasetemp() / "growing.log"
    content = "".join(f"{line}\n" for line in lines).encode()
    start, step = data.draw(st.integers(0, len(lines) - 1)), data.draw(st.sampled_from([1, -1]))
    with mock.patch.object(log_file, "PAGE", 16):
        path.write_bytes(content[: data.draw(st.integers(0, len(content)))])
        earlier = LogFile(path)
        path.write_bytes(content)
        log = LogFile(path, earlier)
    assert [log.line(number) for number in range(len(log))] == lines
    order = ((start + step * n) % len(lines) for n in range(len(lines)))
    assert log.find("aÉ", start, step) == next((n for n in order if "aé" in lines[n].lower()), None)
