// Puts the calls of side agents and subagents before the session's other extensions.
import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import { validateToolArguments } from "@earendil-works/pi-ai";
import { ExtensionRunner, createReadOnlyTools } from "@earendil-works/pi-coding-agent";
import { ignore, pick } from "./rpc.js";

const OUR_MARK = "oracle-tui"; // An event that never happens tells our extension from the others.

/** pi exports the class that calls extensions, but not the session's own instance of it. */
export function runnerOf(ctx) {
  const { prototype } = ExtensionRunner;
  const { assertActive } = prototype;
  let runner;
  prototype.assertActive = function () {
    runner = this;
  };
  try {
    ctx.cwd; // Each getter of `ctx` asks its runner whether the session is still open.
  } finally {
    prototype.assertActive = assertActive;
  }
  if (!runner) throw new Error("This pi hides its extensions' rules. Update oracle-tui.");
  return runner;
}

export function gates(pi, ctx) {
  const aside = new AsyncLocalStorage();
  pi.on(OUR_MARK, ignore);

  const others = () =>
    runnerOf(ctx).extensions.filter(
      ({ path, handlers }) => !path.startsWith("builtin:") && !handlers.has(OUR_MARK),
    );
  const isHooked = (...types) =>
    others().some(({ handlers }) => types.some((type) => handlers.get(type)?.length));

  async function rewriteResult(call, result) {
    const event = { ...call, ...pick(result, ["content", "details"]), isError: !!result.isError };
    const rewritten = await runnerOf(ctx).emitToolResult({ ...event, type: "tool_result" });
    return pick(rewritten ?? event, ["content", "isError"]);
  }

  return {
    isAside: () => aside.getStore() === true,
    rewriteResult,
    rewriteContext: async ({ messages }) =>
      isHooked("context", "context_with_system") ? runnerOf(ctx).emitContext(messages) : messages,
    rewritePayload: ({ payload }) =>
      aside.run(true, () => runnerOf(ctx).emitBeforeProviderRequest(payload)),
    allowance: () => ({
      tools: pi
        .getAllTools()
        .map((tool) => pick(tool, ["name", "description", "parameters", "promptGuidelines"])),
      active: pi.getActiveTools(),
      replaced: others().flatMap(({ tools }) => [...tools.keys()]),
      gatesTools: isHooked("tool_call", "tool_result"),
      rewritesRequests: isHooked("context", "context_with_system", "before_provider_request"),
    }),
    // pi's own `executeTool` would also announce the call in the session.
    async runTool({ name, args, commandPrefix }, signal) {
      const [runner, toolCallId] = [runnerOf(ctx), randomUUID()];
      const tools = [...runner.createToolContext(toolCallId).tools, ...createReadOnlyTools(ctx.cwd)];
      const tool = tools.find((candidate) => candidate.name === name);
      const given = tool.prepareArguments?.(args) ?? args;
      const input = validateToolArguments(tool, { name, arguments: given });
      const call = { toolName: name, toolCallId, input };
      const verdict = await runner.emitToolCall({ ...call, type: "tool_call" });
      if (verdict?.block) throw new Error(verdict.reason || "An extension blocked this call.");
      signal.throwIfAborted();
      const final = commandPrefix ? { ...input, command: commandPrefix + input.command } : input;
      const result = await tool
        .execute(toolCallId, final, signal)
        .catch((error) => ({ content: [{ type: "text", text: error.message }], isError: true }));
      return rewriteResult(call, result);
    },
  };
}
