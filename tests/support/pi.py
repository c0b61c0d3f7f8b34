"""Real pi, offline, with the bridge installed and a scripted model behind it."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from unittest import mock

from oracle_tui import locations
from oracle_tui.host.extension import write_extension
from oracle_tui.pi.hosts import live_hosts
from oracle_tui.pi.installation import shared_manifest_path
from oracle_tui.pi.messages import text_of
from tests.support.scripted_model import ScriptedModel
from tests.support.waiting import wait_for

PI = Path(__file__).resolve().parents[2] / ".tools" / "bin" / "pi"


@contextmanager
def pi_installed(rules=(), *, bridge=True):
    """Put pi on the PATH and set it up in the current home. Gives the scripted model."""
    assert PI.exists(), "Run scripts/install-pi first."
    path = f"{PI.parent}{os.pathsep}{os.environ['PATH']}"
    with ScriptedModel(list(rules)) as model, mock.patch.dict(os.environ, PATH=path):
        model.write_agent_dir(locations.agent_dir())
        if bridge:
            write_extension(shared_manifest_path())
        yield model


def change_settings(**changes):
    """Change pi's own settings."""
    path = locations.agent_dir() / "settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def calls(name, when="", /, **arguments):
    """A rule by which the model calls one tool, once."""
    return {"when": when, "times": 1, "tools": [{"name": name, "args": arguments}]}


def entries_of(session_file):
    """A session file's entries; none before pi has created it."""
    path = Path(session_file)
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in lines]


def added_bytes(ours, plain):
    """How much one request exceeds another: by the five oracle tools, and in all."""
    five = [f"oracle_{name}" for name in ("preflight", "auth", "submit", "read", "cancel")]
    tools = [tool for tool in ours["body"]["tools"] if tool["function"]["name"] in five]
    oracle = json.dumps(tools, separators=(",", ":"), ensure_ascii=False)
    return len(oracle.encode()), len(ours["raw"].encode()) - len(plain["raw"].encode())


class RpcPi:
    """`pi --mode rpc`, as a context manager. All that it prints collects in `events`."""

    def __init__(self, cwd, *arguments):
        self.process = subprocess.Popen(
            [PI, "--mode", "rpc", *map(str, arguments)],
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.events = []
        self._ids = count()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.stdin.close()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()

    def send(self, type, **fields):
        """Send one of pi's RPC commands without waiting. Gives its id."""
        message = {"id": f"test-{next(self._ids)}", "type": type, **fields}
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()
        return message["id"]

    def request(self, type, **fields):
        response = self.wait_event("response", id=self.send(type, **fields))
        assert response["success"], response
        return response.get("data")

    def prompt(self, text):
        """Prompt the agent and wait until it is idle again. Gives that run's events."""
        start = len(self.events)
        self.request("prompt", message=text)
        self.wait_event("agent_settled", since=start)
        return self.events[start:]

    def command(self, text):
        """Run a slash command to its end. Gives what it told the person."""
        start = len(self.events)
        self.request("prompt", message=text)
        return "\n".join(self.notices(since=start))

    def call_tool(self, model, name, **arguments):
        """Have the model call one tool, in place of its script. Gives the result and its text."""
        model.script([calls(name, **arguments)])
        start = len(self.events)
        self.prompt(f"Call {name}.")
        end = self.wait_event("tool_execution_end", since=start, toolName=name)
        return {**end["result"], "isError": end["isError"], "text": text_of(end["result"])}

    def answer_dialog(self, confirmed, since=0):
        """Wait for a confirmation dialog and answer it. Gives the dialog."""
        dialog = self.wait_event("extension_ui_request", since=since, method="confirm")
        self.send("extension_ui_response", id=dialog["id"], confirmed=confirmed)
        return dialog

    def find(self, type, since=0, **fields):
        wanted = {"type": type, **fields}.items()
        return [event for event in self.events[since:] if wanted <= event.items()]

    def wait_event(self, type, since=0, **fields):
        def found():
            is_running = self._reader.is_alive()
            events = self.find(type, since, **fields)
            assert events or is_running, f"pi exited with {self.process.wait()}"
            return events

        return wait_for(found)[0]

    def notices(self, since=0):
        return [e["message"] for e in self.find("extension_ui_request", since, method="notify")]

    def footer(self, key="oracle"):
        updates = self.find("extension_ui_request", method="setStatus", statusKey=key)
        return updates[-1].get("statusText") if updates else None

    @property
    def session_file(self):
        return Path(self.request("get_state")["sessionFile"])

    @property
    def host(self):
        """This pi's `LiveHost`, once it is up."""
        return wait_for(lambda: [h for h in live_hosts() if h.pid == self.process.pid])[0]

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.events.append(json.loads(line))
