// Puts Grok's page together. Guests get the same composer as members.

import { Composer } from "../composer.js";
import { control, fill, h, iconButton } from "../dom.js";
import { drawFrame, Menu } from "../frame.js";
import { t } from "../labels.js";
import { boot, report, switches } from "../state.js";
import { Thread } from "../thread.js";
import * as server from "./api.js";
import * as shell from "./shell.js";

class ModePicker {
  trigger = iconButton("Model select", { id: "model-select-trigger" });
  menu = new Menu(this.trigger, () =>
    control("menu", h("div", { role: "menu", class: "ui-menu" }, this.rows())),
  );

  choose(mode) {
    if (mode === "Heavy" && switches.heavy === "listed") return report("upsell");
    this.mode = mode;
    fill(this.trigger, h("span", {}, t(mode)));
  }

  rows() {
    return boot.modes.map((mode) => {
      const onclick = () => {
        this.choose(mode);
        this.menu.show(false);
      };
      const role =
        switches.shell === "new"
          ? { role: "menuitemradio", "aria-checked": mode === this.mode }
          : { role: "menuitem" };
      // One row mentions another's name, which a careless search would match.
      const hint = mode === "Auto" && h("div", { class: "ui-faint" }, "Never picks Heavy");
      return h("div", { ...role, tabindex: -1, onclick }, h("div", {}, t(mode)), hint);
    });
  }
}

class Page {
  thread = new Thread(h("div", { class: "ui-thread" }), shell.exchange);
  picker = new ModePicker();
  composer = new Composer(shell.composer, this, this.thread);

  start() {
    const { thread, picker, composer } = this;
    const holder = h("div");
    const offersSignIn = !boot.signedIn || switches.session === "login_buttons";
    const header = h("header", {}, offersSignIn && h("a", { href: "/sign-in" }, t("Sign in")));
    drawFrame(
      "Grok",
      h("main", { class: "ui-main" }, header, thread.element, composer.alerts, holder),
    );
    picker.choose(boot.modes[0]);
    thread.onChange = () => composer.refresh();
    composer.mount(
      holder,
      control("form", shell.form(composer, control("picker", picker.trigger))),
      shell.decoy(),
    );
  }

  async upload(file) {
    const uploaded = await server.upload(file);
    if (switches.resets_on_upload) this.picker.choose(boot.modes[0]);
    return uploaded;
  }

  send(text, attachments) {
    const mode = this.picker.mode.toLowerCase();
    this.thread.begin(
      { text },
      attachments,
      server.send(text, attachments, mode, this.thread.conversationId),
    );
  }

  async stop() {
    await server.stop(await this.thread.identified);
  }
}

new Page().start();
