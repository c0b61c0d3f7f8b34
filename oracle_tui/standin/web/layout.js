// What surrounds the conversation: the sidebar, dialogs and pop-up menus.

import { asControl, fill, h, iconButton, set, testId, textButton, when } from "./dom.js";
import { t } from "./labels.js";
import { boot, moved, onSwitches, recordClick, switches } from "./state.js";

const dismiss = recordClick("dialog_closed");
const inOldShell = (id) => when(switches.shell === "old", id);
const DIALOGS = {
  throttle: () => [
    h("h2", {}, "Too many requests"),
    h("p", {}, "You’re making requests too quickly. Please wait a few minutes."),
    textButton("Got it", dismiss),
  ],
  announcement: () => [
    h("h2", {}, "Meet the new projects"),
    textButton("Get started", recordClick("get_started")),
    iconButton("Close", { ...testId(inOldShell("close-button")), ...dismiss }),
  ],
  suspicious: () => [
    h("h2", {}, "Suspicious activity detected"),
    h("p", {}, "Please secure your account."),
  ],
  age: () => [
    h("h2", {}, "Please confirm your age"),
    h("input", { type: "number", "aria-label": "Birth year" }),
    textButton("Continue", dismiss),
  ],
};

export function drawLayout(title, main) {
  const language = switches.rebuild?.changes.words;
  document.title = title;
  document.documentElement.lang = language?.length === 2 ? language : switches.locale;
  if (["ar", "he"].includes(language)) document.dir = "rtl";
  const links = boot.sidebar.map(({ id, title }) => h("a", { href: moved(`/c/${id}`) }, title));
  for (const { name, address } of boot.projects ?? [])
    links.unshift(h("a", { href: moved(`/g/${address}/project`) }, name));
  if (switches.alarming_title)
    links.push(h("a", { href: "/" }, "Cloudflare: too many requests, rate limit"));
  document.body.append(
    h("nav", { class: "ui-sidebar" }, h("b", {}, "Local stand-in"), links),
    main,
  );
  showDialogs();
}

export function modal(children, attributes) {
  const card = h("div", { role: "dialog", "aria-modal": true, class: "ui-card" }, children);
  return h("div", { class: "ui-overlay", ...attributes }, card);
}

function showDialogs() {
  const holder = document.body.appendChild(h("div"));
  let shown = null;
  onSwitches(() => {
    if (switches.dialog === shown) return;
    shown = switches.dialog;
    const id = when(shown === "throttle", inOldShell("modal-conversation-history-rate-limit"));
    fill(holder, shown && modal(DIALOGS[shown](), { id, ...testId(id) }));
  });
  addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" || shown !== "announcement") return;
    fill(holder);
    dismiss.onclick();
  });
}

// `moreRows()` gives what follows the row for files, each as `{title, detail, choose}`.
export function withUploadMenu(button, input, moreRows = () => []) {
  const isList = boot.site === "chatgpt" && switches.shell === "new";
  const row = ({ title, detail, choose }) => {
    const onclick = () => {
      menu.show(false);
      choose();
    };
    const text = [h("span", {}, t(title)), detail && h("span", { class: "ui-faint" }, t(detail))];
    return isList
      ? h("button", { type: "button", "data-list-navigation-item": true, onclick }, text)
      : h("div", { role: "menuitem", tabindex: -1, onclick }, text);
  };
  const rows = () => [{ title: "Add photos & files", choose: () => input.click() }, ...moreRows()];
  const panel = { role: when(!isList, "menu"), class: "ui-menu" };
  const menu = new Menu(button, () => h("div", panel, rows().map(row)));
  return asControl("plus", button);
}

// A menu that opens on pointer-down, as Radix menus do, and stays mounted when closed.
export class Menu {
  constructor(trigger, draw) {
    Object.assign(this, { trigger, draw, holder: h("div", { hidden: "" }) });
    document.body.append(this.holder);
    const toggle = (event) => {
      event.preventDefault();
      this.show(this.holder.hidden);
    };
    set(trigger, {
      "aria-haspopup": "menu",
      "aria-expanded": false,
      "data-state": "closed",
      onpointerdown: toggle,
      onkeydown: (event) => {
        if (["Enter", " "].includes(event.key)) toggle(event);
      },
    });
    addEventListener("keydown", ({ key }) => key === "Escape" && this.show(false));
    addEventListener("pointerdown", (event) => {
      if (![trigger, this.holder].some((part) => event.composedPath().includes(part)))
        this.show(false);
    });
  }

  get isOpen() {
    return !this.holder.hidden;
  }

  show(open) {
    if (!open && this.isOpen) this.onClose?.();
    if (open) fill(this.holder, this.draw());
    this.holder.hidden = !open;
    set(this.trigger, { "aria-expanded": open, "data-state": open ? "open" : "closed" });
  }
}
