"""Check config, browser, pi and each signed-in site. Nothing is sent, and the report holds no
account, cookie or conversation, so it is safe to paste into a bug report."""

import asyncio
from argparse import ArgumentParser, Namespace
from pathlib import Path

from oracle_tui.cli.doctor_checks import local_checks, site_checks
from oracle_tui.cli.output import show, tell
from oracle_tui.project import find_project
from oracle_tui.providers.catalog import SITES
from oracle_tui.providers.contract import Check


def configure(parser: ArgumentParser) -> None:
    """It has no arguments of its own."""


def run(args: Namespace) -> int:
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


def _row(area: str, check: Check) -> dict[str, str]:
    detail = check.detail.replace(f"{Path.home()}/", "~/")
    return {"area": area, "name": check.name, "status": check.status, "detail": detail}
