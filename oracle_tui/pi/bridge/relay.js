// Registers what the manifest lists, and relays it to the Python host.
import { registerCards, toolRenderers } from "./cards.js";
import { HostDown, superviseHost } from "./host.js";
import { ignore, pick, safely, withoutImageData } from "./rpc.js";
import { primitives } from "./session.js";

export function start(pi, ctx, manifest) {
  const showError = (text) => (ctx.hasUI ? ctx.ui.notify(text, "error") : console.error(text));
  const fieldsOf = (event) => withoutImageData(pick(event, manifest.eventFields));
  const ask = (event, { signal }) => host.call("hook", fieldsOf(event), signal);
  let shownFailure, goesUnguarded;
  let unhooks = [];

  // pi does extra work on each turn for a hook, so one exists only while the host wants it.
  function hooks({ names }) {
    unhooks.forEach((unhook) => unhook());
    unhooks = names.map((name) =>
      pi.on(name, async (event, eventCtx) => {
        const reply = await ask(event, eventCtx).catch(ignore);
        reply?.entries?.unshift(...event.entries);
        return reply;
      }),
    );
  }

  const host = superviseHost(ctx, manifest, { ...primitives(pi, ctx), hooks }, (failure) => {
    ctx.ui.setStatus("oracle", "oracle: unavailable");
    if (failure !== shownFailure) showError((shownFailure = failure));
  });

  // The one decision made here is what to do when there is no Python to ask.
  pi.on("tool_call", async (event, eventCtx) => {
    if (!manifest.guarded.includes(event.toolName)) return undefined;
    try {
      // A second try reaches the successor of a host that has just died.
      return await ask(event, eventCtx).catch(() => ask(event, eventCtx));
    } catch (error) {
      if (error instanceof HostDown && ctx.hasUI) {
        const question = "Go on without the command guard in this session?";
        if (await (goesUnguarded ??= ctx.ui.confirm(question, error.message))) return undefined;
      }
      const reason = `The command guard could not check this call. ${error.message}`;
      return { block: true, reason };
    }
  });
  pi.on("session_shutdown", host.stop);
  pi.on("resources_discover", () => manifest.resources);
  for (const type of manifest.events) pi.on(type, (event) => host.notify("event", fieldsOf(event)));
  for (const tool of manifest.tools) {
    const execute = (_id, args, signal, onUpdate) =>
      host.call("tool", { name: tool.name, args }, signal, onUpdate);
    pi.registerTool({ ...tool, label: tool.name, execute, ...toolRenderers(tool) });
  }
  registerCards(pi, manifest);
  for (const { name, description, choices, hasLiveChoices } of manifest.commands) {
    pi.registerCommand(name, {
      description,
      async getArgumentCompletions(typed) {
        const isAsked = hasLiveChoices && !/\s/.test(typed);
        const live = isAsked ? await host.call("choices", { name }).catch(() => []) : [];
        return [...live, ...choices].filter(
          ({ value }) => value.startsWith(typed) && value !== typed,
        );
      },
      handler: (text) =>
        host.call("command", { name, text }).catch(safely((error) => showError(error.message))),
    });
  }
}
