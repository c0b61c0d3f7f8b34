// Relays between pi and the Python host, in the protocol of rpc.py. The host makes the decisions.
// An uncaught error would end pi, so every callback from Node goes through `safely`.
import { spawn } from "node:child_process";
import { writeSync } from "node:fs";
import * as ai from "@earendil-works/pi-ai";
import * as agent from "@earendil-works/pi-coding-agent";

const START_PATIENCE_MS = 20_000;
const EXIT_PATIENCE_MS = 5_000;
const CRASH_LOOP_MS = 10_000;

// The events that the host hears of, with the fields that it gets.
const EVENTS = {
  input: ["text", "source"],
  agent_start: [],
  agent_settled: ["aborted"],
  turn_start: ["turnIndex"],
  message_end: ["message"],
  tool_execution_start: ["toolCallId", "toolName", "args"],
  tool_execution_end: ["toolCallId", "toolName", "result", "isError", "durationMs"],
  model_select: [],
  session_compact: [],
  session_tree: [],
  session_info_changed: [],
};

const safely = (action) => async (...args) => {
  try {
    await action(...args);
  } catch {} // Only a pi that has left this session throws here, and then nobody is listening.
};
const pick = (object, keys) => Object.fromEntries(keys.filter((key) => key in object).map((key) => [key, object[key]]));
const withoutImages = (_key, value) => (value?.type === "image" ? { ...value, data: "" } : value);
const nameOf = (model) => model && `${model.provider}/${model.id}`;

class HostDown extends Error {}

/** One run of the host process. */
class Host {
  calls = new Map();
  serving = new Map();
  lastId = 0;

  constructor([program, ...args], cwd, methods, onExit) {
    const env = { ...process.env, ORACLE_TUI_PI: JSON.stringify([process.execPath, process.argv[1]]) };
    let partial = "";
    let stderr = "";
    const ended = safely((cause) => {
      if (this.failure) return;
      const lastWords = stderr.trim().split("\n").at(-1) || cause;
      this.failure = new HostDown(`The oracle-tui host stopped (${lastWords}).`);
      for (const call of this.calls.values()) call.reject(this.failure);
      for (const controller of this.serving.values()) controller.abort();
      onExit(this.failure);
    });
    const receive = safely((line) => this.receive(JSON.parse(line), methods));
    this.child = spawn(program, args, { cwd, env, detached: true });
    this.child.on("error", (error) => ended(error.message));
    this.child.on("close", (code, signal) => ended(signal ?? `exit status ${code}`));
    this.child.stdin.on("error", () => {}); // "close" follows, with the reason.
    this.child.stderr.setEncoding("utf8").on("data", (text) => (stderr = (stderr + text).slice(-2000)));
    this.child.stdout.setEncoding("utf8").on("data", (text) => {
      const lines = text.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop();
      lines.forEach((line) => receive(line));
    });
  }

  send(message, replacer) {
    if (this.child.stdin.writable) this.child.stdin.write(`${JSON.stringify(message, replacer)}\n`);
  }

  call(method, params, signal, onUpdate) {
    const id = ++this.lastId;
    let cancel;
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      signal?.throwIfAborted();
      cancel = () => (this.send({ cancel: id }), reject(new Error("Aborted.")));
      signal?.addEventListener("abort", cancel);
      this.calls.set(id, { resolve, reject, onUpdate });
      this.send({ id, method, params });
    }).finally(() => (this.calls.delete(id), signal?.removeEventListener("abort", cancel)));
  }

  async receive(message, methods) {
    const { id, method, params, error } = message;
    if (method) {
      const controller = new AbortController();
      const reply = (outcome) => id && this.send({ id, ...outcome });
      this.serving.set(id, controller);
      try {
        const result = await methods[method](params, controller.signal, (update) => reply({ update }));
        reply({ result: result ?? null });
      } catch (failure) {
        reply({ error: { code: failure?.code ?? "pi_failed", message: failure?.message ?? String(failure) } });
      }
      this.serving.delete(id);
    } else if ("cancel" in message) this.serving.get(message.cancel)?.abort();
    else if ("update" in message) this.calls.get(id)?.onUpdate?.(message.update);
    else if (error) this.calls.get(id)?.reject(new Error(`${error.message} ${error.suggestedNextStep}`.trim()));
    else this.calls.get(id)?.resolve(message.result);
  }

  stop() {
    this.child.stdin.end();
    setTimeout(() => this.child.kill("SIGKILL"), EXIT_PATIENCE_MS).unref();
  }
}

/** Model calls: on a fresh context, or on a frozen copy of what the main agent last sent. */
function modelPrimitives(pi, ctx) {
  const snapshots = new Map();
  let sent;
  pi.on("context_with_system", ({ messages }) => {
    sent = { messages, leaf: ctx.sessionManager.getLeafId(), model: nameOf(ctx.model) };
  });
  pi.on("before_provider_request", ({ payload }) => {
    if (sent) Object.assign(sent, { prompt: ctx.getSystemPrompt(), head: pick(payload, ["tools", "system", "instructions"]) });
  });

  function continuedRequest() {
    const branch = ctx.sessionManager.getBranch();
    const position = branch.findLastIndex((entry) => entry.id === sent?.leaf);
    const later = branch.slice(position + 1);
    const rewritten = later.some(({ type }) => type === "compaction" || type === "context_edit");
    if (position < 0 || rewritten || sent.model !== nameOf(ctx.model)) return undefined;
    let messages = agent.convertToLlm([...sent.messages, ...later.flatMap(agent.sessionEntryToContextMessages)]);
    if (sent.prompt && sent.prompt !== ai.getCurrentSystemPrompt(sent.messages)) {
      const forced = { role: "system", content: sent.prompt, toolsAdded: ai.getCurrentTools(sent.messages), timestamp: 0 };
      messages = [forced, ...messages.filter(({ role }) => role !== "system")];
    }
    return { context: { messages }, head: sent.head };
  }

  function projectedRequest() {
    const messages = agent.convertToLlm(ctx.sessionManager.buildSessionProjection().messages);
    if (messages.some(({ role }) => role === "system")) return { context: { messages } };
    const known = new Map(pi.getAllTools().map((tool) => [tool.name, pick(tool, ["name", "description", "parameters"])]));
    return { context: { systemPrompt: ctx.getSystemPrompt(), tools: pi.getActiveTools().map((name) => known.get(name)), messages } };
  }

  return {
    models: () => ctx.modelRegistry.getAvailable().map((model) => ({ ...pick(model, ["input", "reasoning", "contextWindow", "maxTokens", "cost"]), name: nameOf(model) })),
    snapshot({ id }) {
      const request = continuedRequest() ?? projectedRequest();
      const { messages, tools = ai.getCurrentTools(messages) } = request.context;
      const [model, thinkingLevel] = [ctx.model, pi.getThinkingLevel()];
      snapshots.set(id, { ...request, model, thinkingLevel, sessionId: ctx.sessionManager.getSessionId() });
      const tail = messages.slice(Math.max(0, messages.findLastIndex(({ role }) => role === "assistant")));
      return { id, model: nameOf(model), thinkingLevel, tools: tools.map(({ name }) => name), tail };
    },
    release: ({ id }) => void snapshots.delete(id),
    async stream({ snapshot, messages, options, ...fresh }, signal, update) {
      const base = snapshot ? snapshots.get(snapshot) : {
        ...fresh,
        model: fresh.model ? ctx.modelRegistry.getAvailable().find((model) => nameOf(model) === fresh.model) : ctx.model,
        context: { systemPrompt: fresh.systemPrompt, messages: [] },
      };
      if (!base?.model) throw Object.assign(new Error(`pi has no model ${fresh.model ?? "selected"}.`), { code: "model_not_found" });
      const stream = ctx.modelRegistry.streamSimple(base.model, { ...base.context, messages: [...base.context.messages, ...messages] }, {
        sessionId: base.sessionId,
        reasoning: base.thinkingLevel === "off" ? undefined : base.thinkingLevel,
        thinkingBudgets: pi.getSettings().thinkingBudgets,
        onPayload: (payload) => ({ ...payload, ...base.head }),
        signal,
        ...options,
      });
      for await (const event of stream) if ("delta" in event) update(pick(event, ["type", "delta"]));
      const message = await stream.result();
      return { message, retryable: ai.isRetryableAssistantError(message) };
    },
  };
}

function sessionPrimitives(pi, ctx) {
  const session = ctx.sessionManager;
  const builtIn = { read: agent.createReadTool, grep: agent.createGrepTool, find: agent.createFindTool, ls: agent.createLsTool, bash: agent.createBashTool };
  return {
    state: () => ({
      pid: process.pid,
      cwd: ctx.cwd,
      mode: ctx.mode,
      sessionId: session.getSessionId(),
      sessionFile: session.getSessionFile(),
      name: pi.getSessionName(),
      model: nameOf(ctx.model),
      thinkingLevel: pi.getThinkingLevel(),
      idle: ctx.isIdle(),
    }),
    branch: ({ last }) => JSON.parse(JSON.stringify(session.getBranch().slice(-last), withoutImages)),
    customEntries: ({ customType }) => session.getEntries().filter((entry) => entry.customType === customType).map((entry) => entry.details ?? entry.data),
    runTool: ({ name, args }, signal) => builtIn[name](ctx.cwd).execute("oracle-tui", args, signal),
    sendMessage: ({ message, options, onlyIfIdle }) => (onlyIfIdle && !ctx.isIdle() ? false : (pi.sendMessage(message, options), true)),
    sendUserMessage: ({ text, options }) => pi.sendUserMessage(text, options),
    appendEntry: ({ customType, data }) => pi.appendEntry(customType, data),
    appendUsage: (record) => pi.appendUsage(record),
    abort: () => (ctx.isIdle() || ctx.signal?.aborted ? false : (ctx.abort(), true)),
    ui: ({ method, args }) => ctx.ui[method](...args.map((arg) => arg ?? undefined)),
    confirm: ({ title, message }, signal) => ctx.ui.confirm(title, message, { signal }),
    print: ({ text }) => void writeSync(1, text),
    lendTerminal: ({ command: [program, ...args] }) =>
      ctx.ui.custom((tui, _theme, _keys, done) => {
        const takeBack = safely((status) => (tui.start(), tui.requestRender(true), done(status ?? 1)));
        tui.stop();
        spawn(program, args, { cwd: ctx.cwd, stdio: "inherit" }).on("error", () => {}).on("close", takeBack);
        return { render: () => [], invalidate() {} };
      }),
  };
}

export function start(pi, ctx, manifest) {
  const complain = (text) => (ctx.hasUI ? ctx.ui.notify(text, "error") : console.error(text));
  if (!ctx.modelRegistry.streamSimple || !pi.appendUsage) return complain("oracle-tui needs a newer pi. Run `pi update`.");

  let host, started, closed, unguarded;
  let lastCrash = 0;
  let unhooks = [];
  const methods = {
    ...modelPrimitives(pi, ctx),
    ...sessionPrimitives(pi, ctx),
    // pi does extra work on each turn for these hooks, so they exist only while the host wants them.
    hooks({ names }) {
      unhooks.forEach((unhook) => unhook());
      unhooks = names.map((name) => pi.on(name, async (event, { signal }) => {
        const fields = pick(event, ["type", "turnIndex", "message", "toolResults", "outcome"]);
        const reply = await call("hook", fields, signal).catch(() => undefined);
        return reply ? { ...reply, entries: [...event.entries, ...(reply.entries ?? [])] } : undefined;
      }));
    },
  };

  function launch() {
    let wasUp = false;
    const launched = (host = new Host(manifest.host, ctx.cwd, methods, (failure) => {
      if (closed) return;
      methods.hooks({ names: [] });
      const crashedJustNow = Date.now() - lastCrash < CRASH_LOOP_MS;
      lastCrash = Date.now();
      if (wasUp && !crashedJustNow) return launch();
      ctx.ui.setStatus("oracle", "oracle: unavailable");
      complain(`${failure.message} Run \`oracle-tui doctor\`, or \`oracle-tui install\` if it has moved.`);
    }));
    const timer = setTimeout(() => launched.child.kill("SIGKILL"), START_PATIENCE_MS).unref();
    started = host.call("start", { session: methods.state(), manifest }).finally(() => clearTimeout(timer));
    started.then(() => (wasUp = true), () => {});
  }

  async function call(...args) {
    if (host.failure && !closed) launch();
    await started;
    return host.call(...args);
  }

  async function guard(event, { signal }) {
    if (!manifest.guarded.includes(event.toolName)) return undefined;
    try {
      return (await call("hook", pick(event, ["type", "toolCallId", "toolName", "input"]), signal)) ?? undefined;
    } catch (error) {
      const reason = `The command guard could not check this call. ${error.message}`;
      if (error instanceof HostDown && ctx.hasUI && !manifest.helper) {
        unguarded ??= ctx.ui.confirm("Go on without the command guard in this session?", error.message);
        if (await unguarded) return undefined;
      }
      return { block: true, reason };
    }
  }

  launch();
  pi.on("session_shutdown", () => ((closed = true), host.stop()));
  pi.on("resources_discover", () => manifest.resources);
  pi.on("tool_call", guard);
  for (const [type, fields] of Object.entries(EVENTS)) {
    pi.on(type, (event) => host.send({ method: "event", params: { type, ...pick(event, fields) } }, withoutImages));
  }
  for (const tool of manifest.tools) {
    const execute = (_id, args, signal, onUpdate) => call("tool", { name: tool.name, args }, signal, onUpdate);
    pi.registerTool({ ...tool, label: tool.name, execute });
  }
  for (const { name, description, choices } of manifest.commands) {
    pi.registerCommand(name, {
      description,
      getArgumentCompletions: (typed) => choices.filter((value) => value.startsWith(typed) && value !== typed).map((value) => ({ value, label: value })),
      handler: (text) => call("command", { name, text }).catch(safely((error) => error instanceof HostDown || complain(error.message))),
    });
  }
}

// A helper pi loads this file with `-e`, and gets its manifest on the command line.
export default function (pi) {
  pi.registerFlag("oracle-tui-manifest", { type: "string", description: "Set by oracle-tui" });
  pi.on("session_start", (_event, ctx) => start(pi, ctx, JSON.parse(pi.getFlag("oracle-tui-manifest"))));
}
