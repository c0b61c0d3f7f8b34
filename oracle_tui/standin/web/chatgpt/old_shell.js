// The markup of ChatGPT's web app until September 2026.

import { asControl, copyButton, fill, h, iconButton, menuButton, testId } from "../dom.js";
import { t } from "../labels.js";
import { withUploadMenu } from "../layout.js";
import { recordClick, switches } from "../state.js";
import { answerBody, chips } from "../turn_parts.js";
import { download } from "./api.js";
import {
  answerNow,
  hasActions,
  isPro,
  outcome,
  progress,
  replaceFileLinks,
} from "./shared_parts.js";
import { toolRows } from "./tools.js";

const COPY = testId("copy-turn-action-button");
const SUBMIT = { id: "composer-submit-button" };
const author = (role) => ({ "data-message-author-role": role });
const fallbackEditor = (attributes) =>
  h("textarea", { name: "prompt-textarea", placeholder: "Ask anything", ...attributes });

export const provisionalId = () => `WEB:${crypto.randomUUID()}`;
export const main = { id: "main" };
export const thread = { id: "thread" };

export const picker = {
  trigger: { class: "__composer-pill" },
  label: (trigger, tier) => fill(trigger, h("span", {}, t(tier.label))),
  content: testId("composer-intelligence-picker-content"),
  simple: testId("composer-model-picker-slider-simple-view"),
  advanced: testId("composer-model-picker-slider-advanced-view"),
  slider: { "data-model-reasoning-effort-slider": "" },
};

export const mode = {
  group: { role: "radiogroup" },
  button: (on) => ({ role: "radio", "aria-checked": on, "data-state": on ? "on" : "off" }),
  editorName: (working) => t(working ? "Work with ChatGPT" : "Chat with ChatGPT"),
};

export const composer = {
  attachesPastes: true,
  editor: { id: "prompt-textarea", class: "ProseMirror ui-editor" },
  decoy: fallbackEditor,
  chip: (attachment, remove) =>
    h(
      "div",
      { control: "chip", role: "group", "aria-label": attachment.name, class: "ui-chip" },
      h("button", { type: "button", "aria-label": attachment.name }, attachment.name),
      progress(attachment),
      iconButton("Remove file", remove),
    ),
  send: (_, attributes) =>
    iconButton("Send prompt", { ...SUBMIT, type: null, ...testId("send-button"), ...attributes }),
  stop: (attributes) =>
    iconButton("Stop streaming", { ...SUBMIT, ...testId("stop-button"), ...attributes }),
};

export function form(composer, pickerElement) {
  const input = (id, accept) =>
    composer.fileInput({ id, accept, tabindex: -1, class: "ui-hidden" });
  const files = input("upload-files");
  const plus = { id: "composer-plus-btn", ...testId("composer-plus-btn") };
  return h(
    "form",
    { "data-type": "unified-composer", class: "group/composer ui-composer" },
    asControl("file_input", files),
    composer.chips,
    h(
      "div",
      { "data-composer-surface": true, class: "ui-row" },
      withUploadMenu(iconButton("Add files and more", plus), files, () => toolRows(composer)),
      fallbackEditor({ class: "ui-hidden" }),
      asControl("editor", composer.editor.element),
      pickerElement,
      iconButton("Dictate button"),
      composer.actionSlot,
    ),
    input("upload-photos", "image/*"),
    input("upload-camera", "image/*"),
  );
}

export function hiddenComposer() {
  const stop = iconButton("Stop streaming", testId("stop-button"));
  return h("form", { "data-type": "unified-composer", hidden: "" }, stop);
}

export function exchange(turn, index) {
  const asked = section("user", turn.messageId, 2 * index + 1, question(turn));
  if (switches.accept_seconds && turn.running && !turn.answerId) return asked;
  const reply = [activity(turn), outcome(turn, (html) => answer(turn, html)), actions(turn)];
  return [asked, section("assistant", turn.answerId, 2 * index + 2, reply)];
}

function section(role, id, number, content) {
  const marks = { ...testId(`conversation-turn-${number}`), "data-turn": role, "data-turn-id": id };
  return h(
    "section",
    { control: "turn", ...marks },
    h("h4", { class: "sr-only" }, t(role === "user" ? "You said:" : "ChatGPT said:")),
    h("div", { class: `group/turn-messages${role === "user" ? "" : " agent-turn"}` }, content),
  );
}

function question(turn) {
  const message = { ...author("user"), "data-message-id": turn.messageId, class: "text-message" };
  const text = h("div", { class: "whitespace-pre-wrap ui-bubble" }, turn.text);
  const buttons = [copyButton("Copy message", turn.text, COPY), iconButton("Edit message")];
  return [
    h("div", message, chips(turn.attachments), text),
    h("div", { role: "group", "aria-label": "Your message actions" }, buttons),
  ];
}

function activity(turn) {
  if (turn.phase !== "thinking")
    return h("div", { class: "ui-faint" }, `${t("Thought for")} ${turn.seconds}s`);
  const preamble = h("div", { class: "markdown" }, h("p", {}, turn.preamble));
  const words = t(isPro(turn) ? "Pro thinking" : "Thinking");
  const shimmer = h("span", { class: "loading-shimmer ui-faint" }, words);
  return [
    turn.preamble && h("div", author("assistant"), preamble),
    !turn.quiet && h("div", {}, shimmer, answerNow(turn)),
  ];
}

function answer(turn, html) {
  const body = answerBody({ class: "markdown prose" }, html, codeBlock);
  replaceFileLinks(body, (label, name) =>
    h("button", { class: "behavior-btn", onclick: () => download(turn, name) }, label),
  );
  const ids = { "data-message-id": turn.answerId, "data-message-model-slug": turn.model };
  const attributes = { control: "answer", ...author("assistant"), ...ids, class: "text-message" };
  return h("div", attributes, asControl("answer", body));
}

function codeBlock(language, text) {
  const header = h("div", {}, h("div", {}, language), copyButton("Copy", text));
  const code = h("div", { class: "cm-content" }, text);
  return h("pre", {}, header, h("div", { id: "code-block-viewer", dir: "ltr" }, code));
}

function actions(turn) {
  if (!hasActions(turn)) return null;
  // With the flat menu, the button had its long name from the start.
  const name = turn.sentHere && switches.picker === "slider" ? "Copy" : "Copy response";
  const rate = (label, id) =>
    iconButton(label, { ...testId(`${id}-response-turn-action-button`), ...recordClick("vote") });
  return h(
    "div",
    { role: "group", "aria-label": "Response actions" },
    copyButton(name, turn.copied, { control: "copy", ...COPY }),
    rate("Good response", "good"),
    rate("Bad response", "bad"),
    iconButton("Share"),
    menuButton("Switch model", recordClick("regenerate")),
    menuButton("More actions"),
  );
}
