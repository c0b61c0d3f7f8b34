"""Every test gets a home, a state folder and a jobs folder of its own."""

import os

import psutil
import pytest
from hypothesis import settings

from tests.support.repos import make_repo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

OUTSIDE_INFLUENCES = (
    *("NO_COLOR", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "EDITOR", "VISUAL"),
    *("TMUX", "TMUX_PANE", "TERM_PROGRAM", "EXA_API_KEY", "TAVILY_API_KEY"),
    *("XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"),
)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty home. Whatever the test started in it is ended afterwards."""
    home = tmp_path_factory.mktemp("home")
    for name in OUTSIDE_INFLUENCES:
        monkeypatch.delenv(name, raising=False)
    environment = {
        "HOME": home,
        "PI_CODING_AGENT_DIR": home / ".pi" / "agent",
        "PI_ORACLE_STATE_DIR": home / "state",
        "PI_ORACLE_JOBS_DIR": home / "jobs",
        "PI_OFFLINE": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
        "ORACLE_TUI_TEST": home,
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))
    yield home
    for process in started_in(home):
        try:
            process.kill()
        except psutil.NoSuchProcess:
            continue


def started_in(home):
    """The processes that this test started, detached ones too, known by the variable it set."""
    return [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get("ORACLE_TUI_TEST") == str(home)
        and process.pid != os.getpid()
    ]


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """A small committed git project, which is also the working folder."""
    files = {"README.md": "# Shop\n", "src/app.py": "def total(items):\n    return sum(items)\n"}
    project = make_repo(tmp_path / "shop", files)
    monkeypatch.chdir(project)
    return project
