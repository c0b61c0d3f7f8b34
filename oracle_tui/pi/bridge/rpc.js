// One end of a link to Python, in the protocol of rpc.py.
import { createInterface } from "node:readline";

export const ignore = () => undefined;

/** For Node's callbacks, where an error would end pi. The `ctx` of a closed session throws. */
export const safely =
  (action) =>
  (...args) =>
    (async () => action(...args))().catch(ignore);

/** readline also breaks at U+2028, which Python always escapes. */
export const onLine = (input, action) =>
  createInterface({ input }).on("line", safely(action)).on("error", ignore);

export const pick = (object, keys) =>
  Object.fromEntries(Object.entries(object).filter(([key]) => keys.includes(key)));

export const withoutImageData = (value) =>
  JSON.parse(JSON.stringify(value, (_, v) => (v?.type === "image" ? { ...v, data: "" } : v)));

export class Peer {
  calls = new Map();
  serving = new Map();
  lastId = 0;

  constructor(input, output, methods) {
    this.output = output.on("error", ignore);
    this.methods = methods;
    onLine(input, (line) => this.receive(JSON.parse(line)));
  }

  send(message) {
    if (this.output.writable) this.output.write(`${JSON.stringify(message)}\n`);
  }

  async call(method, params, signal, onUpdate) {
    if (this.failure) throw this.failure;
    signal?.throwIfAborted();
    const id = ++this.lastId;
    const { promise, resolve, reject } = Promise.withResolvers();
    const cancel = () => {
      this.send({ cancel: id });
      reject(new Error("Aborted."));
    };
    signal?.addEventListener("abort", cancel);
    this.calls.set(id, { resolve, reject, onUpdate });
    this.send({ id, method, params });
    return promise.finally(() => {
      this.calls.delete(id);
      signal?.removeEventListener("abort", cancel);
    });
  }

  receive(message) {
    const { id, error } = message;
    const call = this.calls.get(id);
    if ("method" in message) return this.serve(message);
    if ("cancel" in message) return this.serving.get(message.cancel)?.abort();
    if ("update" in message) return call?.onUpdate?.(message.update);
    if (error) return call?.reject(new Error(`${error.message} ${error.suggestedNextStep}`.trim()));
    return call?.resolve(message.result ?? undefined);
  }

  async serve({ id, method, params }) {
    const controller = new AbortController();
    const reply = (outcome) => id && this.send({ id, ...outcome });
    this.serving.set(id, controller);
    try {
      const result = this.methods[method](params, controller.signal, (update) => reply({ update }));
      reply({ result: (await result) ?? null });
    } catch (error) {
      reply({ error: { code: "pi_failed", message: error?.message ?? String(error) } });
    }
    this.serving.delete(id);
  }

  /** Ends every call, in both directions. */
  close(failure) {
    this.failure = failure;
    for (const call of this.calls.values()) call.reject(failure);
    for (const controller of this.serving.values()) controller.abort();
  }
}
