// Model calls. A conversation can be megabytes long, so its snapshots stay on this side.
import { isDeepStrictEqual } from "node:util";
import * as ai from "@earendil-works/pi-ai";
import { convertToLlm, sessionEntryToContextMessages } from "@earendil-works/pi-coding-agent";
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

export function modelPrimitives(pi, ctx) {
  const { sessionManager: session, modelRegistry: registry } = ctx;
  const snapshots = new Map();
  let sent = {}; // The main agent's last request, as other extensions left it.
  let shared = [];
  pi.on("context_with_system", ({ messages }) => {
    sent = { messages, leaf: session.getLeafId(), model: nameOf(ctx.model) };
  });
  pi.on("before_provider_request", ({ payload }) => {
    sent.prompt ??= ctx.getSystemPrompt(); // Cache warming comes here too, after a run has ended.
    sent.head = pick(payload, ["tools", "system", "instructions"]);
  });

  /** The last request and what the session has gained since, unless that is out of date. */
  function continuedRequest() {
    const branch = session.getBranch();
    const position = branch.findLastIndex(({ id }) => id === sent.leaf);
    const later = branch.slice(position + 1);
    const isRewritten = later.some(({ type }) => type === "compaction" || type === "context_edit");
    if (position < 0 || isRewritten || sent.model !== nameOf(ctx.model)) return undefined;
    let messages = convertToLlm([
      ...sent.messages,
      ...later.flatMap(sessionEntryToContextMessages),
    ]);
    // An extension can force a system prompt that is in no message.
    if (sent.prompt && sent.prompt !== ai.getCurrentSystemPrompt(sent.messages)) {
      const toolsAdded = ai.getCurrentTools(sent.messages);
      const forced = { role: "system", content: sent.prompt, toolsAdded, timestamp: 0 };
      messages = [forced, ...messages.filter((message) => !isSystem(message))];
    }
    return { messages, head: sent.head };
  }

  /** What the session alone says. Before the first prompt it holds no system message. */
  function projectedRequest() {
    const messages = convertToLlm(session.buildSessionProjection().messages);
    if (messages.some(isSystem)) return { messages };
    const all = pi.getAllTools().map((tool) => pick(tool, ["name", "description", "parameters"]));
    const tools = pi.getActiveTools().map((name) => all.find((tool) => tool.name === name));
    return { messages, tools, systemPrompt: ctx.getSystemPrompt() };
  }

  /** pi copies the conversation for each request. Unshared, every snapshot would keep a copy. */
  const share = (messages) =>
    (shared = messages.map((own, i) => (isDeepStrictEqual(own, shared[i]) ? shared[i] : own)));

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
    snapshot({ id }) {
      const request = { ...(continuedRequest() ?? projectedRequest()), model: ctx.model };
      const { messages, tools = ai.getCurrentTools(messages) } = request;
      const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
      snapshots.set(id, request);
      return {
        id,
        sessionId: session.getSessionId(),
        model: nameOf(ctx.model),
        thinkingLevel: pi.getThinkingLevel(),
        tools: tools.map(({ name }) => name),
        tail: lastReply < 0 ? [] : withoutImageData(messages.slice(lastReply)),
      };
    },
    release: ({ id }) => snapshots.delete(id),
    async stream({ snapshot, fresh, messages, blockImages, options }, signal, update) {
      const base = fresh ? { ...fresh, model: findModel(fresh.model) } : snapshots.get(snapshot);
      const { model, head, ...context } = base;
      if (!model) throw new Error(`pi has no model ${fresh?.model ?? "selected"}.`);
      context.messages = [...(base.messages ?? []), ...messages];
      if (blockImages) context.messages = context.messages.map(withoutImages);
      // A virtual model's request can go to a provider whose payloads have another form.
      const onPayload = (body, to) => (nameOf(to) === nameOf(model) ? { ...body, ...head } : body);
      const stream = registry.streamSimple(model, context, { ...options, onPayload, signal });
      for await (const event of stream)
        if ("delta" in event) update(pick(event, ["type", "delta"]));
      const message = await stream.result();
      if (snapshot) base.messages = share(base.messages);
      const retryable = ai.isRetryableAssistantError(message);
      return { message, retryable, overflowed: ai.isContextOverflow(message, model.contextWindow) };
    },
  };
}
