"""The workbench's tools, called as any front end calls them."""

from oracle_tui.tools import registry
from oracle_tui.tools.declare import Context, Tool

PLAN = {
    "title": "Fix the login race",
    "objective": "Refresh a token only once when two requests expire together.",
    "workflow": "complex",
    "stages": [
        {"intent": "debug", "summary": "Reproduce the double refresh"},
        {"intent": "implement", "summary": "Take the lock before the read"},
    ],
    "successCriteria": ["A test shows one refresh", "The suite passes"],
}


async def call(project, name, /, *, confirm=None, fails=None, **arguments):
    """The tool's result. `fails` is the error code to expect."""
    context = Context(project, confirm=confirm) if confirm else Context(project)
    result = await registry.find(Tool, name, project).call(context, arguments)
    assert result.details.get("error", {}).get("code") == fails, result.text
    return result


def files_in(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }
