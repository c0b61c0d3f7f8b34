// One run of the Python host, and the link to it in the protocol of rpc.py.
import { spawn } from "node:child_process";

const EXIT_PATIENCE_MS = 5_000;

export const ignore = () => undefined;

/** For Node's callbacks, where an error would end pi. The `ctx` of a closed session throws. */
export const safely =
  (action) =>
  (...args) =>
    (async () => action(...args))().catch(ignore);

export class HostDown extends Error {
  constructor(cause) {
    super(
      `The oracle-tui host stopped (${cause}). Fix that or run \`oracle-tui install\`, then /reload.`,
    );
  }
}

export class Host {
  calls = new Map();
  serving = new Map();
  lastId = 0;

  constructor([program, ...args], cwd, methods, onExit) {
    const env = {
      ...process.env,
      ORACLE_TUI_PI: JSON.stringify([process.execPath, process.argv[1]]),
    };
    this.onExit = safely(onExit);
    let partial = "";
    let stderr = "";
    const ended = (cause) => this.fail(stderr.trim().split("\n").at(-1) || cause);
    const receive = safely((line) => this.receive(JSON.parse(line), methods));
    this.child = spawn(program, args, { cwd, env, detached: true });
    this.child.on("error", (error) => ended(error.message));
    this.child.on("close", (code, signal) => ended(signal ?? `exit status ${code}`));
    this.child.stdin.on("error", ignore); // "close" follows, with the reason.
    this.child.stderr
      .setEncoding("utf8")
      .on("data", (text) => (stderr = (stderr + text).slice(-2000)));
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
      cancel = () => {
        this.send({ cancel: id });
        reject(new Error("Aborted."));
      };
      signal?.addEventListener("abort", cancel);
      this.calls.set(id, { resolve, reject, onUpdate });
      this.send({ id, method, params });
    }).finally(() => {
      this.calls.delete(id);
      signal?.removeEventListener("abort", cancel);
    });
  }

  async receive(message, methods) {
    const { id, method, params, error } = message;
    if (method) {
      const controller = new AbortController();
      const reply = (outcome) => id && this.send({ id, ...outcome });
      this.serving.set(id, controller);
      try {
        const result = await methods[method](params, controller.signal, (update) =>
          reply({ update }),
        );
        reply({ result: result ?? null });
      } catch (failure) {
        reply({
          error: {
            code: failure?.code ?? "pi_failed",
            message: failure?.message ?? String(failure),
          },
        });
      }
      this.serving.delete(id);
    } else if ("cancel" in message) this.serving.get(message.cancel)?.abort();
    else if ("update" in message) this.calls.get(id)?.onUpdate?.(message.update);
    else if (error)
      this.calls.get(id)?.reject(new Error(`${error.message} ${error.suggestedNextStep}`.trim()));
    else this.calls.get(id)?.resolve(message.result);
  }

  /** Gives up on this run, whether or not its process is still there. */
  fail(cause) {
    if (this.failure) return;
    this.failure = new HostDown(cause);
    for (const call of this.calls.values()) call.reject(this.failure);
    for (const controller of this.serving.values()) controller.abort();
    this.stop();
    this.onExit(this.failure);
  }

  stop() {
    this.child.stdin.end();
    setTimeout(() => this.child.kill("SIGKILL"), EXIT_PATIENCE_MS).unref();
  }
}
