// The markup of Grok's web app. The old shell has no test ids on its messages.

import { control, copier, h, iconButton, notice, rendered, textButton, when } from "../dom.js";
import { withUploadMenu } from "../frame.js";
import { t } from "../labels.js";
import { reporter, switches } from "../state.js";

export const decoy = (attributes) =>
  h("textarea", { "aria-hidden": true, tabindex: -1, ...attributes });

export const composer = {
  editor: () => ({
    class: "tiptap ProseMirror ui-editor",
    "aria-label": t("Ask Grok anything"),
    translate: "no",
  }),
  chips: () => h("div", { role: "list", class: "ui-row" }),
  // Nothing on a chip says whether its upload has ended.
  chip: (attachment, owner) =>
    control(
      "chip",
      h(
        "div",
        { role: "listitem", class: "ui-chip" },
        h("span", {}, attachment.name),
        control(
          "chip",
          iconButton("Remove attachment", { onclick: () => owner.remove(attachment) }),
        ),
      ),
    ),
  send(state, action) {
    const shown = { disabled: when(state !== "ready"), hidden: when(state === "empty") };
    return control(
      "send",
      iconButton("Submit", { type: "submit", "data-testid": "chat-submit", ...shown, ...action }),
    );
  },
  stop: (action) =>
    control(
      "stop",
      iconButton("Stop model response", { "data-composer-action": "stop", ...action }),
    ),
};

export function form(owner, pickerElement) {
  const files = owner.fileInput({ name: "files", class: "ui-hidden" });
  const input = h(
    "div",
    { "data-testid": "chat-input", class: "ui-editor" },
    control("editor", owner.editor.element),
  );
  return h(
    "form",
    { class: "ui-composer", onsubmit: (event) => event.preventDefault() },
    control("file_input", h("div", { "data-testid": "drop-ui" }, control("file_input", files))),
    owner.chips,
    h(
      "div",
      { class: "ui-row" },
      control("plus", withUploadMenu(iconButton("Attach"), files)),
      decoy({ class: "ui-unseen" }),
      control("editor", input),
      pickerElement,
      owner.slot,
    ),
  );
}

export const exchange = (turn) => [question(turn), answer(turn)];

function bubble(role, look, ...children) {
  const testId = when(switches.shell === "new", `${role}-message`);
  return h(
    "div",
    { dir: "auto", "data-testid": testId, class: `message-bubble ${look}` },
    ...children,
  );
}

function question(turn) {
  return control(
    "turn",
    h(
      "div",
      { id: when(turn.messageId, `response-${turn.messageId}`), class: "items-end" },
      turn.attachments.map((name) => h("div", { class: "ui-chip" }, name)),
      bubble(
        "user",
        "ui-bubble",
        h("div", { class: "response-content-markdown markdown" }, h("p", {}, turn.text)),
      ),
      h(
        "div",
        { class: "action-buttons" },
        iconButton("Edit"),
        iconButton("Copy", { onclick: copier(turn.text) }),
      ),
    ),
  );
}

function answer(turn) {
  const code = (language, text) =>
    h(
      "div",
      { "data-testid": "code-block" },
      h("div", {}, h("span", {}, language), iconButton("Copy", { onclick: copier(text) })),
      h("pre", {}, h("code", {}, text)),
    );
  const thinking =
    turn.phase === "thinking" ? t("Thinking") : `${t("Thought for")} ${turn.seconds ?? 0}s`;
  const ended = ["finished", "stopped"].includes(turn.phase);
  return control(
    "turn",
    h(
      "div",
      { id: when(turn.answerId, `response-${turn.answerId}`), class: "items-start" },
      control(
        "answer",
        bubble(
          "assistant",
          "",
          h("h3", { class: "sr-only" }, "Grok"),
          h(
            "div",
            { class: "thinking-container ui-faint" },
            !turn.quiet && thinking,
            turn.preamble && h("p", {}, turn.preamble),
          ),
          control(
            "answer",
            rendered(h("div", { class: "response-content-markdown markdown" }), turn.html, code),
          ),
          turn.images.map((src) => h("img", { src, alt: "Generated image", width: 64 })),
          turn.files.map((name) => h("div", { class: "ui-chip" }, name)),
        ),
      ),
      turn.banner && notice(turn.banner),
      turn.error && notice(h("p", {}, turn.error), textButton("Retry", reporter("retry"))),
      ended &&
        h(
          "div",
          { class: "action-buttons" },
          iconButton("Regenerate", reporter("regenerate")),
          iconButton("Read aloud"),
          control("copy", iconButton("Copy", { onclick: copier(turn.copied) })),
          iconButton("Like", { "aria-haspopup": "menu", ...reporter("vote") }),
          iconButton("Dislike", { "aria-haspopup": "menu", ...reporter("vote") }),
          iconButton("More actions", { "aria-haspopup": "menu" }),
        ),
    ),
  );
}
