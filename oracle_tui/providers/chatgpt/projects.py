"""Finds one of the user's ChatGPT projects by its name."""

from typing import Any, NamedTuple

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.chatgpt.api import ChatGptApi
from oracle_tui.providers.contract import Interrupted
from oracle_tui.providers.json_search import find

MOST_PAGES = 20


class Project(NamedTuple):
    id: str
    name: str
    path: str
    """Of the page whose composer starts a chat in it."""


async def listed(api: ChatGptApi) -> list[Project]:
    projects: list[Project] = []
    query: dict[str, str | int] = {"owned_only": "true", "limit": 50}
    for _ in range(MOST_PAGES):
        page = await api.get("gizmos/snorlax/sidebar", dict[str, Any], **query)
        for item in find(page, list, "items") or []:
            own = find(item, dict, "gizmo") or item
            name = find(find(own, dict, "display"), str, "name")
            if (project_id := find(own, str, "id")) and name:
                address = find(own, str, "short_url") or project_id
                projects.append(Project(project_id, name, f"/g/{address}/project"))
        if not page.get("cursor"):
            break
        query["cursor"] = str(page["cursor"])
    return projects


async def named(api: ChatGptApi, name: str) -> Project:
    """The project of this name in any letter case, or with this id."""
    try:
        projects = await listed(api)
    except Unreadable as error:
        if error.is_temporary:
            raise Interrupted(
                f"The projects cannot be listed ({error})", error.retry_after
            ) from error
        raise OracleError(
            "chat_project_unreadable",
            f"ChatGPT does not list this account's projects ({error}).",
            "Nothing was sent. Ask again without a project.",
        ) from error
    exact = [it for it in projects if name in (it.name, it.id)]
    found = exact or [it for it in projects if _plain(it.name) == _plain(name)]
    if len(found) == 1:
        return found[0]
    names = [it.id for it in found] or [it.name for it in projects]
    raise OracleError(
        "invalid_chat_project",
        f"ChatGPT has {'several projects' if found else 'no project'} named {name!r}.",
        f"Nothing was sent. Use one of: {', '.join(names)}."
        if names
        else "Nothing was sent. Create it on the site first.",
        rejectedValue=name,
        allowedValues=names,
    )


def _plain(name: str) -> list[str]:
    return name.casefold().split()
