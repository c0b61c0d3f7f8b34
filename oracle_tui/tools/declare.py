"""An agent tool or a slash command is declared once, here; pi, the CLI and MCP all run that."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import msgspec
from msgspec import Struct

from oracle_tui.config import Config
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError, explain
from oracle_tui.json_text import to_builtins
from oracle_tui.pi.messages import Card, Json, text_content
from oracle_tui.pi.primitives import Pi, State
from oracle_tui.tools.schema import json_schema

LARGEST_ARGUMENTS = 32 * 1024 * 1024  # The longest prompt fits, however it is escaped.

Service = TypeVar("Service")

logger = logging.getLogger(__name__)


async def _nobody_to_ask(title: str, message: str) -> bool | None:
    return None


async def _no_window(method: str | None, params: Json | None) -> None:
    raise OracleError("pi_required", "Only pi can open the window.", "Run `oracle-tui` instead.")


@dataclass
class Context:
    """Where one call runs, and what its front end can do for it."""

    project: Path
    pi: Pi | None = None
    session: State | None = None
    """pi's state at the start of the session. Its file and its mode never change."""
    progress: Callable[[str], None] = lambda text: None
    confirm: Callable[[str, str], Awaitable[bool | None]] = _nobody_to_ask
    """Puts a title and a message to a person. None means that there is nobody to ask."""
    show_window: Callable[[str | None, Json | None], Awaitable[None]] = _no_window
    """Opens or focuses the window, then sends it this notification, if any."""
    wait_seconds: float = 45
    """How long a tool waits for a job, unless its caller says."""
    services: Mapping[type, Any] = field(default_factory=dict)

    @cached_property
    def config(self) -> Config:
        return load_config(self.project)

    def service(self, kind: type[Service]) -> Service | None:
        """What a feature keeps for as long as the pi session lasts. None outside pi."""
        return self.services.get(kind)


class Parameters(Struct, rename="camel", forbid_unknown_fields=True):
    """Subclass it for a tool's parameters; `Meta(description=...)` explains one to the model."""


@dataclass(frozen=True)
class Result:
    text: str
    details: Json = field(default_factory=dict)
    is_error: bool = False
    usage: Json | None = None
    """Model usage in pi's shape, to be counted in its totals."""
    card: Card | None = None

    @classmethod
    def failure(cls, error: OracleError, **details: Any) -> "Result":
        advice = f"\nSuggested next step: {error.next_step}" if error.next_step else ""
        return cls(error.message + advice, {**details, "error": error.to_json()}, is_error=True)

    def to_json(self) -> Json:
        details = to_builtins(self.details)
        result = {"content": text_content(self.text), "details": details, "isError": self.is_error}
        return result | {"usage": self.usage} if self.usage else result


RunTool = Callable[[Context, Any], Awaitable[Result]]


class Touches(Flag):
    """What a tool does beyond reading on this machine. Clients ask the user according to it."""

    NOTHING = 0
    FILES = auto()
    """It adds to, or updates, our own files."""
    INTERNET = auto()
    FOR_GOOD = auto()
    """It does what cannot be taken back: it uploads, spends, cancels or edits."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: type[Parameters]
    run: RunTool
    touches: Touches
    headline: str
    """The parameter that pi shows beside the tool's name."""
    in_pi: bool
    """False for a tool that only the command line and MCP clients need."""

    @property
    def spec(self) -> Json:
        """All that a model is told."""
        schema = json_schema(self.parameters)
        return {"name": self.name, "description": self.description, "parameters": schema}

    @property
    def annotations(self) -> dict[str, bool]:
        """MCP's hints, which pi's permission extensions read as well."""
        return {
            "readOnlyHint": not self.touches & (Touches.FILES | Touches.FOR_GOOD),
            "destructiveHint": Touches.FOR_GOOD in self.touches,
            "openWorldHint": Touches.INTERNET in self.touches,
        }

    @property
    def pi_spec(self) -> Json:
        return self.spec | {"annotations": self.annotations, "headline": self.headline}

    async def call(self, context: Context, arguments: Json) -> Result:
        """Check the arguments and run. Any failure becomes a result that the model can read."""
        try:
            return await self.run(context, self._parse(arguments))
        except OracleError as error:
            return Result.failure(error)
        except Exception as error:
            if (cause := explain(error)).code == "unexpected_error":
                logger.exception("%s failed", self.name)
            return Result.failure(
                OracleError(f"{self.name}_failed", cause.message, cause.next_step)
            )

    def _parse(self, arguments: Json) -> Parameters:
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            return msgspec.convert(given, self.parameters, strict=False)
        except msgspec.ValidationError as error:
            names = ", ".join(self.spec["parameters"]["properties"]) or "no parameters"
            cause = str(error).replace("`$.", "`")
            raise OracleError(
                "invalid_arguments", f"{cause}.", f"{self.name} takes {names}."
            ) from error


@dataclass(frozen=True)
class AgentPrompt:
    """What a command says to the agent. `shown` stands for it in the conversation."""

    text: str
    shown: str | None = None
    custom_type: str = "oracle-tui-prompt"
    details: Json = field(default_factory=dict)


Complete = Callable[[Path], Mapping[str, str]]
"""Gives what a command's argument can be now in a project, each with a description."""
RunCommand = Callable[[Context, str], Awaitable[str | Result | AgentPrompt | None]]


@dataclass(frozen=True)
class Command:
    """`run` gets the text as typed, and gives words for the person or a prompt for the agent."""

    name: str
    description: str
    choices: tuple[str, ...]
    run: RunCommand
    complete: Complete | None = None

    @property
    def spec(self) -> Json:
        choices = [{"value": choice, "label": choice} for choice in self.choices]
        spec = {"name": self.name, "description": self.description, "choices": choices}
        return {**spec, "hasLiveChoices": self.complete is not None}


def tool(
    description: str, touches: Touches, headline: str = "", *, in_pi: bool = True
) -> Callable[[RunTool], Tool]:
    """Declare `async def name(context: Context, params: SomeParameters) -> Result` as a tool."""
    return lambda run: Tool(
        run.__name__, description, get_type_hints(run)["params"], run, touches, headline, in_pi
    )


def command(
    name: str, description: str, *choices: str, complete: Complete | None = None
) -> Callable[[RunCommand], Command]:
    """Declare a slash command. pi offers `choices` for its argument, and what `complete` gives."""
    return lambda run: Command(name, description, choices, run, complete)
