"""Check config, browser, pi and each signed-in site. Nothing is sent, and the report holds no
account, cookie or conversation, so it is safe to paste into a bug report."""

import asyncio
import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from oracle_tui.cli.doctor_checks import local_checks, site_checks
from oracle_tui.cli.output import show, tell
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.project import find_project
from oracle_tui.providers import sign_ins
from oracle_tui.providers.catalog import SITES
from oracle_tui.providers.contract import Check
from oracle_tui.version import VERSION


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--capture",
        metavar="FILE",
        type=Path,
        help="also save each site's page structure and record shape, without your words or ids",
    )


def run(args: Namespace) -> int:
    if args.capture:
        _capture(args.capture.expanduser())
    areas = {"local": local_checks(find_project())}
    for site in SITES:
        tell(f"Checking {site} ...")
        areas[site] = asyncio.run(site_checks(site))
    rows = [_row(area, check) for area, checks in areas.items() for check in checks]
    is_healthy = all(row["status"] != "fail" for row in rows)
    width = max(len(row["name"]) for row in rows)
    lines = [
        f"{row['status']:<5} {row['area']:<8} {row['name']:<{width}}  {row['detail']}".rstrip()
        for row in rows
    ]
    show(args, {"ok": is_healthy, "checks": rows}, "\n".join(lines))
    return 0 if is_healthy else 1


def _capture(path: Path) -> None:
    if path.is_dir() or not path.parent.is_dir():
        message = f"{path} cannot be written: it must name a file in a folder that exists."
        raise OracleError("invalid_capture_path", message, "Try `--capture capture.json`.")
    if not (signed_in := [it for it in SITES if sign_ins.load(it, load_config())]):
        message = "There is no page to capture, since no site is signed in."
        raise OracleError("not_signed_in", message, "Run `oracle-tui auth --login` first.")
    sites = {site: asyncio.run(WorkerClient().capture(site)) for site in signed_in}
    path.write_text(json.dumps({"version": VERSION, "sites": sites}, indent=1), encoding="utf-8")
    tell(f"Saved the capture in {path}. Your words are masked in it; look before you share it.")


def _row(area: str, check: Check) -> dict[str, str]:
    detail = check.detail.replace(f"{Path.home()}/", "~/")
    return {"area": area, "name": check.name, "status": check.status, "detail": detail}
