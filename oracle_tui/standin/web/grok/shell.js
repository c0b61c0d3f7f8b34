// The markup of Grok's web app. The old shell has no test ids on its messages.

import { asControl, copyButton, h, iconButton, menuButton, testId, when } from "../dom.js";
import { t } from "../labels.js";
import { withUploadMenu } from "../layout.js";
import { recordClick, switches } from "../state.js";
import { answerBody, chips, hasEnded, images, notices } from "../turn_parts.js";

const november = switches.november && switches.shell === "new";
const BODY = { class: "response-content-markdown markdown" };
const fallbackEditor = (attributes) =>
  h("textarea", { "aria-hidden": true, tabindex: -1, ...attributes });

export const composer = {
  editor: { class: "tiptap ProseMirror ui-editor", "aria-label": t("Ask Grok anything") },
  chips: { role: "list" },
  decoy: fallbackEditor,
  // Nothing on a chip says whether its upload has ended.
  chip({ name }, remove) {
    const content = [h("span", {}, name), iconButton("Remove attachment", remove)];
    return h("div", { control: "chip", role: "listitem", class: "ui-chip" }, content);
  },
  send(state, attributes) {
    const hidden = when(state === "empty");
    return iconButton(november ? "Send" : "Submit", {
      type: "submit",
      ...testId("chat-submit"),
      hidden,
      ...attributes,
    });
  },
  stop: (attributes) =>
    november
      ? iconButton("Stop", { ...testId("composer-stop"), ...attributes })
      : iconButton("Stop model response", { "data-composer-action": "stop", ...attributes }),
};

export function form(composer, pickerElement) {
  const files = composer.fileInput({ name: "files", class: "ui-hidden" });
  const editor = asControl("editor", composer.editor.element);
  return h(
    "form",
    { class: "ui-composer" },
    h("div", { control: "file_input", ...testId("drop-ui") }, asControl("file_input", files)),
    composer.chips,
    h(
      "div",
      { class: "ui-row" },
      withUploadMenu(iconButton("Attach"), files),
      fallbackEditor({ class: "ui-unseen" }),
      h("div", { control: "editor", ...testId("chat-input"), class: "ui-editor" }, editor),
      pickerElement,
      composer.actionSlot,
    ),
  );
}

export const exchange = (turn) => [question(turn), answer(turn)];

const response = (id, side, ...content) =>
  h("div", { control: "turn", id: when(id, `response-${id}`), class: side }, content);

function bubble(role, attributes, ...content) {
  const id = when(switches.shell === "new", `${role}-message`);
  return h("div", { dir: "auto", ...testId(id), ...attributes }, content);
}

function question(turn) {
  const text = h("div", BODY, h("p", {}, turn.text));
  return response(
    turn.messageId,
    "items-end",
    chips(turn.attachments),
    bubble("user", { class: "message-bubble ui-bubble" }, text),
    h("div", { class: "action-buttons" }, iconButton("Edit"), copyButton("Copy", turn.text)),
  );
}

function answer(turn) {
  const words = turn.phase === "thinking" ? t("Thinking") : `${t("Thought for")} ${turn.seconds}s`;
  const thinking = [!turn.quiet && words, turn.preamble && h("p", {}, turn.preamble)];
  const message = bubble(
    "assistant",
    { control: "answer", class: "message-bubble" },
    h("h3", { class: "sr-only" }, "Grok"),
    november
      ? h("div", { ...testId("conversation-trace-slot"), class: "ui-faint" }, thinking)
      : h("div", { class: "thinking-container ui-faint" }, thinking),
    asControl("answer", answerBody(BODY, turn.html, codeBlock)),
    images(turn),
    chips(turn.files),
  );
  const footer = [notices(turn), hasEnded(turn) && actions(turn)];
  return response(turn.answerId, "items-start", message, footer);
}

function codeBlock(language, text) {
  const header = h("div", {}, h("span", {}, language), copyButton("Copy", text));
  return h("div", testId("code-block"), header, h("pre", {}, h("code", {}, text)));
}

function actions(turn) {
  const buttons = [
    iconButton("Regenerate", recordClick("regenerate")),
    iconButton("Read aloud"),
    copyButton(november ? "Copy response" : "Copy", turn.copied, { control: "copy" }),
    menuButton("Like", recordClick("vote")),
    menuButton("Dislike", recordClick("vote")),
    menuButton("More actions"),
  ];
  if (!november) return h("div", { class: "action-buttons" }, buttons);
  const toolbar = h("div", { role: "toolbar", "aria-label": t("Response actions") }, buttons);
  return h("div", testId("response-footer-actions"), toolbar);
}
