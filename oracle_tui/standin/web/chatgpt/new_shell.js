// The markup of ChatGPT's web app since September 2026.

import {
  asControl,
  copyButton,
  fill,
  h,
  iconButton,
  menuButton,
  set,
  textButton,
  when,
} from "../dom.js";
import { t } from "../labels.js";
import { withUploadMenu } from "../layout.js";
import { recordClick, switches } from "../state.js";
import { answerBody, chips } from "../turn_parts.js";
import { download } from "./api.js";
import { answerNow, hasActions, outcome, progress, replaceFileLinks } from "./shared_parts.js";
import { toolRows } from "./tools.js";

// Pro really does say "medium".
const EFFORTS = {
  Instant: "none",
  Medium: "medium",
  High: "high",
  "Extra High": "max",
  Pro: "medium",
};
const BODY = { dir: "auto", "data-markdown-text-style": "assistant-message" };
const EDITOR = { class: "ProseMirror ui-editor", "data-composer-markdown": "", dir: "auto" };

export const provisionalId = () => `local-chatgpt%3A${crypto.randomUUID()}`;
export const main = { "data-app-shell-focus-area": "main" };
export const thread = {
  "data-chatgpt-conversation-selection-target": true,
  "data-thread-find-target": "conversation",
};

export const picker = {
  trigger: {
    "aria-label": t("Select ChatGPT model"),
    "data-codex-intelligence-trigger": true,
    "data-composer-navigation-target": "reasoning",
  },
  label(trigger, tier) {
    set(trigger, { "data-selected-reasoning-effort": EFFORTS[tier.label] });
    const sizer = h("span", { "aria-hidden": true, class: "ui-unseen" }, t("Thinking effort"));
    fill(trigger, h("span", {}, sizer, h("span", {}, t(tier.label))));
  },
  content: { "data-model-picker-view": "simple" },
  toggle: { "data-model-picker-view-toggle": true },
  item: { "data-reasoning-slider": true },
  slider: { "data-model-picker-power-slider": "" },
};

export const mode = {
  group: { role: "group", "aria-label": t("Composer mode") },
  button: (chosen) => ({ "aria-pressed": chosen }),
  editorName: (working) => t(working ? "Work with ChatGPT" : "Ask ChatGPT"),
};

export const composer = {
  attachesPastes: true,
  editor: EDITOR,
  chips: { "data-composer-attachments": "" },
  decoy: () => h("textarea", { id: "pending-home-input", placeholder: t("Ask ChatGPT") }),
  chip: (attachment, remove, unpaste) =>
    h(
      "div",
      { control: "chip", class: "ui-chip", "aria-busy": !!attachment.busy },
      h("span", {}, attachment.name),
      progress(attachment),
      attachment.pasted && textButton("Show in text field", unpaste),
      iconButton("Remove", { "aria-label": `${t("Remove")} ${attachment.name}`, ...remove }),
    ),
  send(state, attributes) {
    if (state === "empty") return iconButton("Start Voice");
    return iconButton("Send", { type: "submit", ...attributes });
  },
  stop: (attributes) => iconButton("Stop", attributes),
};

export function form(composer, pickerElement) {
  const input = (label, accept) =>
    composer.fileInput({ accept, "aria-label": t(label), class: "hidden ui-hidden" });
  const files = input("Attach files");
  const plus = { "data-composer-navigation-target": "add-context" };
  return h(
    "form",
    { "data-chatgpt-composer": "", "data-thread-find-composer": true, class: "ui-composer" },
    input("Attach photos or videos", "image/*,video/*"),
    input("Attach photos", "image/*"),
    asControl("file_input", files),
    composer.chips,
    h(
      "div",
      { "data-composer-body": "", class: "ui-row" },
      withUploadMenu(iconButton("Add files and more", plus), files, () => toolRows(composer)),
      asControl("editor", composer.editor.element),
      pickerElement,
      iconButton("Dictate", { "aria-busy": false }),
      composer.actionSlot,
    ),
  );
}

export function markPlacement(holder, formElement, conversationId) {
  set(holder, { "data-map-composer-conversation": conversationId });
  set(formElement, { "data-composer-placement": conversationId ? "thread" : "home" });
}

export function hiddenComposer() {
  const textbox = { contenteditable: true, role: "textbox", "aria-label": t("Ask ChatGPT") };
  const editor = h("div", { ...textbox, ...EDITOR, translate: "no" });
  const attributes = { "data-chatgpt-composer": "", "data-composer-placement": "home", hidden: "" };
  return h("form", attributes, h("input", { type: "file" }), editor, iconButton("Stop"));
}

export function exchange(turn, index) {
  const key = `fallback-turn-${index}`;
  const content = h(
    "div",
    { "data-content-search-turn-key": key },
    question(turn, `${key}:0:user`),
    activity(turn),
    outcome(turn, (html) => answer(turn, html, `${key}:2:assistant`)),
    hasActions(turn) && actions(turn),
  );
  return h("div", { control: "turn", "data-turn-key": turn.messageId }, content);
}

function question(turn, key) {
  const text = h("div", { class: "whitespace-pre-wrap ui-bubble" }, turn.text);
  const buttons = [iconButton("Share prompt", recordClick("share")), iconButton("Edit message")];
  const content = h(
    "div",
    { "data-content-search-unit-key": key },
    chips(turn.attachments),
    h("div", { "data-user-message-bubble": true }, text),
    h("div", { class: "turn-action-controls" }, copyButton("Copy message", turn.text), buttons),
  );
  const unit = {
    "data-chatgpt-search-unit-key": key,
    "data-chatgpt-search-message-ids": turn.messageId,
  };
  return h("div", {}, h("h4", { class: "sr-only" }, t("You said:")), h("div", unit, content));
}

function activity(turn) {
  const words = turn.phase === "thinking" ? t("Thinking") : `${t("Worked for")} ${turn.seconds}s`;
  const heading = [h("span", {}, words), answerNow(turn)];
  const preamble = { ...BODY, "data-markdown-text-tone": "primary" };
  return h(
    "div",
    {},
    h("span", { hidden: "", "data-chatgpt-agent-turn-start": "" }),
    !turn.quiet && h("div", { class: "group/activity-header ui-faint" }, heading),
    turn.preamble && h("div", preamble, h("p", {}, turn.preamble)),
  );
}

function answer(turn, html, key) {
  const body = answerBody(BODY, html, (language, text) => codeBlock(language, text, turn));
  replaceFileLinks(body, (label) => h("span", {}, label));
  const unit = { "data-content-search-unit-key": key, "data-chatgpt-search-unit-key": key };
  const ids = {
    "data-chatgpt-selection-conversation-id": turn.conversationId,
    "data-chatgpt-selection-message-id": turn.answerId,
  };
  const files = turn.files.map((name) => fileCard(turn, name));
  return h(
    "div",
    { control: "answer", ...unit, "data-chatgpt-search-message-ids": turn.answerId },
    h("h4", { class: "sr-only", "data-conversation-role": "assistant" }, t("ChatGPT said:")),
    h("div", ids, asControl("answer", body), files),
  );
}

function codeBlock(language, text, turn) {
  const header = h("div", { "data-markdown-copy": "exclude" }, language, copyButton("Copy", text));
  if (turn.sentHere || !switches.bare_code_blocks)
    return h("div", {}, header, h("pre", {}, h("code", {}, text)));
  const code = h("code", { style: "white-space: pre; display: block" }, text);
  return h("div", { "data-markdown-copy": "code-block" }, header, h("div", {}, code));
}

function fileCard(turn, path) {
  const name = path.split("/").at(-1);
  const button = iconButton("Download file", { hidden: "", onclick: () => download(turn, path) });
  const reveal = () => (button.hidden = false);
  const preview = iconButton(`${t("Open preview of")} ${name}`, { onfocus: reveal });
  return h("div", { class: "group/resource-row ui-chip", onpointerenter: reveal }, preview, button);
}

function actions(turn) {
  return h(
    "div",
    { class: "turn-action-controls" },
    copyButton("Copy", turn.copied, { control: "copy" }),
    h("span", { "aria-haspopup": "menu" }, iconButton("Rate response")),
    iconButton("Share", recordClick("share")),
    menuButton("Regenerate response", recordClick("regenerate")),
    menuButton("More actions"),
  );
}
