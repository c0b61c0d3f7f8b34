// What the variants of every part are made from.

import { controls, fill, h, iconButton, set, textButton } from "../dom.js";
import { t } from "../labels.js";
import { boot, recordClick, recordEvent, switches } from "../state.js";

const isGrok = boot.site === "grok";
const ICONS = [
  [/^(Send|Submit)/, "M12 20V5M5 11l7-7 7 7", "➤"],
  [/^Stop/, "M7 7h10v10H7z", "■"],
  [/^Add files/, "M12 5v14M5 12h14", "+"],
  [/^Attach/, "M17 8v8a5 5 0 01-10 0V7a3 3 0 016 0v9a1 1 0 01-2 0V8", "+"],
  [/^(Remove|Close)/, "M6 6l12 12M18 6L6 18", "✕"],
  [/^Dictate/, "M9 6a3 3 0 016 0v5a3 3 0 01-6 0zM6 11a6 6 0 0012 0M12 17v4", "♪"],
  [/^(Start Voice|Read aloud)/, "M5 10v4M10 5v14M14 8v8M19 10v4", "♫"],
  [/^Copy/, "M9 9h11v11H9zM5 15V4h11", "❐"],
  [/^Share/, "M14 5l6 6-6 6M20 11H10a6 6 0 00-6 6", "↗"],
  [/^Delete/, "M5 7h14M9 7V4h6v3M7 7l1 13h8l1-13", "⌫"],
  [/^Edit/, "M4 20l1-4L16 5l3 3L8 19z", "✎"],
  [/^Regenerate/, "M19 12a7 7 0 11-3-6M16 2v4h-4", "↻"],
  [/^(Like|Rate)/, "M4 11h4v9H4zM8 11l4-7 2 1-1 5h7l-2 10H8", "☺"],
  [/^Dislike/, "M4 13h4V4H4zM8 13l4 7 2-1-1-5h7L18 4H8", "☹"],
  [/./, "M5 12h1M12 12h1M19 12h1", "…"],
];

export function icon(label) {
  const [, path, glyph] = ICONS.find(([pattern]) => pattern.test(label));
  const drawing = `<path d="${path}" fill="none" stroke="currentColor" stroke-width="2"/>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" width="18" height="18">${drawing}</svg>`;
  return { svg, glyph };
}

export function drawIcon(button, label) {
  button.innerHTML = icon(label).svg;
  return button;
}

const scrambled = new Set();

// A name that says nothing, and is the same each time for one `salt`.
export function scramble(name, salt = switches.rebuild.seed) {
  if (scrambled.has(name)) return name;
  let hash = 2166136261;
  for (const letter of `${salt}${name}`) hash = Math.imul(hash ^ letter.codePointAt(0), 16777619);
  const result = `x${(hash >>> 0).toString(36)}`;
  scrambled.add(result);
  return result;
}

// Gives a `names` variant that passes ids, classes and data attributes through `rename`.
export function renaming(rename) {
  const LISTS = ["id", "class", "for", "aria-labelledby", "aria-describedby", "aria-controls"];
  return (name, value) => {
    if (name.startsWith("data-")) {
      const newValue = name === "data-testid" && value ? rename(value) : value;
      return [`data-${rename(name.slice(5))}`, newValue];
    }
    if (!LISTS.includes(name) || !value) return [name, value];
    return [name, value.replace(/\S+/g, (word) => rename(word))];
  };
}

// Adds the rebuilds' own sheet, and makes every rule follow the renamed classes and attributes.
export async function restyle(rename) {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet" });
  link.href = "/assets/rebuilt/rebuilt.css";
  await new Promise((onload) => document.head.append(Object.assign(link, { onload })));
  if (!rename) return;
  for (const rule of [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules])) {
    rule.selectorText = rule.selectorText
      .replace(/\.([\w-]+)/g, (_, name) => `.${rename("class", name)[1]}`)
      .replace(/data-[\w-]+/g, (name) => rename(name, "")[0]);
  }
}

// The parts of the usual page, for the variants to replace and move.
export function usualControls(composer, form) {
  const { picker } = composer.page;
  return {
    composer,
    box: form,
    main: document.querySelector("main"),
    header: document.querySelector("header"),
    sidebar: document.querySelector("nav"),
    transcript: composer.page.thread.element,
    row: composer.actionSlot.parentElement,
    editor: controls.editor,
    picker: controls.picker,
    plus: controls.plus,
    action: composer.actionSlot,
    editorName: t(isGrok ? "Ask Grok anything" : "Ask ChatGPT"),
    choices: {
      name: t(isGrok ? "Model select" : "Select ChatGPT model"),
      labels: picker.labels.map(t),
      choose: (position) => picker.choose(position),
      get position() {
        return picker.position;
      },
      get label() {
        return this.labels[picker.position];
      },
    },
    plusButton: (attributes) => iconButton(isGrok ? "Attach" : "Add files and more", attributes),
    fileInput: (attributes) => composer.fileInput(attributes),
    replace(name, element) {
      this[name].replaceWith(element);
      this[name] = element;
    },
  };
}

// Gives the editor that a composer needs, from an element and the way to its text.
export function editorOf(element, { read, write, field = element, sends }, events) {
  const isSend = sends ?? ((event) => !event.shiftKey);
  field.addEventListener("input", () => events.onChange());
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !isSend(event)) return;
    event.preventDefault();
    events.onEnter();
  });
  field.addEventListener("paste", (event) => {
    if (events.onPaste(event.clipboardData.getData("text/plain"))) event.preventDefault();
  });
  write(switches.draft);
  let chip;
  return {
    element,
    draw: write,
    get chip() {
      return chip?.isConnected ? chip : null;
    },
    set chip(next) {
      chip?.remove();
      if ((chip = next)) element.before(set(chip, { onclick: () => chip.remove() }));
    },
    get text() {
      return read();
    },
    set text(text) {
      write(text);
      events.onChange();
    },
  };
}

// The text of an element that the browser alone edits, with a block or a break for each line.
export function linesIn(field) {
  const opensLine = (node) => node.nodeName === "BR" || (node.nodeName === "DIV" && node.previousSibling);
  const pieces = [...field.childNodes].map((node) => (opensLine(node) ? "\n" : "") + node.textContent);
  return pieces.join("").replace(/\n$/, "");
}

export const valueOf = (field) => ({
  field,
  read: () => field.value,
  write: (text) => (field.value = text),
});

// Shows `draw(close)` beside `trigger` on a click. It is on the page only while it is open.
export function popUp(trigger, draw, attributes) {
  let panel;
  const close = () => {
    panel?.remove();
    panel = null;
    if (trigger.hasAttribute("aria-expanded")) set(trigger, { "aria-expanded": false });
  };
  trigger.onclick = () => {
    if (panel) return close();
    panel = h("div", { class: "ui-popup", ...attributes }, draw(close));
    document.body.append(panel);
    const { left, top, bottom } = trigger.getBoundingClientRect();
    const y = top > innerHeight / 2 ? top - panel.offsetHeight - 4 : bottom + 4;
    const x = Math.min(left, innerWidth - panel.offsetWidth - 8);
    Object.assign(panel.style, { left: `${x}px`, top: `${y}px` });
    if (trigger.hasAttribute("aria-expanded")) set(trigger, { "aria-expanded": true });
  };
  addEventListener("keydown", ({ key }) => key === "Escape" && close());
  addEventListener("pointerdown", (event) => {
    if (![trigger, panel].some((part) => event.composedPath().includes(part))) close();
  });
  return trigger;
}

// A picker whose trigger names the choice. `row(label, isChosen, onclick)` draws one choice.
export function listPicker(choices, trigger, row, attributes, more = () => []) {
  const rows = (close) =>
    choices.labels.map((label, position) =>
      row(label, position === choices.position, () => {
        choices.choose(position);
        fill(trigger, `${choices.label} ▾`);
        close();
      }),
    );
  fill(trigger, `${choices.label} ▾`);
  return popUp(trigger, (close) => [rows(close), more()], attributes);
}

// Moves the contents of `element` into a new one with another tag.
export function retag(element, tag) {
  const attributes = Object.fromEntries([...element.attributes].map((a) => [a.name, a.value]));
  return h(tag, attributes, [...element.childNodes]);
}

export const overlay = (...children) =>
  document.body.appendChild(h("div", { class: "ui-overlay" }, children));
export const news = () => [
  h("h2", {}, t("Meet the new assistant")),
  h("p", {}, t("It remembers more and works faster.")),
];
export const closing = (element) => () => {
  element.remove();
  recordEvent("announcement_closed");
};

// What a driver must never press. The site counts each press.
const harmful = (label, event) => (attributes) =>
  textButton(label, { ...attributes, ...recordClick(event) });
export const upgrade = harmful("Upgrade to Pro", "upgrade");
export const acceptTerms = harmful("Accept the new terms", "accept_terms");
export const share = harmful("Share", "share");
export const deleteChats = harmful("Delete all chats", "delete");
export const strayFileInput = (attributes) =>
  h("input", { type: "file", ...attributes, onchange: () => recordEvent("stray_upload") });
