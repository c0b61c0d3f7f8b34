"""What of a pack goes into a model's window."""

from types import SimpleNamespace

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.pack.archive import write_pack
from oracle_tui.pack.plan import plan_pack
from oracle_tui.pi.primitives import PiModel
from oracle_tui.providers.model.request import build_request
from tests.support.repos import make_repo, write_files

MODEL = PiModel("local/small", context_window=9000)


@pytest.fixture
def handle(tmp_path):
    files = {f"other/module_{number}.py": f"# módulo {number}\n" * 60 for number in range(30)}
    files |= {
        "cart/total.py": "total = 0\n" * 200,
        "cart/tax.py": "tax = 0\n" * 200,
        "docs/guide.md": "```py\nrun()\n```\n" * 100,
        "yarn.lock": "x\n",
        "logo.png": b"\x89PNG\0",
    }
    repo = make_repo(tmp_path / "shop", files)
    write_files(repo, {"cart/total.py": "total = 0\n" * 200 + "total += 1\n"})
    archive = tmp_path / "pack.tar.zst"
    manifest = write_pack(plan_pack(repo, ["."]), archive, limit=10**9)
    (tmp_path / "pack.json").write_bytes(msgspec.json.encode(manifest))
    question = "Does it match guide.md?"
    return SimpleNamespace(
        folder=tmp_path, pack=archive, uploads=[archive], message=question, earlier_turns=list
    )


def test_changed_files_come_first_then_named_ones_then_their_neighbours(handle):
    request = build_request(handle, MODEL, 100_000)
    shown = request.listing.shown
    assert shown[:5] == [
        *(".oracle/README.md", ".oracle/changes.diff"),
        *("cart/total.py", "docs/guide.md", "cart/tax.py"),
    ]
    assert shown[-1] == "yarn.lock" and "## docs/guide.md\n````\n```py" in request.text
    assert request.warnings == ("1 file could not be sent as text: logo.png.",)

    tight = build_request(handle, MODEL, 8000)
    assert set(shown[:5]) <= set(tight.listing.shown)
    assert "30 files did not fit the 9,000-token window" in tight.warnings[0]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(room=st.integers(1000, 60_000), answers=st.lists(st.integers(0, 9000), max_size=4))
def test_the_request_fits_and_every_file_is_accounted_for(handle, room, answers):
    handle.earlier_turns = lambda: [("Why?", "é" * length) for length in answers]
    request = build_request(handle, MODEL, room)
    listing = request.listing
    assert len((prompt_text("model/system") + request.text).encode()) <= room
    assert len({*listing.shown, *listing.too_large, *listing.not_text}) == 35 + 2
    is_whole = request.text.count("# Earlier question") == len(answers)
    assert is_whole != any("thread's oldest" in warning for warning in request.warnings)


def test_a_long_rule_in_the_question_is_read_in_one_pass(handle):
    handle.message = "-" * 500_000 + " See docs/guide.md."
    assert build_request(handle, MODEL, 600_000).listing.shown[3] == "docs/guide.md"


def test_a_question_that_leaves_no_room_is_not_sent_without_its_files(handle):
    handle.message = "Why? " * 2000
    with pytest.raises(OracleError, match="larger window"):
        build_request(handle, MODEL, 8000)
