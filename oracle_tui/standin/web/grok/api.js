// The requests that Grok's page makes.

import { drain, openSocket, request, sleep, switches } from "../state.js";

const CHATS = "/rest/app-chat/conversations";
const UPLOADS = "/http/upload-file-v2";

async function step(path, options) {
  const response = await request(path, options);
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

function uploadDirectly(file) {
  const headers = { "X-File-Name": encodeURIComponent(file.name) };
  return step(`${UPLOADS}/direct`, { method: "POST", body: file, headers });
}

async function uploadReserved(file) {
  const json = { fileName: file.name, sizeBytes: file.size };
  const { uploadId, uploadUrl } = await step(`${UPLOADS}/init`, { method: "POST", json });
  await step(uploadUrl, { method: "PUT", body: file });
  return step(`${UPLOADS}/complete`, { method: "POST", json: { uploadId } });
}

export async function upload(file) {
  let reply = await (switches.upload_flow === "direct" ? uploadDirectly : uploadReserved)(file);
  for (let wait = 0; reply.status === "PROCESSING"; wait = 0.25) {
    if (wait) await sleep(wait);
    reply = await step(`${UPLOADS}/status?uploadId=${reply.uploadId}`);
  }
  return { id: reply.fileMetadataId, name: reply.fileName };
}

// The page draws none of this, but the real one asks for it at each load.
export function readAccount() {
  drain(request("/rest/auth/get-user"));
  drain(request("/rest/modes", { method: "POST", json: {} }));
  drain(request(`${CHATS}?pageSize=60`));
}

export async function readRecord(conversationId) {
  const chat = `${CHATS}/${conversationId}`;
  const { responseNodes } = await step(`${chat}/response-node?includeThreads=true`).catch(() => ({}));
  const json = { responseIds: responseNodes?.map(({ responseId }) => responseId) };
  if (responseNodes) drain(request(`${chat}/load-responses`, { method: "POST", json }));
}

// Gives the id that the server made for the question.
export function send(message, attachments, mode, conversationId) {
  const question = { message, fileAttachments: attachments.map(({ id }) => id) };
  return (switches.transport === "socket" ? overSocket : overLines)(question, mode, conversationId);
}

export const stop = (conversationId) =>
  request(`${CHATS}/${conversationId}/stop-inflight-responses`, { method: "POST" });

function overSocket(question, model, conversationId) {
  const socket = openSocket("/ws/mgw/");
  const session_id = crypto.randomUUID();
  const emit = (event) => socket.send(JSON.stringify({ session_id, event }));
  socket.onopen = () => {
    emit({ type: "session.create", session: { model, conversation_id: conversationId } });
    emit({ type: "response.create", ...question });
  };
  return new Promise((resolve, reject) => {
    socket.onclose = () => reject(new Error("Something went wrong."));
    socket.onmessage = ({ data }) => {
      const { event } = JSON.parse(data);
      if (event.type === "response.created") resolve(event.response.parent_response_id);
      if (event.type === "k") resolve(event.v);
      if (["response.done", "error", "k"].includes(event.type)) socket.close();
    };
  });
}

async function overLines(question, modeId, conversationId) {
  const path = conversationId ? `${CHATS}/${conversationId}/responses` : `${CHATS}/new`;
  const response = await request(path, { method: "POST", json: { ...question, modeId } });
  if (!response.ok) throw new Error("Something went wrong.");
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let lines = "";
  while (lines.split("\n").length < 3) {
    const { value, done } = await reader.read();
    if (done) throw new Error("Something went wrong.");
    lines += value;
  }
  return JSON.parse(lines.split("\n")[1]).result.response.userResponse.responseId;
}
