// Puts ChatGPT's page together, in either shell.

import { Composer } from "../composer.js";
import { control, fill, h, notice, set, textButton } from "../dom.js";
import { drawFrame, modal } from "../frame.js";
import { t } from "../labels.js";
import { boot, switches } from "../state.js";
import { Thread } from "../thread.js";
import * as server from "./api.js";
import * as newShell from "./new_shell.js";
import * as oldShell from "./old_shell.js";
import { Picker } from "./picker.js";

const shell = switches.shell === "new" ? newShell : oldShell;
const header = h("header", { class: "ui-row" });
const transcript = h("div", { ...shell.thread, class: "ui-thread" });
const holder = h("div");
const main = h("main", { ...shell.main, class: "ui-main" }, header, transcript, holder);

function loginButtons() {
  const onclick = () => location.assign("/auth/login");
  return [
    textButton("Log in", { "data-testid": "login-button", onclick }),
    textButton("Sign up for free", { "data-testid": "signup-button", onclick }),
  ];
}

function guestPage() {
  const editor = h("textarea", {
    id: "mobile-composer-prompt",
    "aria-label": shell.mode.editorName(false),
  });
  fill(header, loginButtons());
  fill(holder, h("form", { class: "ui-composer" }, editor, textButton("Send")));
}

class MemberPage {
  thread = new Thread(transcript, shell.exchange);
  picker = new Picker(shell.picker);
  composer = new Composer(shell.composer, this, this.thread);
  working = this.thread.turns[0]?.model.endsWith("-wm") ?? switches.mode === "work";

  start() {
    const { thread, composer } = this;
    this.drawMode();
    const form = set(shell.form(composer, this.picker.element), {
      onsubmit: (event) => event.preventDefault(),
    });
    thread.onChange = () => {
      shell.place(
        holder,
        form,
        decodeURIComponent(location.pathname.split("/c/")[1] ?? "") || null,
      );
      control("form", form);
      if (thread.turns.length) this.modeSwitch?.remove();
      composer.refresh();
    };
    thread.onChange();
    holder.before(composer.alerts);
    if (switches.hidden_composer) header.after(shell.hiddenComposer());
    if (switches.session === "login_buttons") header.append(...loginButtons());
    if (switches.session === "chooser")
      main.append(modal([h("h2", {}, "Welcome back"), ...loginButtons()]));
    if (thread.conversationId)
      server.api(`conversations/${thread.conversationId}?include_has_versions=true&num_turns=10`);
    composer.mount(holder, control("form", form), shell.decoy());
  }

  drawMode() {
    const { element } = this.composer.editor;
    control("editor", set(element, { "aria-label": shell.mode.editorName(this.working) }));
    if (switches.mode === "absent") return;
    const button = (label, working) => {
      const onclick = () => {
        this.working = working;
        this.drawMode();
      };
      return h(
        "button",
        { type: "button", ...shell.mode.button(working === this.working), onclick },
        t(label),
      );
    };
    this.modeSwitch?.remove();
    this.modeSwitch = control(
      "mode",
      h("div", shell.mode.group(), button("Chat", false), button("Work", true)),
    );
    if (this.modeSwitch) header.prepend(this.modeSwitch);
  }

  typing() {
    this.prepared ??= server.prepare();
  }

  async upload(file) {
    const uploaded = await server.upload(file);
    if (switches.resets_on_upload) this.picker.choose(0);
    return uploaded;
  }

  send(text, attachments) {
    const { model, effort } = this.picker.tier;
    const question = {
      messageId: crypto.randomUUID(),
      text,
      effort,
      model: this.working ? `${model}-wm` : model,
    };
    if (!this.thread.conversationId) {
      history.pushState(null, "", `/c/${shell.provisionalId().replace("chatgpt:", "chatgpt%3A")}`);
    }
    this.thread.begin(question, attachments, server.send(question, attachments, this.thread));
  }

  async stop() {
    await server.stop(await this.thread.identified);
  }
}

drawFrame("ChatGPT", main);
if (location.pathname.includes("/c/") && !boot.turns.length) {
  history.replaceState(null, "", "/");
  header.after(notice("Unable to load conversation"));
}
if (boot.signedIn) new MemberPage().start();
else guestPage();
