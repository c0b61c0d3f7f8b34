"""The account's ChatGPT projects: their addresses, and the list that the sidebar reads."""

import re
from hashlib import sha256
from typing import Any

from msgspec import Struct

from oracle_tui.standin.switches import Switches

PAGE_LENGTH = 2  # Whatever limit is asked for, so that a reader has to follow the cursor.


class AccountProject(Struct):
    id: str
    name: str
    address: str


def projects(switches: Switches) -> list[AccountProject]:
    return [_project(name) for name in switches.projects]


def project_at(address: str, switches: Switches) -> AccountProject | None:
    """The project that an id or address names. What follows the id does not count."""
    return next((it for it in projects(switches) if address.startswith(it.id)), None)


def sidebar(switches: Switches, cursor: int) -> dict[str, Any]:
    """Both ways of nesting a project occur, so they take turns."""
    end = cursor + PAGE_LENGTH
    gizmos = [
        {"id": it.id, "short_url": it.address, "display": {"name": it.name}, "instructions": ""}
        for it in projects(switches)[cursor:end]
    ]
    items = [{"gizmo": it if n % 2 else {"gizmo": it, "files": []}} for n, it in enumerate(gizmos)]
    return {"items": items, "cursor": str(end) if end < len(switches.projects) else None}


def _project(name: str) -> AccountProject:
    project_id = f"g-p-{sha256(name.encode()).hexdigest()[:32]}"
    return AccountProject(
        project_id, name, "-".join([project_id, *re.findall("[a-z0-9]+", name.lower())])
    )
