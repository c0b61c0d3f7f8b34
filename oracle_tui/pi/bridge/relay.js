// Registers what the manifest lists, and relays it to the Python host, which makes the decisions.
import { Host, HostDown, ignore, safely } from "./host.js";
import { modelPrimitives } from "./models.js";
import { sessionPrimitives } from "./session.js";
import { pick, withoutImages } from "./shapes.js";

const START_PATIENCE_MS = 20_000;
const LONGEST_RESTART_DELAY_MS = 30_000;
const ORPHAN_CHECK_MS = 500;

// The events that the host hears of, with the fields that it gets.
const EVENTS = {
  agent_start: [],
  agent_settled: ["aborted"],
  turn_start: [],
  message_end: ["message"],
  tool_execution_start: ["toolCallId", "toolName", "args"],
  tool_execution_end: ["toolCallId", "toolName", "result", "isError"],
  model_select: [],
  session_tree: [],
  session_info_changed: [],
};
const HOOK_FIELDS = ["type", "toolName", "input", "prompt", "toolResults", "outcome"];

export function start(pi, ctx, manifest) {
  const complain = (text) => (ctx.hasUI ? ctx.ui.notify(text, "error") : console.error(text));

  let host, started, closed, reported, unguarded;
  let restartDelay = 0;
  let unhooks = [];
  const methods = {
    ...modelPrimitives(pi, ctx),
    ...sessionPrimitives(pi, ctx),
    // pi does extra work on each turn for a hook, so one exists only while the host wants it.
    hooks({ names }) {
      unhooks.forEach((unhook) => unhook());
      unhooks = names.map((name) =>
        pi.on(name, async (event, { signal }) => {
          const reply = await call("hook", pick(event, HOOK_FIELDS), signal).catch(ignore);
          if (reply?.entries) reply.entries.unshift(...event.entries);
          return reply ?? undefined;
        }),
      );
    },
  };

  /** Starts the host unless it runs. Once one has come up, a dead one is always restarted. */
  function launch() {
    if (closed || (host && !host.failure)) return;
    let upSince;
    host = new Host(manifest.host, ctx.cwd, methods, (failure) => {
      if (closed) return;
      methods.hooks({ names: [] });
      if (upSince || restartDelay) {
        if (upSince && Date.now() - upSince > LONGEST_RESTART_DELAY_MS) restartDelay = 0;
        setTimeout(safely(launch), restartDelay).unref();
        restartDelay = Math.min(restartDelay * 2 || 500, LONGEST_RESTART_DELAY_MS);
      }
      if (!upSince && failure.message !== reported) {
        reported = failure.message;
        ctx.ui.setStatus("oracle", "oracle: unavailable");
        complain(reported);
      }
    });
    const launched = host;
    const deadline = setTimeout(
      () => launched.fail("it did not answer"),
      START_PATIENCE_MS,
    ).unref();
    started = launched
      .call("start", { session: methods.state(), manifest })
      .then(
        () => (upSince = Date.now()),
        (error) => launched.fail(error.message),
      )
      .finally(() => clearTimeout(deadline));
  }

  async function call(...args) {
    launch();
    await started;
    return host.call(...args);
  }

  async function guard(event, { signal }) {
    if (!manifest.guarded.includes(event.toolName)) return undefined;
    const ask = () => call("hook", pick(event, HOOK_FIELDS), signal);
    try {
      // A second try reaches the successor of a host that has just died.
      return (await ask().catch(ask)) ?? undefined;
    } catch (error) {
      if (error instanceof HostDown && ctx.hasUI && !manifest.helper) {
        unguarded ??= ctx.ui.confirm(
          "Go on without the command guard in this session?",
          error.message,
        );
        if (await unguarded) return undefined;
      }
      return {
        block: true,
        reason: `The command guard could not check this call. ${error.message}`,
      };
    }
  }

  launch();
  pi.on("session_shutdown", () => {
    closed = true;
    host.stop();
  });
  pi.on("resources_discover", () => manifest.resources);
  pi.on("tool_call", guard);
  for (const [type, fields] of Object.entries(EVENTS)) {
    pi.on(type, (event) =>
      host.send({ method: "event", params: { type, ...pick(event, fields) } }, withoutImages),
    );
  }
  for (const tool of manifest.tools) {
    const execute = (_id, args, signal, onUpdate) =>
      call("tool", { name: tool.name, args }, signal, onUpdate);
    pi.registerTool({ ...tool, label: tool.name, execute });
  }
  for (const { name, description, choices } of manifest.commands) {
    pi.registerCommand(name, {
      description,
      getArgumentCompletions: (typed) =>
        choices
          .filter((value) => value.startsWith(typed) && value !== typed)
          .map((value) => ({ value, label: value })),
      handler: (text) =>
        call("command", { name, text }).catch(safely((error) => complain(error.message))),
    });
  }
}

// A helper pi loads this file with `-e`, and gets its manifest on the command line.
export default function (pi) {
  // It must not work on, and spend, after whatever started it has been killed.
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && process.kill(process.pid), ORPHAN_CHECK_MS).unref();
  pi.registerFlag("oracle-tui-manifest", { type: "string", description: "Set by oracle-tui" });
  pi.on("session_start", (_event, ctx) =>
    start(pi, ctx, JSON.parse(pi.getFlag("oracle-tui-manifest"))),
  );
}
