"""The window starts workers, so any test with an open job has a stand-in site for them."""

import sys

import pytest

from oracle_tui.files import private_dir
from oracle_tui.jobs import launcher
from tests.support.standin import chatgpt_site


@pytest.fixture
def site(home):
    with chatgpt_site() as site:
        yield site


@pytest.fixture
def held(site):
    """As after `worker stop`: open jobs stay as they are until the user acts on one."""
    private_dir(launcher.hold_path().parent)
    launcher.hold_path().touch()


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """An $EDITOR that adds a line to its file. Gives the file in which it notes its arguments."""
    calls, script = tmp_path / "editor-calls", tmp_path / "my editor.py"
    script.write_text(
        "import sys\n"
        f"print(*sys.argv[1:], file=open({str(calls)!r}, 'a'))\n"
        "print('Edited.', file=open(sys.argv[-1], 'a'))\n"
    )
    monkeypatch.setenv("EDITOR", f"{sys.executable} '{script}'")
    return calls
