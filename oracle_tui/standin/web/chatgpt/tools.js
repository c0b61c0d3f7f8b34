// Deep research and web search: rows in the plus menu that put a chip into the editor.

import { h } from "../dom.js";
import { t } from "../labels.js";
import { switches } from "../state.js";

const CONNECTOR = "connector_openai_deep_research";
const isNew = switches.shell === "new";
const TOOLS = {
  research: {
    title: "Deep research",
    detail: "Get a detailed report",
    hint: `${isNew ? "plugin" : "connector"}:${CONNECTOR}`,
    app: isNew ? `app://${CONNECTOR}` : null,
  },
  search: { title: "Web search", detail: "Find real-time news and info", hint: "search" },
};

export function putChip(editor, name) {
  const { title, hint, app } = TOOLS[name];
  const marks = app
    ? { "app-mention-path": app, "data-prompt-link-href": app }
    : { "data-inline-selection-pill": "", "data-system-hint-type": hint };
  const chip = h("span", { contenteditable: false, class: "ui-chip", ...marks }, t(title));
  editor.chip = Object.assign(chip, { tool: name });
}

// Work mode has no research.
export const toolRows = (composer) =>
  Object.entries(TOOLS)
    .filter(([name]) => switches.tools.includes(name))
    .filter(([name]) => name !== "research" || !composer.page.working)
    .map(([name, tool]) => ({ ...tool, choose: () => putChip(composer.editor, name) }));

// What the chosen tool adds to a message.
export function withTool(text, name) {
  const { hint, app } = TOOLS[name] ?? {};
  return { text: app ? `${text} [$app](${app})` : text, hints: hint ? [hint] : [] };
}

export function researchFrame({ answerId }) {
  const src = `${location.protocol}//assets.${location.host}/page/research/${answerId}/outer`;
  return h("iframe", { title: "internal://deep-research", src, class: "ui-frame" });
}
