"""What goes to the model, how its reply is read, and what is kept on disk."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.advisor import Edit, Model, Oracle, Run, Step, consult_oracle
from oracle_tui.advisor.digest import digest, read_verdict
from oracle_tui.advisor.trail import append_event, read_events, trail_path
from tests.support.advisor import Script
from tests.support.cli import cli, cli_json
from tests.support.virtual_time import in_virtual_time

KEY = "ghp_" + "Zq3Lx8Vb1Nc7Rt5Yw9Kd2Hs6Mf4Gj0PaEuIo"


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("OK", ("OK", "")),
        ("\n ok.\r\nAll fine, no need to STOP", ("OK", "")),
        ("ADVICE\r\n\r\nRun the tests.\nThen commit.", ("ADVICE", "Run the tests.\nThen commit.")),
        ("**STOP**: wrong file", ("STOP", "wrong file")),
        ("**Stop:** wrong file", ("STOP", "wrong file")),
        ("## Verdict: STOP — wrong file", ("STOP", "wrong file")),
        ("STOP - wrong file", ("STOP", "wrong file")),
        ("ADVICE", None),
        ("STOP is not needed.", None),
        ("Stop-words are the cause.", None),
        ("stop.py is fine", None),
        ("Stopping would be wrong", None),
        ("I would not say\nSTOP", None),
        ("", None),
    ],
)
def test_verdicts(reply, verdict):
    assert read_verdict(reply) == verdict


@given(st.sampled_from(["OK", "ADVICE", "STOP"]), st.text())
def test_only_the_first_line_decides(word, rest):
    assert read_verdict(f"{word}\nBecause {rest}").word == word


@given(
    st.integers(2000, 24_000),
    st.integers(0, 30_000),
    st.lists(st.tuples(st.integers(1, 3000), st.integers(0, 9000)), max_size=25),
)
def test_the_digest_fits_its_size_and_ends_with_the_newest_step(size, state, steps):
    run = Run("goal " * state)
    run.trace.extend(Step("do " * action, "</trace>" * output) for action, output in steps)
    run.trace.append(Step("the newest step", "its result"))
    text = digest(run, size)
    assert len(text) <= size
    assert text.endswith("> the newest step\nits result\n</trace>") and text.count("</trace>") == 1


@in_virtual_time
async def test_no_part_of_a_key_reaches_the_model_or_the_trail():
    script, run = Script("Rotate it."), Run(f"Deploy with {KEY}")
    for padding in range(630, 670, 8):
        run.record(f"echo {KEY}", f"{'.' * padding} {KEY} {'.' * 100_000}")

    await consult_oracle(script.oracle(), run, f"Is {KEY} valid?")

    assert "Deploy with" in script.prompts[0].text
    assert KEY[:8] not in f"{script.prompts}{run.events}"


@pytest.mark.parametrize(
    "step",
    [
        Step("read config/.env", "ADMIN=swordfish"),
        Step("bash cd app\ncat '.env.local' | head", "ADMIN=swordfish"),
        Step("bash echo ADMIN=swordfish >>.env", ""),
        Step("write .env\nADMIN=swordfish", None, edit=Edit(".env", None, "ADMIN=swordfish")),
        Step("bash grep -rn ADMIN .", "./app.py:1:ADMIN\n./.env:3:ADMIN=swordfish"),
        Step("bash grep -rA1 USER .", "./.env:USER=kim\n./.env-ADMIN=swordfish"),
        Step("grep pattern: USER", ".env-2- ADMIN=swordfish\n.env:3: USER=kim"),
        Step("bash git diff", "diff --git a/.env b/.env\n@@ -0,0 +1 @@\n+ADMIN=swordfish\n"),
    ],
)
def test_what_a_file_of_secrets_holds_is_withheld(step):
    assert "swordfish" not in step.describe(500) and ".env" in step.describe(500)


def test_a_command_that_only_loads_secrets_keeps_its_output():
    assert "2 failed" in Step("bash source .env && pytest", "2 failed").describe(500)


@in_virtual_time
async def test_a_small_model_gets_a_small_prompt():
    script, run = Script("Fine."), Run("goal " * 10_000)
    for number in range(1000):
        run.record(f"step {number}", "output " * 1000)
    await consult_oracle(Oracle(Model("tiny", script, context_tokens=4096)), run, "why " * 10_000)
    assert len(script.prompts[0].text) < 2 * 4096


def test_the_trail_survives_a_torn_line_and_is_printed_oldest_first(repo, tmp_path):
    assert cli_json("advice") == []
    first, second = trail_path(repo, "one"), trail_path(repo, "../two")
    runs = [
        Run(on_event=lambda event, path=path: append_event(path, event)) for path in (first, second)
    ]
    runs[0].emit("oracle_consultation", call="a", text="Why?", evidence="> pytest")
    with first.open("ab") as file:
        file.write(b'{"v":1,"at":"2027-01-\xe2')
    runs[1].emit("mode_changed", text="watchdog")
    runs[0].emit("oracle_response", call="a", text="Because\x1b[2J\u2028so", cost_usd=0.5)

    assert list(read_events(first)) == runs[0].events
    assert second.parent == first.parent and first.stat().st_mode & 0o077 == 0
    printed = cli_json("advice", cwd=repo / "src")
    assert [event["event"] for event in printed] == [
        *("oracle_consultation", "mode_changed", "oracle_response")
    ]
    text = cli("advice", "--full").stdout
    assert "> pytest" in text and "\x1b" not in text and text.endswith("1 call, $0.50\n")
    assert "No advice yet" in cli("advice", cwd=tmp_path).stdout
