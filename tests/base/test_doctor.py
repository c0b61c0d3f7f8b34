"""`doctor`'s checks of this machine."""

import os

from tests.support.cli import cli_json, configure
from tests.support.repos import write_files


def test_old_programs_and_idle_settings_are_named(home, repo, monkeypatch):
    versions = {"git": "git version 2.30.1 (Apple Git-130)", "pi": "1.0.4", "chrome": "Chrome 150"}
    for name, version in versions.items():
        write_files(home, {f"bin/{name}": f"#!/bin/sh\necho '{version}'\n"})
        (home / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{home / 'bin'}:{os.environ['PATH']}")
    configure(browser={"executablePath": str(home / "bin/chrome")}, auth={"pollMs": 1000})

    rows = {row["name"]: row for row in cli_json("doctor", status=1)["checks"]}

    assert [name for name, row in rows.items() if row["status"] == "fail"] == ["git", "pi"]
    assert "2.31 or later" in rows["git"]["detail"]
    assert "auth.pollMs" in rows["config"]["detail"]
    assert rows["browser"]["detail"] == "Chrome 150"
    assert str(home) not in str(rows)
