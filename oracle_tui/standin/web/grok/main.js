// Puts Grok's page together. A guest gets the same composer as a signed-in user.

import { Composer } from "../composer.js";
import { asControl, fill, h, iconButton } from "../dom.js";
import { t } from "../labels.js";
import { drawLayout, Menu } from "../layout.js";
import { boot, recordEvent, switches } from "../state.js";
import { Thread } from "../thread.js";
import * as server from "./api.js";
import * as shell from "./shell.js";

class ModePicker {
  labels = boot.modes;
  trigger = iconButton("Model select", { id: "model-select-trigger" });
  menu = new Menu(this.trigger, () =>
    h("div", { control: "menu", role: "menu", class: "ui-menu" }, this.rows()),
  );

  choose(position) {
    if (boot.modes[position] === "Heavy" && switches.heavy === "listed")
      return recordEvent("upsell");
    this.position = position;
    this.mode = boot.modes[position];
    fill(this.trigger, h("span", {}, t(this.mode)));
  }

  rows() {
    return boot.modes.map((mode, position) => {
      const onclick = () => {
        this.choose(position);
        this.menu.show(false);
      };
      const radio = { role: "menuitemradio", "aria-checked": mode === this.mode };
      const role = switches.shell === "new" ? radio : { role: "menuitem" };
      // One row mentions another's name, which a careless search would match.
      const hint = mode === "Auto" && h("div", { class: "ui-faint" }, "Never picks Heavy");
      return h("div", { ...role, tabindex: -1, onclick }, h("div", {}, t(mode)), hint);
    });
  }
}

class Page {
  thread = new Thread(h("div", { class: "ui-thread" }), shell.exchange);
  picker = new ModePicker();
  composer = new Composer(shell.composer, server, this);

  start() {
    const { thread, picker, composer } = this;
    const holder = h("div");
    const offersSignIn = !boot.signedIn || switches.session === "login_buttons";
    const header = h("header", {}, offersSignIn && h("a", { href: "/sign-in" }, t("Sign in")));
    const main = h("main", { class: "ui-main" }, header, thread.element, composer.alerts, holder);
    drawLayout("Grok", main);
    picker.choose(0);
    if (boot.signedIn) server.readAccount();
    if (thread.conversationId) server.readRecord(thread.conversationId);
    thread.onChange = () => composer.refresh();
    composer.mount(holder, shell.form(composer, asControl("picker", picker.trigger)));
  }

  send(text, attachments) {
    const mode = this.picker.mode.toLowerCase();
    const sending = server.send(text, attachments, mode, this.thread.conversationId);
    this.thread.begin({ text }, attachments, sending);
  }
}

new Page().start();
