// Model calls. A conversation can be megabytes long, so its snapshots stay on this side.
import * as ai from "@earendil-works/pi-ai";
import { convertToLlm } from "@earendil-works/pi-coding-agent";
import { pick, withoutImageData } from "./rpc.js";

export const nameOf = (model) => model && `${model.provider}/${model.id}`;
const isSystem = ({ role }) => role === "system";
const isImage = (block) => block?.type === "image";

/** As pi does it under `images.blockImages`: one placeholder for each run of images. */
function withoutImages(message) {
  if (!Array.isArray(message.content)) return message;
  const content = message.content
    .filter((block, i, all) => !(isImage(block) && isImage(all[i - 1])))
    .map((block) =>
      isImage(block) ? { type: "text", text: "Image reading is disabled." } : block,
    );
  return { ...message, content };
}

/** An extension can force a system prompt that is in no message. */
function withForcedPrompt(messages, content) {
  const forced = { role: "system", content, toolsAdded: ai.getCurrentTools(messages), timestamp: 0 };
  return [forced, ...messages.filter((message) => !isSystem(message))];
}

export function modelPrimitives(pi, ctx, gates) {
  const { sessionManager: session, modelRegistry: registry } = ctx;
  const snapshots = new Map();
  const running = new Map(); // The latest output of each unfinished tool call.
  let sent = {}; // What only the main agent's last request shows.
  pi.on("turn_start", () => void (sent = {}));
  pi.on("before_provider_request", ({ payload }) => {
    if (gates.isAside() || sent.head) return; // Cache warming comes here too, after the run.
    const head = pick(payload, ["tools", "system", "instructions"]);
    const [leaf, model] = [session.getLeafId(), nameOf(ctx.model)];
    sent = { head, leaf, model, prompt: ctx.getSystemPrompt() };
  });
  pi.on("tool_execution_update", (event) => void running.set(event.toolCallId, event));
  pi.on("tool_execution_end", (event) => void running.delete(event.toolCallId));

  function isSentCurrent() {
    const branch = session.getBranch();
    const position = branch.findLastIndex(({ id }) => id === sent.leaf);
    const isCompacted = branch.slice(position + 1).some(({ type }) => type === "compaction");
    return position >= 0 && !isCompacted && sent.model === nameOf(ctx.model);
  }

  /** The main agent's next request, before other extensions rewrite it. */
  function nextRequest() {
    const { messages } = session.buildSessionProjection();
    if (!messages.some(isSystem)) {
      // The session gets its system message with the first prompt.
      const all = pi.getAllTools().map((it) => pick(it, ["name", "description", "parameters"]));
      const tools = pi.getActiveTools().map((name) => all.find((tool) => tool.name === name));
      return { messages, tools, systemPrompt: ctx.getSystemPrompt() };
    }
    if (!isSentCurrent()) return { messages };
    const isForced = sent.prompt !== ai.getCurrentSystemPrompt(messages);
    return { messages, head: sent.head, forcedPrompt: isForced && sent.prompt };
  }

  async function outputSoFar({ toolCallId, toolName, args, partialResult }) {
    const call = { toolCallId, toolName, input: args };
    return [toolCallId, withoutImageData(await gates.rewriteResult(call, partialResult))];
  }

  const findModel = (name) =>
    name ? registry.getAvailable().find((m) => nameOf(m) === name) : ctx.model;

  return {
    models: () =>
      registry.getAvailable().map((model) => ({
        ...pick(model, ["input", "reasoning", "contextWindow", "maxTokens", "cost"]),
        name: nameOf(model),
      })),
    // pi loads a provider's code at its first call. This one is cancelled, and has no credentials.
    loadProvider() {
      const signal = AbortSignal.abort();
      const onPayload = () => signal.throwIfAborted();
      ai.streamSimple(ctx.model, { messages: [] }, { apiKey: "none", signal, onPayload });
    },
    async snapshot({ id }) {
      const request = { ...nextRequest(), model: ctx.model };
      const { messages, tools = ai.getCurrentTools(messages) } = request;
      const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
      snapshots.set(id, request);
      return {
        id,
        sessionId: session.getSessionId(),
        model: nameOf(ctx.model),
        thinkingLevel: pi.getThinkingLevel(),
        tools: tools.map(({ name }) => name),
        tail: lastReply < 0 ? [] : withoutImageData(convertToLlm(messages.slice(lastReply))),
        running: Object.fromEntries(await Promise.all([...running.values()].map(outputSoFar))),
      };
    },
    release: ({ id }) => snapshots.delete(id),
    async stream({ snapshot, fresh, messages, blockImages, options }, signal, update) {
      const base = fresh ? { ...fresh, model: findModel(fresh.model) } : snapshots.get(snapshot);
      const { model, head, forcedPrompt, ...context } = base;
      if (!model) throw new Error(`pi has no model ${fresh?.model ?? "selected"}.`);
      messages = [...(base.messages ?? []), ...messages];
      if (snapshot) messages = await gates.rewriteContext({ messages });
      if (forcedPrompt) messages = withForcedPrompt(messages, forcedPrompt);
      context.messages = convertToLlm(messages).map((it) => (blockImages ? withoutImages(it) : it));
      const onPayload = async (payload, to) => ({
        ...(snapshot ? await gates.rewritePayload({ payload }) : payload),
        // A virtual model's request can go to a provider whose payloads have another form.
        ...(nameOf(to) === nameOf(model) && head),
      });
      const stream = registry.streamSimple(model, context, { ...options, onPayload, signal });
      for await (const event of stream)
        if ("delta" in event) update(pick(event, ["type", "delta"]));
      const message = await stream.result();
      const retryable = ai.isRetryableAssistantError(message);
      return { message, retryable, overflowed: ai.isContextOverflow(message, model.contextWindow) };
    },
  };
}
