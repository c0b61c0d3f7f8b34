// What Python can read from the session, and do to it and to pi's terminal: see primitives.py.
import { spawn } from "node:child_process";
import { writeSync } from "node:fs";
import { Text, getKeybindings, isKeyRelease } from "@earendil-works/pi-tui";
import { gates } from "./gates.js";
import { modelPrimitives, nameOf } from "./models.js";
import { ignore, safely, withoutImageData } from "./rpc.js";

export function primitives(pi, ctx) {
  const session = ctx.sessionManager;
  const sessionGates = gates(pi, ctx);
  return {
    ...sessionGates,
    ...modelPrimitives(pi, ctx, sessionGates),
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
    settings: () => pi.getSettings(),
    branch: ({ last }) => withoutImageData(session.getBranch().slice(-last)),
    customEntries: ({ customType }) =>
      session.getEntries().flatMap((e) => (e.customType === customType ? [e.details] : [])),
    // The check and the send share one tick, so no run can start between them.
    send({ method, message, options, onlyIfIdle }) {
      if (onlyIfIdle && !ctx.isIdle()) return false;
      pi[method](message, options);
      return true;
    },
    appendEntry: ({ customType, data }) => pi.appendEntry(customType, data),
    appendUsage: (record) => pi.appendUsage?.(record), // Since pi 1.8.
    abort() {
      if (ctx.isIdle() || ctx.signal?.aborted) return false;
      ctx.abort();
      return true;
    },
    ui: ({ method, args }) => ctx.ui[method](...args),
    confirm: ({ title, message }, signal) => ctx.ui.confirm(title, message, { signal }),
    waitForEscape: ({ hint }, signal) =>
      new Promise((resolve) => {
        ctx.ui.setWidget("oracle-tui", (tui, theme) => {
          const dispose = ctx.ui.onTerminalInput((key) => {
            // In a dialog or over a list of completions, the key only closes that.
            const isInEditor = tui.getFocusedComponent?.()?.isShowingAutocomplete?.() === false;
            const isEscape = getKeybindings().matches(key, "app.interrupt") && !isKeyRelease(key);
            if (isInEditor && isEscape) resolve();
          });
          return Object.assign(new Text(theme.fg("dim", hint), 1, 0), { dispose });
        });
        signal.addEventListener("abort", () => resolve());
      }).then(() => ctx.ui.setWidget("oracle-tui", undefined)),
    print: ({ text }) => writeSync(1, text),
    lendTerminal: ({ command: [program, ...args] }) =>
      ctx.ui.custom((tui, _theme, _keys, done) => {
        const takeBack = safely(() => {
          tui.start();
          tui.requestRender(true);
          done();
        });
        tui.stop();
        spawn(program, args, { cwd: ctx.cwd, stdio: "inherit" })
          .on("error", ignore)
          .on("close", takeBack);
        return { render: () => [], invalidate() {} };
      }),
  };
}
