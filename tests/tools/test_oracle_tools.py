"""The oracle tools outside pi: pi-oracle's codes and shapes, and the `tool` verb."""

import json

import pytest

from oracle_tui.config_files import load_config, user_config_path
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers import sign_ins
from oracle_tui.providers.contract import Account
from oracle_tui.tools import registry
from oracle_tui.tools.declare import Context, Tool
from tests.support.cli import cli_json, configure
from tests.support.repos import make_repo, write_files
from tests.support.standin import chatgpt_site
from tests.support.stored_jobs import answered_job


@pytest.fixture(autouse=True)
def no_real_site():
    with chatgpt_site():
        yield


async def call(project, name, **arguments):
    return await registry.call_tool(name, Context(project), arguments)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"files": []}, "archive_input_required"),
        ({"files": None}, "archive_input_required"),
        ({"files": [" "]}, "archive_input_blank"),
        ({"files": ["./"]}, "archive_input_whole_repo_sentinel_invalid"),
        ({"files": [" . "]}, "archive_input_whole_repo_sentinel_invalid"),
        ({"files": ["nope.py"]}, "archive_input_missing"),
        ({"files": [".."]}, "archive_input_outside_project"),
        ({"preset": "turbo"}, "invalid_preset"),
        ({"followUpJobId": "f00d"}, "follow_up_job_not_found"),
        ({"chatGptConversationId": "short"}, "invalid_chatgpt_conversation_id"),
        ({"followUpJobId": "a", "chatGptConversationId": "b"}, "oracle_thread_target_conflict"),
        ({"provider": " X.AI ", "preset": "instant"}, "oracle_submit_failed"),
        ({"prompt": " "}, "oracle_submit_failed"),
        ({"colour": "red"}, "invalid_arguments"),
        ({"files": "src"}, "invalid_arguments"),
    ],
)
async def test_a_bad_submit_gets_its_code_and_queues_nothing(repo, arguments, code):
    result = await call(repo, "oracle_submit", **{"prompt": "Why?", "files": ["."], **arguments})
    assert result.is_error and result.details["error"]["code"] == code
    assert "\nSuggested next step: " in result.text and JobStore().jobs() == []


async def test_preflight_names_the_first_obstacle(repo, home, monkeypatch):
    async def obstacle():
        result = await call(repo, "oracle_preflight", provider="OpenAI", followUpJobId="")
        assert not result.is_error and result.details["ready"] == ("error" not in result.details)
        return result.details.get("error", {}).get("code")

    at_home = await call(home, "oracle_preflight")
    assert at_home.details["error"]["reason"] == "project_too_broad"
    assert await obstacle() == "auth_seed_profile_missing"
    expired = sign_ins.SignIn(account=Account("a@example.com"), works=False, cookies=[])
    sign_ins.save("chatgpt", load_config(), expired)
    assert await obstacle() == "auth_seed_profile_unauthenticated"
    sign_ins.update("chatgpt", load_config(), works=True)
    assert await obstacle() is None
    monkeypatch.setenv("PI_ORACLE_JOBS_DIR", str(repo / "README.md" / "jobs"))
    assert await obstacle() == "jobs_dir_unwritable"
    configure(browser={"executablePath": "/no/such/browser"})
    assert await obstacle() == "browser_executable_missing"
    user_config_path().write_text("{")
    assert await obstacle() == "oracle_config_invalid"


async def test_a_follow_up_needs_no_files_and_secrets_are_reported(repo):
    write_files(repo, {"src/.env": "MODE=test\n"})
    parent = answered_job(repo, paths=["src"])
    result = await call(repo, "oracle_submit", prompt="And?", followUpJobId=parent.short_id)
    job = JobStore().get(result.details["job"]["id"])
    assert (job.follow_up_to_job_id, job.paths) == (parent.id, ["src"])
    assert "src/.env (left out)" in result.text and "woken" not in result.text
    assert result.text.startswith(f"Oracle job dispatched: {job.id}\n")

    behind = await call(repo, "oracle_submit", prompt="And then?", followUpJobId=job.id)
    assert behind.text.startswith("Oracle job queued: ")


async def test_another_projects_job_and_a_switched_off_tool_are_refused(repo, tmp_path):
    theirs = answered_job(make_repo(tmp_path / "other", {"a.txt": "a"}))
    for name in ("oracle_read", "oracle_cancel"):
        assert (await call(repo, name, jobId=theirs.id)).details["error"]["code"] == "job_not_found"
    configure(features={"oracle": False})
    result = await call(repo, "oracle_submit", prompt="Why?", files=["."])
    assert result.details["error"]["code"] == "feature_off"


def test_every_schema_keeps_to_what_all_providers_take():
    def check(schema):
        plain = {"type", "description", "enum", "items", "properties", "required"}
        assert schema.keys() <= plain | {"additionalProperties"}
        assert schema["type"] in ("object", "array", "string", "integer", "number", "boolean")
        assert schema["type"] == "string" or "enum" not in schema
        assert set(schema.get("required", ())) <= schema.get("properties", {}).keys()
        for inner in [*schema.get("properties", {}).values(), schema.get("items")]:
            if inner:
                check(inner)

    tools = registry.declared(Tool, registry.MODULES)
    assert len(tools) == 20
    for tool in tools.values():
        check(tool.spec["parameters"])


def test_the_tool_verb_prints_what_the_agent_gets(repo):
    job = answered_job(repo, "Use a lock.")
    result = cli_json("tool", "oracle_read", "-", stdin=json.dumps({"jobId": job.short_id}))
    assert result.keys() == {"content", "details", "isError"} and not result["isError"]
    assert result["details"]["job"]["responsePreview"].strip() == "Use a lock."
    assert "oo_status" in cli_json("tool", "nope", status=1)["details"]["error"]["allowedValues"]
    assert cli_json("tool", "oracle_read", "[1]", status=2)["error"]["code"] == "usage"
