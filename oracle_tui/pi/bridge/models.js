// Model calls: on a fresh context, or on a frozen copy of what the main agent last sent.
import * as ai from "@earendil-works/pi-ai";
import * as agent from "@earendil-works/pi-coding-agent";
import { nameOf, pick } from "./shapes.js";

export function modelPrimitives(pi, ctx) {
  const snapshots = new Map();
  let sent;
  pi.on("context_with_system", ({ messages }) => {
    sent = { messages, leaf: ctx.sessionManager.getLeafId(), model: nameOf(ctx.model) };
  });
  pi.on("before_provider_request", ({ payload }) => {
    if (sent)
      Object.assign(sent, {
        prompt: ctx.getSystemPrompt(),
        head: pick(payload, ["tools", "system", "instructions"]),
      });
  });

  /** The last request, as other extensions left it, and what the session has gained since. */
  function continuedRequest() {
    const branch = ctx.sessionManager.getBranch();
    const position = branch.findLastIndex((entry) => entry.id === sent?.leaf);
    const later = branch.slice(position + 1);
    const rewritten = later.some(({ type }) => type === "compaction" || type === "context_edit");
    if (position < 0 || rewritten || sent.model !== nameOf(ctx.model)) return undefined;
    let messages = agent.convertToLlm([
      ...sent.messages,
      ...later.flatMap(agent.sessionEntryToContextMessages),
    ]);
    // An extension can force a system prompt that is in no message.
    if (sent.prompt && sent.prompt !== ai.getCurrentSystemPrompt(sent.messages)) {
      const forced = {
        role: "system",
        content: sent.prompt,
        toolsAdded: ai.getCurrentTools(sent.messages),
        timestamp: 0,
      };
      messages = [forced, ...messages.filter(({ role }) => role !== "system")];
    }
    return { context: { messages }, head: sent.head };
  }

  /** What the session alone says. Before the first prompt it holds no system message. */
  function projectedRequest() {
    const messages = agent.convertToLlm(ctx.sessionManager.buildSessionProjection().messages);
    if (messages.some(({ role }) => role === "system")) return { context: { messages } };
    const known = new Map(
      pi
        .getAllTools()
        .map((tool) => [tool.name, pick(tool, ["name", "description", "parameters"])]),
    );
    return {
      context: {
        systemPrompt: ctx.getSystemPrompt(),
        tools: pi.getActiveTools().map((name) => known.get(name)),
        messages,
      },
    };
  }

  return {
    models: () =>
      ctx.modelRegistry.getAvailable().map((model) => ({
        ...pick(model, ["input", "reasoning", "contextWindow", "maxTokens", "cost"]),
        name: nameOf(model),
      })),
    snapshot({ id }) {
      const request = continuedRequest() ?? projectedRequest();
      const { messages, tools = ai.getCurrentTools(messages) } = request.context;
      const [model, thinkingLevel] = [ctx.model, pi.getThinkingLevel()];
      snapshots.set(id, {
        ...request,
        model,
        thinkingLevel,
        sessionId: ctx.sessionManager.getSessionId(),
      });
      const tail = messages.slice(
        Math.max(
          0,
          messages.findLastIndex(({ role }) => role === "assistant"),
        ),
      );
      return {
        id,
        model: nameOf(model),
        thinkingLevel,
        tools: tools.map(({ name }) => name),
        tail,
      };
    },
    release: ({ id }) => void snapshots.delete(id),
    async stream({ snapshot, messages, options, ...fresh }, signal, update) {
      const base = snapshot
        ? snapshots.get(snapshot)
        : {
            ...fresh,
            model: fresh.model
              ? ctx.modelRegistry.getAvailable().find((model) => nameOf(model) === fresh.model)
              : ctx.model,
            context: { systemPrompt: fresh.systemPrompt, messages: [] },
          };
      if (!base?.model)
        throw Object.assign(new Error(`pi has no model ${fresh.model ?? "selected"}.`), {
          code: "model_not_found",
        });
      const stream = ctx.modelRegistry.streamSimple(
        base.model,
        { ...base.context, messages: [...base.context.messages, ...messages] },
        {
          sessionId: base.sessionId,
          reasoning: base.thinkingLevel === "off" ? undefined : base.thinkingLevel,
          thinkingBudgets: pi.getSettings().thinkingBudgets,
          onPayload: (payload) => ({ ...payload, ...base.head }),
          signal,
          ...options,
        },
      );
      for await (const event of stream)
        if ("delta" in event) update(pick(event, ["type", "delta"]));
      const message = await stream.result();
      return {
        message,
        retryable: ai.isRetryableAssistantError(message),
        overflowed: ai.isContextOverflow(message, base.model.contextWindow),
      };
    },
  };
}
