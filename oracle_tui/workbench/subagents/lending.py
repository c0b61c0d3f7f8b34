"""A subagent has no tools of its own. The pi that delegated runs each call, under its own rules."""

from dataclasses import dataclass
from pathlib import Path

from oracle_tui import rpc
from oracle_tui.errors import OracleError
from oracle_tui.pi.manifest import BridgeManifest
from oracle_tui.pi.messages import Json, text_of
from oracle_tui.pi.primitives import Pi
from oracle_tui.side.toolbox import run_read_only_bash
from oracle_tui.workbench.subagents.roles import INSIDE_SUBAGENT, ROLES, Agent

READ_ONLY_SHELL = "Run a shell command that only reads, such as grep, find, ls or git log."


@dataclass
class Loan:
    """The tools that one subagent borrows."""

    pi: Pi
    manifest: BridgeManifest
    has_read_only_shell: bool

    @classmethod
    async def arrange(cls, pi: Pi, agent: Agent) -> "Loan":
        allowance, role = await pi.allowance(), ROLES[agent]
        lendable = allowance.lendable
        tools = [lendable[name] for name in role.tools if name in lendable]
        # Without `grep`, a reader searches as the main agent does.
        lacks_search = "grep" in role.tools and "grep" not in lendable
        has_read_only_shell = lacks_search and "bash" in lendable and "bash" not in role.tools
        if has_read_only_shell:
            tools.append(lendable["bash"] | {"description": READ_ONLY_SHELL})
        if role.tools and not tools:
            raise OracleError(
                "subagent_not_allowed",
                f"This pi session allows none of {agent}'s tools: {', '.join(role.tools)}.",
                "Do without it.",
            )
        manifest = BridgeManifest(
            borrowed_tools=tools, borrows_rewriting=allowance.rewrites_requests
        )
        return cls(pi, manifest, has_read_only_shell)

    @property
    def names(self) -> list[str]:
        return [tool["name"] for tool in self.manifest.borrowed_tools]

    @property
    def handlers(self) -> rpc.Handlers:
        """What the subagent's pi can call."""
        return {
            "tool": lambda request: self._run(request.params["name"], request.params["args"]),
            "rewriteContext": lambda request: self.pi.rewrite_context(request.params["messages"]),
            "rewritePayload": lambda request: self.pi.rewrite_payload(request.params["payload"]),
        }

    async def check_readable(self, image: Path) -> None:
        """The subagent's pi attaches an image itself, so the session must be able to read it."""
        result = await self.pi.run_tool("read", {"path": str(image)})
        if not any(block["type"] == "image" for block in result["content"]):
            raise OracleError(
                "image_invalid", f"This pi session cannot read {image}: {text_of(result)}"
            )

    async def _run(self, name: str, arguments: Json) -> Json:
        if name == "bash" and self.has_read_only_shell:
            cwd = Path((await self.pi.state()).cwd)
            return await run_read_only_bash(self.pi, cwd, arguments, _nobody_to_ask)
        prefix = f"export {INSIDE_SUBAGENT}=1; " if name == "bash" else ""
        return await self.pi.run_tool(name, arguments, command_prefix=prefix)


async def _nobody_to_ask(command: str, doubt: str) -> None:
    return None
