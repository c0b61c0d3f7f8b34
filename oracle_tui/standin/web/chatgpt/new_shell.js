// The markup of ChatGPT's web app since September 2026.

import { control, copier, fill, h, iconButton, rendered, set, textButton, when } from "../dom.js";
import { withUploadMenu } from "../frame.js";
import { t } from "../labels.js";
import { reporter } from "../state.js";
import { download } from "./api.js";
import {
  answerNow,
  answers,
  hasActions,
  images,
  notices,
  replaceFileLinks,
  sentFiles,
} from "./extras.js";

// Pro really does say "medium".
const EFFORT_MARKS = {
  Instant: "none",
  Medium: "medium",
  High: "high",
  "Extra High": "max",
  Pro: "medium",
};
const BODY = { dir: "auto", "data-markdown-text-style": "assistant-message" };

export const provisionalId = () => `local-chatgpt:${crypto.randomUUID()}`;
export const main = { "data-app-shell-focus-area": "main" };
export const thread = {
  "data-chatgpt-conversation-selection-target": true,
  "data-thread-find-target": "conversation",
};
export const decoy = () =>
  h("textarea", { id: "pending-home-input", placeholder: t("Ask ChatGPT") });

export const picker = {
  trigger: () => ({
    "aria-label": t("Select ChatGPT model"),
    "data-codex-intelligence-trigger": true,
    "data-composer-navigation-target": "reasoning",
  }),
  label(trigger, tier) {
    set(trigger, { "data-selected-reasoning-effort": EFFORT_MARKS[tier.label] });
    const measurement = h(
      "span",
      { "aria-hidden": true, class: "ui-unseen" },
      t("Thinking effort"),
    );
    fill(trigger, h("span", {}, measurement, h("span", {}, t(tier.label))));
  },
  content: { "data-model-picker-view": "simple" },
  toggle: { "data-model-picker-view-toggle": true },
  item: { "data-reasoning-slider": true },
  slider: { "data-model-picker-power-slider": "" },
};

export const mode = {
  group: () => ({ role: "group", "aria-label": t("Composer mode") }),
  button: (chosen) => ({ "aria-pressed": chosen }),
  editorName: (working) => t(working ? "Work with ChatGPT" : "Ask ChatGPT"),
};

export const composer = {
  attachesPastes: true,
  editor: () => ({
    class: "ProseMirror ui-editor",
    "data-composer-markdown": "",
    dir: "auto",
    translate: "no",
  }),
  chips: () => h("div", { "data-composer-attachments": "", class: "ui-row" }),
  chip(attachment, owner) {
    const unpaste = () => {
      owner.remove(attachment);
      owner.editor.text += attachment.pasted;
    };
    const remove = iconButton(`${t("Remove")} ${attachment.name}`, {
      onclick: () => owner.remove(attachment),
    });
    return control(
      "chip",
      h(
        "div",
        { class: "ui-chip", "aria-busy": !attachment.id },
        h("span", {}, attachment.name),
        !attachment.id && h("span", { role: "progressbar", class: "ui-progress" }),
        attachment.pasted && textButton("Show in text field", { onclick: unpaste }),
        control("chip", remove),
      ),
    );
  },
  send(state, action) {
    if (state === "empty") return iconButton("Start Voice");
    return control(
      "send",
      iconButton("Send", { type: "submit", disabled: when(state === "waiting"), ...action }),
    );
  },
  stop: (action) => control("stop", iconButton("Stop", action)),
};

export function form(owner, pickerElement) {
  const input = (label, accept) =>
    owner.fileInput({ accept, "aria-label": t(label), class: "hidden ui-hidden" });
  const files = input("Attach files");
  const plus = { "data-composer-navigation-target": "add-context" };
  return h(
    "form",
    { "data-chatgpt-composer": "", "data-thread-find-composer": true, class: "ui-composer" },
    input("Attach photos or videos", "image/*,video/*"),
    input("Attach photos", "image/*"),
    control("file_input", files),
    owner.chips,
    h(
      "div",
      { "data-composer-body": "", class: "ui-row" },
      control("plus", withUploadMenu(iconButton("Add files and more", plus), files)),
      control("editor", owner.editor.element),
      pickerElement,
      iconButton("Dictate", { "aria-busy": false }),
      owner.slot,
    ),
  );
}

export function place(holder, formElement, conversationId) {
  set(holder, { "data-map-composer-conversation": conversationId });
  set(formElement, { "data-composer-placement": conversationId ? "thread" : "home" });
}

export function hiddenComposer() {
  const editor = h("div", {
    contenteditable: true,
    role: "textbox",
    "aria-label": t("Ask ChatGPT"),
    ...composer.editor(),
  });
  const attributes = { "data-chatgpt-composer": "", "data-composer-placement": "home", hidden: "" };
  return h("form", attributes, h("input", { type: "file" }), editor, iconButton("Stop"));
}

export function exchange(turn, index) {
  const key = `fallback-turn-${index}`;
  return control(
    "turn",
    h(
      "div",
      { "data-turn-key": turn.messageId },
      h(
        "div",
        { "data-content-search-turn-key": key },
        question(turn, `${key}:0:user`),
        activity(turn),
        answers(turn, (html) => answer(turn, html, `${key}:2:assistant`)),
        images(turn),
        notices(turn),
        hasActions(turn) &&
          h(
            "div",
            { class: "turn-action-controls" },
            control("copy", iconButton("Copy", { onclick: copier(turn.copied) })),
            h("span", { "aria-haspopup": "menu" }, iconButton("Rate response")),
            iconButton("Share"),
            iconButton("Regenerate response", {
              "aria-haspopup": "menu",
              ...reporter("regenerate"),
            }),
            iconButton("More actions", { "aria-haspopup": "menu" }),
          ),
      ),
    ),
  );
}

function question(turn, key) {
  const bubble = h(
    "div",
    { "data-user-message-bubble": true },
    h("div", { class: "whitespace-pre-wrap ui-bubble" }, turn.text),
  );
  const actions = h(
    "div",
    { class: "turn-action-controls" },
    iconButton("Copy message", { onclick: copier(turn.text) }),
    iconButton("Share prompt"),
    iconButton("Edit message"),
  );
  return h(
    "div",
    {},
    h("h4", { class: "sr-only" }, t("You said:")),
    h(
      "div",
      { "data-chatgpt-search-unit-key": key, "data-chatgpt-search-message-ids": turn.messageId },
      h("div", { "data-content-search-unit-key": key }, sentFiles(turn), bubble, actions),
    ),
  );
}

function activity(turn) {
  const thinking = turn.phase === "thinking";
  const heading = thinking ? t("Thinking") : `${t("Worked for")} ${turn.seconds ?? 0}s`;
  return h(
    "div",
    {},
    h("span", { hidden: "", "data-chatgpt-agent-turn-start": "" }),
    !turn.quiet &&
      h(
        "div",
        { class: "group/activity-header ui-faint" },
        h("span", {}, heading),
        answerNow(turn),
      ),
    turn.preamble &&
      h("div", { ...BODY, "data-markdown-text-tone": "primary" }, h("p", {}, turn.preamble)),
  );
}

function answer(turn, html, key) {
  const code = (language, text) =>
    h(
      "div",
      {},
      h(
        "div",
        { "data-markdown-copy": "exclude" },
        language,
        iconButton("Copy", { onclick: copier(text) }),
      ),
      h("pre", {}, h("code", {}, text)),
    );
  const body = replaceFileLinks(rendered(h("div", BODY), html, code), (label) =>
    h("span", {}, label),
  );
  const unit = { "data-content-search-unit-key": key, "data-chatgpt-search-unit-key": key };
  const ids = {
    "data-chatgpt-selection-conversation-id": turn.conversationId,
    "data-chatgpt-selection-message-id": turn.answerId,
  };
  return control(
    "answer",
    h(
      "div",
      { ...unit, "data-chatgpt-search-message-ids": turn.answerId },
      h("h4", { class: "sr-only", "data-conversation-role": "assistant" }, t("ChatGPT said:")),
      h(
        "div",
        ids,
        control("answer", body),
        turn.files.map((name) => fileCard(turn, name)),
      ),
    ),
  );
}

function fileCard(turn, path) {
  const name = path.split("/").at(-1);
  const button = iconButton("Download file", { hidden: "", onclick: () => download(turn, path) });
  const reveal = () => (button.hidden = false);
  const preview = iconButton(`${t("Open preview of")} ${name}`, { onfocus: reveal });
  return h("div", { class: "group/resource-row ui-chip", onpointerenter: reveal }, preview, button);
}
