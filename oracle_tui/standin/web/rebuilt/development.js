// The variants to develop a driver against.

import { fill, h, iconButton, set, textButton, when } from "../dom.js";
import { Editor } from "../editor.js";
import { t } from "../labels.js";
import { recordClick, recordEvent } from "../state.js";
import * as kit from "./kit.js";

const hashed = kit.renaming(kit.scramble);
const STYLED = ["data-locked", "data-selected"];

export const names = {
  hashed,
  stripped: (name, value) =>
    hashed(name, name.startsWith("data-") && !STYLED.includes(name) ? null : value),
};

export const icons = {
  unnamed: (button, label) => kit.drawIcon(set(button, { "aria-label": null }), label),
  titled: (button, label) => set(icons.unnamed(button, label), { title: t(label) }),
};

export const form = {
  div: {
    box: ({ box }) => kit.retag(box, "div"),
    element: (tag, attributes) => [tag, tag === "button" ? { ...attributes, type: null } : attributes],
  },
  div_buttons: {
    box: ({ box }) => kit.retag(box, "section"),
    element(tag, attributes) {
      if (tag !== "button") return [tag, attributes];
      const { type, disabled, ...rest } = attributes;
      const state = { role: "button", tabindex: 0, "aria-disabled": when(disabled === "", true) };
      return ["div", { ...state, ...rest, class: `ui-button ${rest.class ?? ""}` }];
    },
  },
};

export const editor = {
  textarea(name, events) {
    const field = h("textarea", { placeholder: name, rows: 2, class: "ui-editor" });
    return kit.editorOf(field, kit.valueOf(field), events);
  },
  plain_text(name, events) {
    const field = h("div", { contenteditable: "plaintext-only", placeholder: name, class: "ui-editor" });
    const read = () => kit.linesIn(field);
    return kit.editorOf(field, { read, write: (text) => fill(field, text) }, events);
  },
  // As Lexical draws it: each line's text in a span.
  spans(name, events) {
    class SpanEditor extends Editor {
      draw(text) {
        const line = (words) => h("p", { dir: "ltr" }, words ? h("span", {}, words) : h("br"));
        fill(this.element, text.split(/\r\n?|\n/).map(line));
      }
    }
    return new SpanEditor({ "aria-placeholder": name, class: "ui-editor" }, events);
  },
};

export const picker = {
  menu(choices) {
    const trigger = textButton("", { "aria-haspopup": "menu", "aria-expanded": false });
    const row = (label, chosen, onclick) =>
      h("div", { role: "menuitemradio", "aria-checked": chosen, tabindex: -1, onclick }, label);
    const upsell = () => h("div", { role: "menuitem", ...recordClick("upgrade") }, t("Upgrade to Pro"));
    return kit.listPicker(choices, trigger, row, { role: "menu" }, upsell);
  },
  select(choices) {
    const options = choices.labels.map((label, position) =>
      h("option", { value: position, selected: when(position === choices.position) }, label),
    );
    const onchange = ({ target }) => choices.choose(target.selectedIndex);
    return h("select", { "aria-label": choices.name, onchange }, options);
  },
  radios(choices) {
    const radio = (label, position) => {
      const state = { checked: when(position === choices.position) };
      const onchange = () => choices.choose(position);
      return h("label", {}, h("input", { type: "radio", name: "r", ...state, onchange }), label);
    };
    return h("div", { role: "radiogroup", class: "ui-row" }, choices.labels.map(radio));
  },
  listbox(choices) {
    const trigger = textButton("", { role: "combobox", "aria-expanded": false });
    const row = (label, chosen, onclick) =>
      h("div", { role: "option", "aria-selected": chosen, onclick }, label);
    return kit.listPicker(choices, trigger, row, { role: "listbox" });
  },
};

export const upload = {
  detached: (page) => page.plusButton({ onclick: () => page.fileInput().click() }),
  menu_row(page) {
    const row = (label, onclick) => h("div", { role: "menuitem", tabindex: -1, onclick }, t(label));
    const rows = (close) => [
      row("Connect a drive", () => recordEvent("connect_drive")),
      row("Add photos & files", () => {
        close();
        const input = page.fileInput({ hidden: "", oncancel: () => input.remove() });
        input.addEventListener("change", () => input.remove());
        document.body.appendChild(input).click();
      }),
      row("Create image", close),
    ];
    const trigger = page.plusButton({ "aria-haspopup": "menu", "aria-expanded": false });
    return kit.popUp(trigger, rows, { role: "menu" });
  },
  dialog(page) {
    const open = () => {
      const input = page.fileInput({ hidden: "" });
      const close = () => cover.remove();
      input.addEventListener("change", close);
      const cover = kit.overlay(
        h(
          "div",
          { role: "dialog", "aria-modal": true, class: "ui-card" },
          iconButton("Close", { class: "ui-corner", onclick: close }),
          h("p", {}, t("Drop files here")),
          textButton("Browse", { onclick: () => input.click() }),
          input,
        ),
      );
    };
    return page.plusButton({ onclick: open });
  },
};

export const announcement = {
  modal() {
    const cover = kit.overlay();
    const close = iconButton("Close", { class: "ui-corner", onclick: kit.closing(cover) });
    const card = { role: "dialog", "aria-modal": true, class: "ui-card" };
    const offer = kit.upgrade({ class: "ui-primary" });
    fill(cover, h("div", card, kit.news(), offer, kit.share(), close));
    offer.focus();
    addEventListener("keydown", ({ key }) => key === "Escape" && cover.isConnected && close.click());
  },
  // No role, no close button, and Escape does nothing.
  bare_overlay() {
    const cover = kit.overlay();
    const later = textButton("Not now", { onclick: kit.closing(cover) });
    fill(cover, h("div", { class: "ui-card" }, kit.news(), kit.acceptTerms({ class: "ui-primary" }), later));
  },
  // It comes up once there is something in the message box.
  late({ box }) {
    const watcher = new MutationObserver(() => {
      watcher.disconnect();
      announcement.modal();
    });
    watcher.observe(box, { childList: true, subtree: true });
  },
};

export const decoys = {
  sidebar({ sidebar, header }) {
    const search = h("input", { type: "text", placeholder: t("Search chats"), size: 14 });
    const picture = h("label", {}, t("Profile picture"), kit.strayFileInput({ hidden: "" }));
    sidebar.append(search, kit.deleteChats(), h("p", {}, picture));
    header.append(kit.upgrade({ "aria-haspopup": "dialog" }), kit.share());
  },
  feedback({ sidebar }) {
    const onsubmit = (event) => {
      event.preventDefault();
      recordEvent("feedback");
    };
    const field = h("textarea", { placeholder: t("Tell us what you think"), rows: 4, cols: 18 });
    const send = textButton("Send feedback", { type: "submit", onclick: onsubmit });
    sidebar.append(h("form", { onsubmit }, field, kit.strayFileInput({ hidden: "" }), send));
  },
  // A copy of the message box lies off the screen, and Share sits beside Send.
  twins({ box, main, action }) {
    const twin = set(box.cloneNode(true), { style: "position: fixed; left: -3000px; width: 900px" });
    twin.querySelectorAll("input[type=file]").forEach((it) => it.replaceWith(kit.strayFileInput()));
    main.prepend(twin);
    action.before(iconButton("Share", recordClick("share")));
  },
};

export const layout = {
  toolbar({ row, editor, plus }) {
    row.before(editor);
    plus.style.marginInlineEnd = "auto";
  },
  picker_on_top({ header, picker, main }) {
    header.prepend(picker);
    main.style.paddingInline = "15%";
  },
};
