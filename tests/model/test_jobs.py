"""Provider `model` from the command line, through the worker and real pi."""

import json
import os
import re
import threading
from base64 import b64encode
from pathlib import Path

import psutil
import pytest

from oracle_tui import locations
from oracle_tui.jobs.folder import Progress
from oracle_tui.jobs.store import JobStore
from tests.support.cli import cli, cli_json
from tests.support.pi import pi_installed
from tests.support.repos import write_files
from tests.support.waiting import wait_for

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
KEY = "ghp_" + "Zq3Lx8Vb1Nc7Rt5Yw9Kd2Hs6Mf4Gj0PaEuIo"


@pytest.fixture
def model(repo):
    with pi_installed(bridge=False) as model:
        yield model


def ask(question, *options, status=0):
    return cli_json("ask", question, "--wait", *options, status=status)


def test_an_answer_with_its_cost_and_a_follow_up(repo, model):
    write_files(repo, {"src/app.py": f"TOKEN = '{KEY}'\n", ".env": "ADMIN=swordfish\n"})
    model.script([{"text": "Use `fsum`.", "usage": {"input": 1000, "output": 100}}])

    job = ask("Is the total right?", "--model", "anth/big")

    assert Path(job["responsePath"]).read_text() == "Use `fsum`."
    reported = {"requested": "anth/big", "observed": "anth/big", "verified": True}
    assert job["model"].items() >= reported.items()
    assert job["costUsd"] == pytest.approx(0.0045) and not job["warnings"]
    sent = model.requests[0]["raw"]
    assert sent.index("## src/app.py") < sent.index("## README.md") < sent.index("total right?")
    assert KEY not in sent and "swordfish" not in sent and "tools" not in model.requests[0]["body"]

    write_files(repo, {"src/tax.py": "RATE = 2\n"})
    assert ask("And now?", "--follow-up", job["id"])["status"] == "complete"
    parts = ("RATE = 2", "Is the total right?", "Use `fsum`.", "And now?")
    positions = [model.requests[1]["raw"].index(part) for part in parts]
    assert positions == sorted(positions)


def test_a_call_cut_short_fails_and_is_sent_again_only_on_retry(model):
    model.script([{"text": "Half an", "cut": True}])
    job = ask("Why?", "--model", "chat/big", status=1)
    folder = Path(job["workerLogPath"]).parents[1]
    assert job["status"] == "failed" and "retry" in job["error"]
    assert (folder / "logs/partial-answer.md").read_text() == "Half an"
    assert not (folder / "response.md").exists() and len(model.requests) == 1

    never = threading.Event()
    model.script([{"gate": never, "times": 1}, {"text": "A whole answer."}])
    cli("retry", job["id"])
    wait_for(lambda: len(model.requests) == 2)
    psutil.Process(cli_json("worker", "status")["pid"]).kill()
    assert "worker stopped" in cli_json("wait", job["id"], status=1)["error"]
    never.set()
    assert len(model.requests) == 2

    cli("retry", job["id"])
    cli("wait", job["id"])
    assert cli("read", job["id"]).stdout.strip() == "A whole answer."


def test_a_busy_provider_is_asked_again_and_a_long_prompt_is_shortened(repo, model):
    write_files(repo, {f"src/module_{number}.py": "x = 1\n" * 500 for number in range(20)})
    too_long = {"status": 400, "text": "prompt is too long: 9 tokens > 8 maximum", "times": 1}
    model.script([{"status": 429, "text": "rate limit", "times": 1}, too_long, {"text": "Fine."}])

    job = ask("Why?", "--model", "chat/big")

    busy, refused, answered = (len(request["raw"]) for request in model.requests)
    assert busy == refused > answered
    assert job["status"] == "complete" and "did not fit" in job["warnings"][0]


def test_a_dry_run_tells_what_fits_and_what_it_costs(repo, model):
    write_files(repo, {"src/huge.py": "1 2 3\n" * 170_000})
    options = "--model", "anth/big", "--dry-run"
    [estimate] = cli_json("ask", "Why?", *options)["estimates"]
    assert "src/app.py" in estimate["fitting"] and "src/huge.py" in estimate["tooLarge"]
    assert estimate["costUsd"] == pytest.approx(estimate["tokens"] * 3 / 1e6)
    assert "Does not fit\n  src/huge.py" in cli("ask", "Why?", *options).stdout
    refused = cli_json("ask", "Why?", "--model", "anth/bgi", "--dry-run", status=1)
    assert refused["error"]["code"] == "model_not_found" and not model.requests


def test_the_tool_refuses_a_mistyped_model_and_tells_the_price_of_a_real_one(model):
    def submit(name, status):
        params = json.dumps({"prompt": "Why?", "files": ["."], "model": name})
        return cli_json("tool", "oracle_submit", params, status=status)["content"][0]["text"]

    assert "does not name one of pi's models" in submit("anth/bgi", 1)
    assert cli_json("status") == []
    assert re.search(r"anth/big gets 2 of 2 files, .*about \$0\.00", submit("anth/big", 0))


def test_a_mistyped_model_is_never_called(model):
    job = ask("Why?", "--model", "chat/bgi", status=1)
    assert "chat/big" in job["error"] and model.requests == []


def test_each_job_keeps_the_api_key_of_the_shell_that_asked(model):
    models = locations.agent_dir() / "models.json"
    document = json.loads(models.read_text())
    document["providers"]["chat"]["headers"] = {"x-shop-key": "$SHOP_KEY"}
    models.write_text(json.dumps(document))
    model.script([{"gate": (gate := threading.Event()), "text": "Fine."}])

    def from_shell(key, *arguments):
        return cli_json(*arguments, env={**os.environ, "SHOP_KEY": key})

    first = from_shell("first", "ask", "Why?", "--model", "chat/big")
    second = from_shell("second", "ask", "And?", "--follow-up", first["id"])
    wait_for(lambda: model.requests)
    from_shell("third", "cancel", from_shell("third", "ask", "Not signed in")["id"])
    gate.set()
    cli("wait", second["id"])
    keys = [request["headers"]["x-shop-key"] for request in model.requests]
    assert keys == ["first", "second"]


def test_a_picture_goes_without_a_pack_at_the_chosen_level_of_thinking(model, tmp_path):
    (picture := tmp_path / "Shot.PNG").write_bytes(PNG)
    model.script([{"text": "A dot."}])
    options = "--model", "chat/big", "--no-files", "--attach", picture
    assert ask("What is this?", *options, "--thinking", "low")["status"] == "complete"
    [request] = model.requests
    assert f"data:image/png;base64,{b64encode(PNG).decode()}" in request["raw"]
    assert request["body"]["reasoning_effort"] == "low" and "src/app.py" not in request["raw"]

    models = locations.agent_dir() / "models.json"
    models.write_text(re.sub(r',\s*"image"', "", models.read_text()))
    assert ask("And this?", *options, status=1)["errorCode"] == "model_cannot_see"
    assert len(model.requests) == 1


def test_the_text_so_far_shows_while_a_model_writes(model):
    model.script([{"text": "It races.", "end_gate": (gate := threading.Event())}])
    job = cli_json("ask", "Why?", "--model", "chat/big")
    wait_for(
        lambda: JobStore().folder(job["id"]).read_progress() == Progress("Writing", "It races.")
    )
    assert cli_json("status", job["id"])["partial"] == "It races."
    gate.set()
    assert cli_json("wait", job["id"])["partial"] is None
