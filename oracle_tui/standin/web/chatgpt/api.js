// The requests that ChatGPT's page makes.

import { h } from "../dom.js";
import { boot, drain, request, switches } from "../state.js";

const ACCOUNT_READS = [
  "models",
  "settings/user",
  "conversations?offset=0&limit=28&order=updated",
  "gizmos/snorlax/sidebar?owned_only=true&limit=50",
];

export function api(path, options = {}) {
  const headers = {
    Authorization: `Bearer ${boot.accessToken}`,
    "ChatGPT-Account-Id": boot.accountId,
  };
  return request(`/backend-api/${path}`, { ...options, headers });
}

const post = (path, json) => checked(api(path, { method: "POST", json }));

async function checked(pending) {
  const response = await pending;
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(
    response.status < 500 && detail ? (detail.message ?? detail) : "Something went wrong.",
  );
}

export async function upload(file) {
  const details = { file_name: file.name, file_size: file.size, use_case: "my_files" };
  const reserved = switches.upload_flow === "reserved";
  const opening = reserved ? "files/upload_reservations" : "files";
  const { file_id, file_name, upload_url } = await (await post(opening, details)).json();
  if (switches.suggestions !== "absent")
    post("file_upload_action_suggestions", { file_name }).catch(console.warn);
  await checked(fetch(upload_url, { method: "PUT", body: file }));
  const closing = reserved ? `${opening}/${file_id}/claim_and_finish` : "files/process_upload_stream";
  await (await post(closing, { file_id, file_name })).text();
  return { id: file_id, name: file_name, size: file.size };
}

export async function send({ messageId, text, model, effort, hints }, attachments, thread) {
  const message = {
    id: messageId,
    author: { role: "user" },
    content: {
      content_type: "text",
      parts: [switches.markdown_escapes ? escapeMarkdown(text) : text],
    },
    metadata: { attachments: attachments.map(({ id, name, size }) => ({ id, name, size })) },
  };
  const response = await post("f/conversation", {
    action: "next",
    messages: [message],
    conversation_id: thread.conversationId,
    parent_message_id: thread.turns.at(-1)?.answerId ?? "client-created-root",
    model,
    thinking_effort: effort ?? undefined,
    system_hints: hints,
    conversation_mode: boot.project
      ? { kind: "gizmo_interaction", gizmo_id: boot.project.id }
      : { kind: "primary_assistant" },
    supported_encodings: ["v1"],
  });
  response.text().catch(console.warn);
  return messageId;
}

// The page draws none of this, but the real one asks for it at each load.
export function readAccount() {
  const reads = [request("/api/auth/session"), ...ACCOUNT_READS.map((path) => api(path))];
  if (boot.project) reads.push(api(`gizmos/${boot.project.id}/conversations?cursor=0`));
  reads.forEach(drain);
}

export const readRecord = (conversationId) =>
  drain(api(`conversations/${conversationId}?include_has_versions=true&num_turns=10`));

export function saveChoice({ model, effort }) {
  const query = new URLSearchParams({ model_slug: model, thinking_effort: effort ?? "" });
  api(`settings/user_last_used_model_config?${query}`, { method: "PATCH" });
}

export const prepare = () => post("f/conversation/prepare", { action: "next" }).catch(console.warn);
export const stop = (conversationId) =>
  post("stop_conversation", { conversation_id: conversationId }).catch(console.warn);

export async function download(turn, name) {
  const file = { message_id: turn.answerId, sandbox_path: `/mnt/data/${name}` };
  const path = `conversation/${turn.conversationId}/interpreter/download`;
  const found = await (await api(`${path}?${new URLSearchParams(file)}`)).json();
  if (found.download_url) h("a", { href: found.download_url, download: found.file_name }).click();
}

function escapeMarkdown(text) {
  return text
    .replace(/https?:\/\/\S+|[\\*_`#[\]]/g, (found) =>
      found.length > 1 ? `[${found}](${found})` : `\\${found}`,
    )
    .replace(/^ | $/gm, "&#x20;");
}
