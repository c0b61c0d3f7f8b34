// What the host can read from the session, and do to it and to pi's terminal.
import { spawn } from "node:child_process";
import { writeSync } from "node:fs";
import { validateToolArguments } from "@earendil-works/pi-ai";
import * as agent from "@earendil-works/pi-coding-agent";
import { ignore, safely } from "./host.js";
import { nameOf, withoutImages } from "./shapes.js";

export function sessionPrimitives(pi, ctx) {
  const session = ctx.sessionManager;
  const builtIn = {
    read: agent.createReadTool,
    grep: agent.createGrepTool,
    find: agent.createFindTool,
    ls: agent.createLsTool,
    bash: agent.createBashTool,
  };
  // The check and the send share one tick, so no run can start between them.
  const sender = (send) => (params) => {
    if (params.onlyIfIdle && !ctx.isIdle()) return false;
    send(params);
    return true;
  };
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
    branch: ({ last }) =>
      JSON.parse(JSON.stringify(session.getBranch().slice(-last), withoutImages)),
    customEntries: ({ customType }) =>
      session
        .getEntries()
        .filter((entry) => entry.customType === customType)
        .map((entry) => entry.details),
    runTool({ name, args }, signal) {
      const tool = builtIn[name](ctx.cwd);
      const checked = validateToolArguments(tool, { name, arguments: args });
      return tool.execute("oracle-tui", checked, signal);
    },
    sendMessage: sender(({ message, options }) => pi.sendMessage(message, options)),
    sendUserMessage: sender(({ text, options }) => pi.sendUserMessage(text, options)),
    appendUsage: (record) => pi.appendUsage?.(record), // Since pi 1.8.
    abort() {
      if (ctx.isIdle() || ctx.signal?.aborted) return false;
      ctx.abort();
      return true;
    },
    ui: ({ method, args }) => ctx.ui[method](...args.map((arg) => arg ?? undefined)),
    confirm: ({ title, message }, signal) => ctx.ui.confirm(title, message, { signal }),
    print: ({ text }) => void writeSync(1, text),
    lendTerminal: ({ command: [program, ...args] }) =>
      ctx.ui.custom((tui, _theme, _keys, done) => {
        const takeBack = safely((status) => {
          tui.start();
          tui.requestRender(true);
          done(status ?? 1);
        });
        tui.stop();
        spawn(program, args, { cwd: ctx.cwd, stdio: "inherit" })
          .on("error", ignore)
          .on("close", takeBack);
        return { render: () => [], invalidate() {} };
      }),
  };
}
