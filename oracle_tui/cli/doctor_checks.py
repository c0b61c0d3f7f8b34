"""What `doctor` looks at."""

import platform
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from oracle_tui.config_files import ignored_keys, load_config, project_config_path, user_config_path
from oracle_tui.errors import OracleError, explain
from oracle_tui.guard.safety import load_safety
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.git import OLDEST_GIT
from oracle_tui.pi.helper import pi_command
from oracle_tui.pi.installation import check_no_clash, is_installed
from oracle_tui.providers import sign_ins, site_data
from oracle_tui.providers.browser.flags import has_display
from oracle_tui.providers.contract import Check
from oracle_tui.providers.executable import require_browser
from oracle_tui.text import count, one_line
from oracle_tui.tools.oracle_checks import check_writable
from oracle_tui.version import VERSION

OLDEST_PI = (1, 1)
MOST_JOBS_NAMED = 9
PROGRAM_SECONDS = 60
MACOS_NOTIFICATIONS = (
    'if you see none, run `display notification "Hello"` once in Script Editor, and allow it'
)

Finding = tuple[Literal["ok", "warn", "fail", "skip"], str]


def local_checks(project: Path) -> list[Check]:
    probes: dict[str, Callable[[], Finding]] = {
        "oracle-tui": _own_version,
        "config": lambda: _config(project),
        "safety.json": _safety,
        "git": lambda: _recent(_version("git"), OLDEST_GIT),
        "browser": _browser,
        "display": _display,
        "jobs": _jobs,
        "pi": _pi,
        "pi bridge": lambda: _bridge(project),
    }
    if sys.platform == "darwin":
        probes["notifications"] = lambda: ("skip", MACOS_NOTIFICATIONS)
    return [_checked(name, probe) for name, probe in probes.items()]


async def site_checks(site: str) -> list[Check]:
    try:
        site_data.load(site)
        if not sign_ins.load(site, load_config()):
            return [Check("sign-in", "skip", f"none saved; run `oracle-tui auth {site} --login`")]
        return await WorkerClient().examine(site)
    except OracleError as error:
        return [Check("site", "fail", str(error))]


def _checked(name: str, probe: Callable[[], Finding]) -> Check:
    try:
        return Check(name, *probe())
    except (OracleError, OSError, subprocess.SubprocessError) as error:
        return Check(name, "fail", str(explain(error)))


def _own_version() -> Finding:
    return "ok", f"{VERSION}, Python {platform.python_version()}, {sys.platform}"


def _config(project: Path) -> Finding:
    load_config(project)
    files = [path for path in (user_config_path(), project_config_path(project)) if path.exists()]
    if ignored := [key for path in files for key in ignored_keys(path)]:
        return "warn", f"these keys have no effect here: {', '.join(ignored)}"
    return "ok", ", ".join(map(str, files)) or "the defaults"


def _safety() -> Finding:
    safety = load_safety()
    if safety.problems:
        return "fail", " ".join(safety.problems)
    return "ok", f"{count(len(safety.rules), 'rule')} beside the built-in ones"


def _browser() -> Finding:
    config = load_config()
    if config.browser.attach:
        return "ok", f"your own, at {config.browser.attach}"
    return "ok", _version(str(require_browser(config)))


def _display() -> Finding:
    if has_display():
        return "ok", "the browser can be shown"
    return "warn", "none, so the browser is headless; if a site objects, use `export` and `finish`"


def _jobs() -> Finding:
    check_writable(store := JobStore())
    if unreadable := [job_id[:8] for job_id in store.ids() if not store.load(job_id)]:
        named = ", ".join(unreadable[:MOST_JOBS_NAMED])
        return "warn", f"damaged or another program's, and left alone: {named}"
    return "ok", f"{count(len(store.ids()), 'job')} in {store.root}"


def _pi() -> Finding:
    try:
        version = _version(*pi_command())
    except OracleError as error:  # Oracle jobs work without pi.
        return "warn", str(error)
    return _recent(version, OLDEST_PI)


def _bridge(project: Path) -> Finding:
    check_no_clash(project)
    return ("ok", "installed") if is_installed() else ("warn", "run `oracle-tui install` to add it")


def _recent(version: str, oldest: tuple[int, int]) -> Finding:
    numbers = tuple(map(int, re.findall(r"\d+", version)))
    if numbers and numbers < oldest:
        return "fail", f"{version} is too old. Update it to {oldest[0]}.{oldest[1]} or later."
    return "ok", version


def _version(*command: str) -> str:
    done = subprocess.run(
        [*command, "--version"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=PROGRAM_SECONDS,
    )
    output = one_line((done.stdout or done.stderr).decode(errors="replace"), 100)
    if done.returncode:
        raise OracleError("program_failed", f"{command[0]} does not run: {output}", "Reinstall it.")
    return output
