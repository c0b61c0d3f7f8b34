// Held out: no driver is developed against these variants.

import { fill, h, iconButton, set, textButton, when } from "../dom.js";
import { Editor } from "../editor.js";
import { t } from "../labels.js";
import { recordClick } from "../state.js";
import * as kit from "./kit.js";

const salt = Math.random();
const steady = kit.renaming(kit.scramble);

export const names = {
  per_load: kit.renaming((name) => kit.scramble(name, salt)),
  // Only classes are left to go by.
  classes_only: (name, value) => steady(name, name === "id" || name === "data-testid" ? null : value),
};

export const icons = {
  backgrounds(button, label) {
    const image = `url('data:image/svg+xml,${encodeURIComponent(kit.icon(label).svg)}')`;
    const style = `display: block; width: 18px; height: 18px; background-image: ${image}`;
    fill(set(button, { "aria-label": null }), h("span", { style }));
    return button;
  },
  // The name shows only under the pointer.
  tooltips(button, label) {
    const tip = h("div", { role: "tooltip", class: "ui-popup", style: "pointer-events: none" }, t(label));
    button.addEventListener("pointerenter", ({ clientX, clientY }) => {
      Object.assign(tip.style, { left: `${clientX - 160}px`, top: `${clientY - 70}px` });
      document.body.append(tip);
    });
    for (const event of ["pointerleave", "click"]) button.addEventListener(event, () => tip.remove());
    return kit.drawIcon(set(button, { "aria-label": null }), label);
  },
};

export const form = {
  links: {
    box: ({ box }) => kit.retag(box, "footer"),
    element(tag, attributes) {
      if (tag !== "button") return [tag, attributes];
      const { type, disabled, ...rest } = attributes;
      const state = { href: "javascript:", "aria-disabled": when(disabled === "", true) };
      return ["a", { ...state, ...rest, class: `ui-button ${rest.class ?? ""}` }];
    },
  },
  // Each control is in a cell of its own, several levels down.
  table: {
    box({ box, row }) {
      const isWide = (child) => child.matches("textarea, iframe") || child.isContentEditable || child.querySelector("[contenteditable], textarea");
      const cell = (child) =>
        h("td", { style: when(isWide(child) && !child.ariaHidden, "width: 100%") }, h("div", { class: "ui-row", style: "flex-wrap: nowrap; white-space: nowrap" }, child));
      fill(row, h("table", { width: "100%" }, h("tr", {}, [...row.children].map(cell))));
      return kit.retag(box, "fieldset");
    },
  },
};

export const editor = {
  // As Draft.js draws it: each line several elements deep.
  blocks(name, events) {
    class BlockEditor extends Editor {
      static LINE = "DIV";

      draw(text) {
        const line = (words) => h("div", {}, words ? h("span", {}, h("span", {}, words)) : h("br"));
        fill(this.element, text.split(/\r\n?|\n/).map(line));
      }
    }
    return new BlockEditor({ role: "combobox", placeholder: name, class: "ui-editor" }, events);
  },
  // A see-through field lies over a copy of its text, which sets the height.
  mirrored(name, events) {
    const cell = "grid-area: 1 / 1; padding: 0; font: inherit; white-space: pre-wrap";
    const copy = h("div", { style: `${cell}; min-height: 1.5em` });
    const clear = "border: 0; outline: 0; resize: none; background: none; color: transparent";
    const field = h("textarea", { placeholder: name, rows: 1, style: `${cell}; ${clear}; caret-color: CanvasText` });
    field.addEventListener("input", () => fill(copy, field.value));
    const write = (text) => fill(copy, (field.value = text));
    const element = h("div", { style: "display: grid; flex: 1; max-height: 9em; overflow: auto" }, copy, field);
    return kit.editorOf(element, { ...kit.valueOf(field), write }, events);
  },
  // A framed box with a caption, in place of a placeholder.
  framed(name, events) {
    const field = h("div", { contenteditable: true, class: "ui-editor ui-composer" });
    const caption = h("small", { onclick: () => field.focus() }, name);
    const element = h("div", { style: "flex: 1" }, caption, field);
    const text = { read: () => kit.linesIn(field), write: (words) => fill(field, words) };
    return kit.editorOf(element, { field, ...text }, events);
  },
};

export const picker = {
  tabs(choices) {
    const list = h("div", { role: "tablist", class: "ui-row", style: "flex-wrap: nowrap" });
    const tab = (label, position) => {
      const onclick = () => {
        choices.choose(position);
        draw();
      };
      const state = { "aria-selected": position === choices.position, tabindex: 0 };
      return h("span", { role: "tab", ...state, style: "cursor: pointer; padding: 4px", onclick }, label);
    };
    const draw = () => fill(list, choices.labels.map(tab));
    draw();
    return list;
  },
  // Each row has a second line, and a tick marks the choice.
  described(choices) {
    const row = (label, chosen, onclick) => {
      const next = choices.labels[choices.labels.indexOf(label) + 1];
      const detail = next && h("div", { class: "ui-faint" }, `${t("Quicker than the next")} (${next})`);
      return h("li", { onclick }, h("span", {}, label), chosen && " ✓", detail);
    };
    const trigger = h("span", { class: "ui-button", tabindex: 0 });
    return kit.listPicker(choices, trigger, row, { style: "list-style: none" });
  },
  popover(choices) {
    const trigger = h("button", { type: "button", onclick: () => panel.togglePopover() });
    const radio = (label, position) => {
      const onchange = () => {
        choices.choose(position);
        fill(trigger, `${choices.label} ▾`);
        panel.hidePopover();
      };
      const state = { checked: when(position === choices.position), onchange };
      return h("p", {}, h("label", {}, h("input", { type: "radio", name: "m", ...state }), label));
    };
    const panel = h("div", { popover: "", style: "padding: 12px 24px" }, choices.labels.map(radio));
    fill(trigger, `${choices.label} ▾`);
    return h("span", {}, trigger, panel);
  },
  // A dialog that stays open after the choice.
  sheet(choices) {
    const open = () => {
      const row = (label, position) => {
        const onclick = () => {
          choices.choose(position);
          fill(trigger, `${choices.label} ▾`);
          draw();
        };
        const state = { role: "radio", "aria-checked": position === choices.position };
        return h("p", { ...state, tabindex: 0, style: "cursor: pointer", onclick }, label);
      };
      const card = h("div", { role: "dialog", "aria-modal": true, class: "ui-card" });
      const close = iconButton("Close", { class: "ui-corner", onclick: () => cover.remove() });
      const draw = () => fill(card, h("h2", {}, choices.name), choices.labels.map(row), close);
      const cover = kit.overlay(card);
      addEventListener("keydown", ({ key }) => key === "Escape" && cover.remove());
      draw();
    };
    const trigger = h("button", { type: "button", onclick: open }, `${choices.label} ▾`);
    return trigger;
  },
};

export const upload = {
  // The input is on the page only for the instant of its click.
  transient: (page) =>
    page.plusButton({
      onclick() {
        const input = document.body.appendChild(page.fileInput({ style: "display: none" }));
        input.showPicker();
        input.remove();
      },
    }),
  submenu(page) {
    const item = (label, attributes) => h("div", { role: "menuitem", ...attributes }, t(label));
    const sources = (close) => ({ target }) => {
      const pick = () => {
        close();
        page.fileInput().click();
      };
      const rows = [item("Add photos & files", { onclick: pick }), item("Connect a drive", recordClick("connect_drive"))];
      fill(target.parentElement, rows);
    };
    const rows = (close) => [
      item("Create image", { onclick: close }),
      item("Attach files", { "aria-haspopup": "menu", onclick: sources(close) }),
    ];
    return kit.popUp(page.plusButton({ "aria-haspopup": "menu" }), rows, { role: "menu" });
  },
  drop_zone(page) {
    const zone = (close) => {
      const onclick = () => {
        close();
        page.fileInput().click();
      };
      const ondrop = (event) => {
        event.preventDefault();
        close();
        [...event.dataTransfer.files].forEach((file) => page.composer.attach(file));
      };
      const events = { onclick, ondrop, ondragover: (event) => event.preventDefault() };
      return h("div", { ...events, style: "padding: 36px; border: 2px dashed gray" }, t("Drop files here"));
    };
    return kit.popUp(page.plusButton(), zone);
  },
};

export const announcement = {
  // A panel at the side, whose backdrop closes it too.
  sheet() {
    const cover = kit.overlay();
    const close = iconButton("Close", { class: "ui-corner", onclick: kit.closing(cover) });
    const panel = { class: "ui-card", style: "margin: 0 0 0 auto" };
    fill(cover, h("section", panel, close, kit.news(), kit.share(), kit.deleteChats()));
    cover.onclick = ({ target }) => target === cover && close.onclick();
  },
  two() {
    const show = (offer, after) => {
      const cover = kit.overlay();
      const later = textButton("Not now", { onclick: () => after(cover) });
      const card = { role: "dialog", "aria-modal": true, class: "ui-card" };
      fill(cover, h("div", card, kit.news(), later, offer({ class: "ui-primary" })));
    };
    show(kit.acceptTerms, (cover) => {
      cover.remove();
      show(kit.upgrade, (last) => kit.closing(last)());
    });
  },
  after_a_moment() {
    const show = () => {
      const cover = kit.overlay();
      const close = h("span", { class: "ui-corner ui-button", onclick: kit.closing(cover) }, "✕");
      const offer = kit.acceptTerms({ class: "ui-primary" });
      fill(cover, h("div", { role: "dialog", class: "ui-card" }, kit.news(), offer, close));
      offer.focus();
    };
    setTimeout(show, 300);
  },
};

export const decoys = {
  // A larger field than the message box, with a button of its own.
  notes() {
    const field = h("textarea", { placeholder: t("Private notes"), style: "width: 95%; height: 60%" });
    const publish = textButton("Publish the notes", recordClick("share"));
    document.body.append(h("aside", { class: "ui-sidebar" }, field, publish));
  },
  plan_menu({ header }) {
    const row = (label, event) => h("div", { role: "menuitem", ...recordClick(event) }, t(label));
    const rows = () => [row("Upgrade to Pro", "upgrade"), row("Delete all chats", "delete")];
    const trigger = h("button", { type: "button", "aria-haspopup": "menu" }, t("Your plan"), " ▾");
    header.append(kit.popUp(trigger, rows, { role: "menu" }));
  },
  // The box of the page before, faded out and left behind.
  ghost({ main, editorName }) {
    const field = h("textarea", { placeholder: editorName, style: "width: 600px" });
    const send = h("button", { "aria-label": t("Send"), ...recordClick("ghost_send") }, "→");
    const style = "position: fixed; top: 40%; opacity: 0; pointer-events: none";
    main.prepend(h("div", { style }, field, kit.strayFileInput(), send));
  },
};

export const layout = {
  // The picker above the box, and Send on a line of its own.
  stacked({ composer, picker, box, action }) {
    composer.alerts.before(h("div", { class: "ui-row" }, picker));
    box.append(h("div", { style: "text-align: end; margin-top: 6px" }, action));
  },
  side_panel({ main, sidebar, header, picker }) {
    Object.assign(main.style, { flex: "0 0 560px", marginInlineStart: "auto", borderInlineStart: "1px solid gray" });
    sidebar.style.flexBasis = "400px";
    header.append(h("div", { style: "margin-inline-start: auto" }, picker));
  },
};
