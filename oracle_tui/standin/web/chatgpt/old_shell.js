// The markup of ChatGPT's web app until September 2026.

import { control, copier, fill, h, iconButton, rendered, when } from "../dom.js";
import { withUploadMenu } from "../frame.js";
import { t } from "../labels.js";
import { reporter, switches } from "../state.js";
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

const testId = (id) => ({ "data-testid": id });

export const provisionalId = () => `WEB:${crypto.randomUUID()}`;
export const main = { id: "main" };
export const thread = { id: "thread" };
export const decoy = (attributes) =>
  h("textarea", { name: "prompt-textarea", placeholder: "Ask anything", ...attributes });
export const place = () => {};

export const picker = {
  trigger: () => ({ class: "__composer-pill" }),
  label: (trigger, tier) => fill(trigger, h("span", {}, t(tier.label))),
  content: testId("composer-intelligence-picker-content"),
  simple: testId("composer-model-picker-slider-simple-view"),
  advanced: testId("composer-model-picker-slider-advanced-view"),
  slider: { "data-model-reasoning-effort-slider": "" },
};

export const mode = {
  group: () => ({ role: "radiogroup" }),
  button: (chosen) => ({
    role: "radio",
    "aria-checked": chosen,
    "data-state": chosen ? "on" : "off",
  }),
  editorName: (working) => t(working ? "Work with ChatGPT" : "Chat with ChatGPT"),
};

export const composer = {
  attachesPastes: true,
  editor: () => ({ id: "prompt-textarea", class: "ProseMirror ui-editor", translate: "no" }),
  chips: () => h("div", { class: "ui-row" }),
  chip: (attachment, owner) =>
    control(
      "chip",
      h(
        "div",
        { role: "group", "aria-label": attachment.name, class: "ui-chip" },
        h("button", { type: "button", "aria-label": attachment.name }, attachment.name),
        !attachment.id && h("span", { role: "progressbar", class: "ui-progress" }),
        control("chip", iconButton("Remove file", { onclick: () => owner.remove(attachment) })),
      ),
    ),
  send(state, action) {
    const attributes = {
      id: "composer-submit-button",
      type: null,
      disabled: when(state !== "ready"),
    };
    return control(
      "send",
      iconButton("Send prompt", { ...attributes, ...testId("send-button"), ...action }),
    );
  },
  stop: (action) =>
    control(
      "stop",
      iconButton("Stop streaming", {
        id: "composer-submit-button",
        ...testId("stop-button"),
        ...action,
      }),
    ),
};

export function form(owner, pickerElement) {
  const input = (id, accept) => owner.fileInput({ id, accept, tabindex: -1, class: "ui-hidden" });
  const files = input("upload-files");
  const plus = { id: "composer-plus-btn", ...testId("composer-plus-btn") };
  return h(
    "form",
    { "data-type": "unified-composer", class: "group/composer ui-composer" },
    control("file_input", files),
    owner.chips,
    h(
      "div",
      { "data-composer-surface": true, class: "ui-row" },
      control("plus", withUploadMenu(iconButton("Add files and more", plus), files)),
      decoy({ class: "ui-hidden" }),
      control("editor", owner.editor.element),
      pickerElement,
      iconButton("Dictate button"),
      owner.slot,
    ),
    input("upload-photos", "image/*"),
    input("upload-camera", "image/*"),
  );
}

export function hiddenComposer() {
  return h(
    "form",
    { "data-type": "unified-composer", hidden: "" },
    iconButton("Stop streaming", testId("stop-button")),
  );
}

export function exchange(turn, index) {
  const section = (role, id, number, heading, ...children) =>
    control(
      "turn",
      h(
        "section",
        { ...testId(`conversation-turn-${number}`), "data-turn": role, "data-turn-id": id },
        h("h4", { class: "sr-only" }, t(heading)),
        h(
          "div",
          { class: role === "user" ? "group/turn-messages" : "group/turn-messages agent-turn" },
          ...children,
        ),
      ),
    );
  const asked = section("user", turn.messageId, 2 * index + 1, "You said:", question(turn));
  if (switches.accept_seconds && turn.running && !turn.answerId) return asked;
  return [
    asked,
    section(
      "assistant",
      turn.answerId,
      2 * index + 2,
      "ChatGPT said:",
      activity(turn),
      answers(turn, (html) => answer(turn, html)),
      images(turn),
      notices(turn),
      hasActions(turn) && actions(turn),
    ),
  ];
}

function question(turn) {
  return [
    h(
      "div",
      {
        "data-message-author-role": "user",
        "data-message-id": turn.messageId,
        class: "text-message",
      },
      sentFiles(turn),
      h("div", { class: "whitespace-pre-wrap ui-bubble" }, turn.text),
    ),
    h(
      "div",
      { role: "group", "aria-label": "Your message actions" },
      iconButton("Copy message", {
        ...testId("copy-turn-action-button"),
        onclick: copier(turn.text),
      }),
      iconButton("Edit message"),
    ),
  ];
}

function activity(turn) {
  if (turn.phase !== "thinking")
    return h("div", { class: "ui-faint" }, `${t("Thought for")} ${turn.seconds ?? 0}s`);
  const placeholder = t(turn.model.endsWith("-pro") ? "Pro thinking" : "Thinking");
  return [
    turn.preamble &&
      h(
        "div",
        { "data-message-author-role": "assistant" },
        h("div", { class: "markdown" }, h("p", {}, turn.preamble)),
      ),
    !turn.quiet &&
      h("div", {}, h("span", { class: "loading-shimmer ui-faint" }, placeholder), answerNow(turn)),
  ];
}

function answer(turn, html) {
  const code = (language, text) =>
    h(
      "pre",
      {},
      h("div", {}, h("div", {}, language), iconButton("Copy", { onclick: copier(text) })),
      h("div", { id: "code-block-viewer", dir: "ltr" }, h("div", { class: "cm-content" }, text)),
    );
  const fileButton = (label, name) =>
    h("button", { class: "behavior-btn", onclick: () => download(turn, name) }, label);
  const body = replaceFileLinks(
    rendered(h("div", { class: "markdown prose" }), html, code),
    fileButton,
  );
  const ids = { "data-message-id": turn.answerId, "data-message-model-slug": turn.model };
  return control(
    "answer",
    h(
      "div",
      { "data-message-author-role": "assistant", ...ids, class: "text-message" },
      control("answer", body),
    ),
  );
}

function actions(turn) {
  const copy = { ...testId("copy-turn-action-button"), onclick: copier(turn.copied) };
  // In the days of the flat menu, the button had its long name from the start.
  const name = turn.sentHere && switches.picker === "slider" ? "Copy" : "Copy response";
  return h(
    "div",
    { role: "group", "aria-label": "Response actions" },
    control("copy", iconButton(name, copy)),
    iconButton("Good response", {
      ...testId("good-response-turn-action-button"),
      ...reporter("vote"),
    }),
    iconButton("Bad response", {
      ...testId("bad-response-turn-action-button"),
      ...reporter("vote"),
    }),
    iconButton("Share"),
    iconButton("Switch model", { "aria-haspopup": "menu", ...reporter("regenerate") }),
    iconButton("More actions", { "aria-haspopup": "menu" }),
  );
}
