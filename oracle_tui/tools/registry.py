"""Which tools, commands and skills each feature brings."""

from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from oracle_tui import locations
from oracle_tui.config import Features
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.pi.messages import Json
from oracle_tui.tools.declare import Command, Context, Result, Tool

Declaration = TypeVar("Declaration", Tool, Command)

ALWAYS_ON = "window"
# The modules of this package that declare each feature's tools and commands.
MODULES = {
    ALWAYS_ON: ("window",),
    "oracle": ("oracle", "oracle_commands"),
    "ooc": ("side",),
    "advisor": ("advisor",),
    "workbench": ("workbench", "workbench_memory", "workbench_subagents", "workbench_web"),
}


def features_on(project: Path | None) -> list[str]:
    """A broken config switches nothing off; whatever then reads it reports the fault."""
    features = Features()
    with suppress(OracleError):
        features = load_config().features
        features = load_config(project).features
    return [*(name for name, is_on in structs.asdict(features).items() if is_on), ALWAYS_ON]


def require_feature(feature: str, name: str, project: Path) -> None:
    if feature not in features_on(project):
        raise OracleError(
            "feature_off",
            f"{name} is switched off: `features.{feature}` is false.",
            "Change that in oracle.json, the user's or the project's.",
        )


def declared(kind: type[Declaration], features: Iterable[str]) -> dict[str, Declaration]:
    """The tools or the commands of these features, by name."""
    names = [module for feature in features for module in MODULES.get(feature, ())]
    modules = [import_module(f"oracle_tui.tools.{name}") for name in names]
    values = [value for module in modules for value in vars(module).values()]
    return {value.name: value for value in values if isinstance(value, kind)}


def find(kind: type[Declaration], name: str, project: Path) -> Declaration:
    # One feature at a time, so that a call imports no more than it has to.
    for feature in MODULES:
        if found := declared(kind, [feature]).get(name):
            require_feature(feature, name, project)
            return found
    known = list(declared(kind, features_on(project)))
    raise OracleError(
        "unknown_tool",
        f"There is no {kind.__name__.lower()} {name!r}.",
        f"Use one of: {', '.join(known)}.",
        allowedValues=known,
    )


async def call_tool(name: str, context: Context, arguments: Json) -> Result:
    try:
        tool = find(Tool, name, context.project)
    except OracleError as error:
        return Result.failure(error)
    return await tool.call(context, arguments)


def resources(features: Iterable[str]) -> dict[str, list[str]]:
    """The skills and prompt templates for pi to discover."""
    if "workbench" not in features:
        return {}
    prompts = locations.resource_dir("prompts")
    return {"skillPaths": [str(prompts / "skills")], "promptPaths": [str(prompts / "templates")]}
