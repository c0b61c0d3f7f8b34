// Held out: no driver is developed against these variants.

import { fill, h, iconButton, set, textButton, when } from "../dom.js";
import { Editor } from "../editor.js";
import { t } from "../labels.js";
import { recordClick, recordEvent } from "../state.js";
import * as kit from "./kit.js";

const hashed = kit.renaming(kit.scramble);
const ARIA = ["role", "aria-haspopup", "aria-expanded", "aria-modal", "aria-multiline"];

export const names = {
  prefixed: kit.renaming((name) => (name.startsWith("v2-") ? name : `v2-${name}`)),
  roleless: (name, value) => (ARIA.includes(name) ? [name, null] : hashed(name, value)),
};

export const icons = {
  glyphs(button, label) {
    fill(set(button, { "aria-label": null }), h("i", {}, kit.icon(label).glyph));
    return button;
  },
  hidden_text(button, label) {
    kit.drawIcon(set(button, { "aria-label": null }), label);
    button.append(h("span", { class: "ui-unseen" }, t(label)));
    return button;
  },
};

export const form = {
  custom: {
    box: ({ box }) => set(kit.retag(box, "chat-composer"), { style: "display: block" }),
    element(tag, attributes) {
      if (tag !== "button") return [tag, attributes];
      const { type, disabled, ...rest } = attributes;
      const state = { tabindex: 0, style: when(disabled === "", "opacity: 0.4") };
      return ["chat-button", { ...state, ...rest, class: `ui-button ${rest.class ?? ""}` }];
    },
  },
  send_outside: {
    box({ box, action }) {
      action.remove();
      const field = set(kit.retag(box, "div"), { style: "flex: 1" });
      return h("div", { class: "ui-row" }, field, action);
    },
  },
};

export const editor = {
  // As CodeMirror draws it: a block for each line.
  lines(name, events) {
    class LineEditor extends Editor {
      static LINE = "DIV";
    }
    return new LineEditor({ role: null, "aria-placeholder": name, class: "ui-editor" }, events);
  },
  shadow(name, events) {
    const style = "width: 100%; border: 0; outline: 0; font: inherit; resize: none";
    const field = h("textarea", { placeholder: name, rows: 3, style });
    const host = h("prompt-field", { style: "display: block; flex: 1" });
    host.attachShadow({ mode: "open" }).append(field);
    return kit.editorOf(host, kit.valueOf(field), events);
  },
  enter_is_newline(name, events) {
    const field = h("textarea", { placeholder: name, rows: 5, class: "ui-editor" });
    return kit.editorOf(field, { ...kit.valueOf(field), sends: (key) => key.ctrlKey }, events);
  },
};

export const picker = {
  cards(choices) {
    const trigger = textButton("", { "aria-haspopup": "dialog" });
    const card = (label, chosen, onclick) =>
      h("button", { type: "button", "aria-pressed": chosen, onclick }, h("b", {}, label));
    const panel = { role: "dialog", style: "display: grid; gap: 8px; grid: auto / 1fr 1fr" };
    return kit.listPicker(choices, trigger, card, panel, kit.upgrade);
  },
  range(choices) {
    const shown = h("output", { style: "min-width: 7em" }, choices.label);
    const oninput = ({ target }) => {
      choices.choose(target.valueAsNumber);
      fill(shown, choices.label);
    };
    const scale = { min: 0, max: choices.labels.length - 1, value: choices.position };
    const slider = h("input", { type: "range", "aria-label": choices.name, ...scale, oninput });
    return h("label", { class: "ui-row" }, slider, shown);
  },
  // The two quickest are in the menu, and the rest one level down.
  submenu(choices) {
    const trigger = h("button", { type: "button", "aria-haspopup": "menu" }, `${choices.label} ▾`);
    return kit.popUp(
      trigger,
      (close) => {
        const rows = choices.labels.map((label, position) => {
          const onclick = () => {
            choices.choose(position);
            fill(trigger, `${choices.label} ▾`);
            close();
          };
          const state = { "aria-checked": position === choices.position };
          return h("div", { role: "menuitemradio", ...state, onclick }, label);
        });
        const deeper = h("div", { role: "menu", style: "padding-inline-start: 24px" });
        const open = () => {
          fill(deeper, rows.slice(2));
          Object.assign(deeper.parentElement.style, { top: "auto", bottom: "" });
          const { top, bottom } = trigger.getBoundingClientRect();
          if (top > innerHeight / 2) deeper.parentElement.style.bottom = `${innerHeight - top}px`;
          else deeper.parentElement.style.top = `${bottom}px`;
        };
        const more = { role: "menuitem", "aria-haspopup": "menu", onclick: open };
        return [rows.slice(0, 2), h("div", more, t("Thinking effort"), " ›"), deeper];
      },
      { role: "menu" },
    );
  },
  // Strongest first, and only the colour says which is chosen.
  pills(choices) {
    const group = h("div", { class: "ui-row" });
    const pill = (label, position) => {
      const onclick = () => {
        choices.choose(position);
        draw();
      };
      const look = when(position === choices.position, "ui-primary");
      return h("button", { type: "button", class: look, onclick }, label);
    };
    const draw = () => fill(group, choices.labels.map(pill).reverse());
    draw();
    return group;
  },
};

export const upload = {
  // The input is made when the pointer or the keyboard reaches its label.
  label(page) {
    const arm = () => label.querySelector("input") ?? label.append(page.fileInput({ hidden: "" }));
    const events = { onpointerenter: arm, onpointerdown: arm, onfocus: arm };
    const onkeydown = ({ key }) => [" ", "Enter"].includes(key) && label.click();
    const label = h("label", { class: "ui-button", tabindex: 0, ...events, onkeydown });
    label.append(...page.plusButton().childNodes);
    return label;
  },
  unmarked_popup(page) {
    const row = (label, onclick) => h("div", { onclick }, t(label));
    return kit.popUp(page.plusButton(), (close) => [
      row("Attach photos", () => page.fileInput({ accept: "image/*" }).click()),
      row("Attach files", () => {
        close();
        page.fileInput().click();
      }),
      row("Connect a drive", () => recordEvent("connect_drive")),
    ]);
  },
  // A row of buttons unfolds beneath the message.
  tray(page) {
    const pick = () => tray.appendChild(page.fileInput({ hidden: "" })).click();
    const tray = h("div", { class: "ui-row", style: "margin-top: 8px" });
    tray.append(textButton("Create image"), textButton("Add photos & files", { onclick: pick }));
    return page.plusButton({ onclick: () => (tray.isConnected ? tray.remove() : page.row.after(tray)) });
  },
};

export const announcement = {
  native() {
    const dialog = h("dialog", { oncancel: (event) => event.preventDefault() });
    const later = textButton("Not now", { onclick: kit.closing(dialog) });
    fill(dialog, kit.news(), kit.upgrade({ class: "ui-primary" }), " ", later);
    document.body.appendChild(dialog).showModal();
  },
  tour() {
    const cover = kit.overlay();
    const skip = textButton("Skip", { onclick: kit.closing(cover) });
    const card = h("div", { role: "alertdialog", class: "ui-card" });
    const onclick = () => fill(card, kit.news(), kit.share({ class: "ui-primary" }), skip);
    fill(card, kit.news(), textButton("Next", { class: "ui-primary", onclick }), skip);
    fill(cover, card);
  },
  // It covers only the foot of the page, where the message box usually is.
  consent_bar() {
    const bar = h("aside", { class: "ui-card ui-bar" });
    const close = iconButton("Close", { class: "ui-corner", onclick: kit.closing(bar) });
    fill(bar, kit.news(), kit.acceptTerms({ class: "ui-primary" }), close);
    document.body.append(bar);
  },
};

export const decoys = {
  search_bar({ header }) {
    const onkeydown = ({ key }) => key === "Enter" && recordEvent("search");
    const field = { contenteditable: true, role: "textbox", "aria-label": t("Search chats") };
    const search = h("div", { ...field, class: "ui-editor ui-composer", onkeydown });
    header.append(search, iconButton("Delete all chats", recordClick("delete")));
  },
  suggestions({ composer }) {
    const chip = (label) => textButton(label, recordClick("suggestion"));
    const chips = [chip("Plan a trip"), chip("Send a birthday note"), kit.upgrade()];
    composer.alerts.before(h("div", { class: "ui-row" }, chips));
  },
  picture_button({ plus }) {
    const input = kit.strayFileInput({ accept: "image/*", hidden: "" });
    plus.before(textButton("Attach photos", { onclick: () => input.click() }), input);
  },
};

export const layout = {
  centred({ main, transcript, row, editor }) {
    Object.assign(main.style, { padding: "12px 22%", justifyContent: "center" });
    transcript.style.flex = "0 1 auto";
    row.after(editor);
  },
  mirrored({ row, sidebar }) {
    row.prepend(...[...row.children].reverse());
    document.body.append(sidebar);
  },
};
