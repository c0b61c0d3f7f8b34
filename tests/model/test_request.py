"""What of a pack goes into a model's window."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from oracle_tui.errors import OracleError
from oracle_tui.pack.archive import write_pack
from oracle_tui.pack.plan import plan_pack
from oracle_tui.pi.primitives import PiModel
from oracle_tui.providers.estimate import Material
from oracle_tui.providers.model.request import build_request
from tests.support.repos import make_repo, write_files

MODEL = PiModel("local/small", context_window=9000)


@pytest.fixture
def material(tmp_path):
    files = {f"other/module_{number}.py": f"# módulo {number}\n" * 60 for number in range(30)}
    files |= {
        "cart/total.py": "total = 0\n" * 200,
        "cart/tax.py": "def rebate(): ...\n" * 100,
        "docs/guide.md": "```py\nrun()\n```\n" * 100,
        "yarn.lock": "x\n",
        "logo.png": b"\x89PNG\0",
    }
    repo = make_repo(tmp_path / "shop", files)
    write_files(repo, {"cart/total.py": "total = 0\n" * 200 + "total += 1\n"})
    archive = tmp_path / "pack.tar.zst"
    manifest = write_pack(plan_pack(repo, ["."]), archive, limit=10**9)
    question = "Does it match guide.md?"
    return Material(
        project=repo, prompt=question, message=question, pack=archive, manifest=manifest
    )


def test_the_window_is_filled_by_the_ranking(material):
    request = build_request(material, MODEL, 100_000)
    shown = request.listing.shown
    assert shown[:2] == [".oracle/README.md", ".oracle/changes.diff"]
    assert {*shown[2:4]} == {"cart/total.py", "docs/guide.md"}
    assert shown[-1] == "yarn.lock" and "## docs/guide.md\n\n````md\n```py" in request.text
    assert request.warnings == ["1 file could not be sent as text: logo.png."]

    tight = build_request(material, MODEL, 3000)
    assert shown[:4] == tight.listing.shown[:4]
    assert "files did not fit the 9,000-token window" in tight.warnings[0]


@pytest.mark.parametrize(
    "change",
    [
        {"attachments": {"run.log": b'File "/app/cart/tax.py", line 1, in rebate'}},
        {"earlier_turns": [("Is rebate() right?", "No.")]},
    ],
)
def test_a_log_and_the_thread_steer_the_ranking(material, change):
    asked = replace(material, prompt="And now?", **change)
    assert "cart/tax.py" in build_request(asked, MODEL, 3000).listing.shown[:4]


def test_a_long_log_keeps_both_ends_and_says_so(material):
    log = b"started\n" + b"one more line\n" * 5000 + b"AssertionError"
    request = build_request(replace(material, attachments={"run.log": log}), MODEL, 4000)
    assert "## run.log\n\n```log\nstarted" in request.text
    assert "AssertionError\n```\n" in request.text and "characters left out]" in request.text
    assert "lost the middle" in request.warnings[-1] and not request.pictures


def test_an_attached_document_is_refused(material):
    with pytest.raises(OracleError, match="neither text nor a picture"):
        build_request(replace(material, attachments={"a.pdf": b"%PDF-1.7"}), MODEL, 4000)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    room=st.integers(1500, 20_000),
    answers=st.lists(st.integers(0, 3000), max_size=4),
    logs=st.lists(st.integers(1, 9000), max_size=2),
)
def test_the_request_fits_and_every_file_is_accounted_for(material, room, answers, logs):
    turns = [("Why?", "é" * length) for length in answers]
    attachments = {f"{number}.log": b"a1 " * length for number, length in enumerate(logs)}
    asked = replace(material, earlier_turns=turns, attachments=attachments)
    request = build_request(asked, MODEL, room)
    listing = request.listing
    assert request.tokens <= room
    assert len({*listing.shown, *listing.too_large, *listing.not_text}) == 35 + 2
    is_whole = request.text.count("# Earlier question") == len(answers)
    assert is_whole != any("thread's oldest" in warning for warning in request.warnings)


def test_a_long_rule_in_the_question_is_read_in_one_pass(material):
    question = "-" * 500_000 + "\n" * 50_000 + " See docs/guide.md."
    asked = replace(material, prompt=question, message=question)
    assert "docs/guide.md" in build_request(asked, MODEL, 600_000).listing.shown[:4]


def test_a_question_that_leaves_no_room_is_not_sent_without_its_files(material):
    with pytest.raises(OracleError, match="larger window"):
        build_request(replace(material, message="Why? " * 2000), MODEL, 3000)
