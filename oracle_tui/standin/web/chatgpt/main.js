// Puts ChatGPT's page together, in either shell.

import { Composer } from "../composer.js";
import { asControl, fill, h, notice, set, testId, textButton } from "../dom.js";
import { drawLayout, modal } from "../layout.js";
import { boot, moved, switches } from "../state.js";
import { Thread } from "../thread.js";
import * as server from "./api.js";
import * as newShell from "./new_shell.js";
import * as oldShell from "./old_shell.js";
import { Picker } from "./picker.js";
import { putChip, withTool } from "./tools.js";

const THREADS = moved("/c/");
const shell = switches.shell === "new" ? newShell : oldShell;
const header = h("header", { class: "ui-row" });
const transcript = h("div", { ...shell.thread, class: "ui-thread" });
const holder = h("div");
const main = h("main", { ...shell.main, class: "ui-main" }, header, transcript, holder);

function loginButtons() {
  const onclick = () => location.assign("/auth/login");
  return [
    textButton("Log in", { ...testId("login-button"), onclick }),
    textButton("Sign up for free", { ...testId("signup-button"), onclick }),
  ];
}

function guestPage() {
  const name = shell.mode.editorName(false);
  const editor = h("textarea", { id: "mobile-composer-prompt", "aria-label": name });
  fill(header, loginButtons());
  fill(holder, h("form", { class: "ui-composer" }, editor, textButton("Send")));
}

class SignedInPage {
  thread = new Thread(transcript, shell.exchange);
  picker = new Picker(shell.picker);
  composer = new Composer(shell.composer, server, this);
  working = this.thread.turns[0]?.model.endsWith("-wm") ?? (switches.mode === "work" && !boot.project);

  start() {
    const { thread, composer } = this;
    this.drawMode();
    if (boot.project) thread.folder = `/g/${boot.project.address}`;
    if (thread.turns.at(-1)?.tool) putChip(composer.editor, thread.turns.at(-1).tool);
    const form = shell.form(composer, this.picker.element);
    thread.onChange = () => {
      const addressed = decodeURIComponent(location.pathname.split(THREADS)[1] ?? "");
      shell.markPlacement?.(holder, form, addressed || null);
      asControl("form", form);
      if (thread.turns.length) this.modeSwitch?.remove();
      composer.refresh();
    };
    thread.onChange();
    holder.before(composer.alerts);
    if (switches.hidden_composer) header.after(shell.hiddenComposer());
    if (switches.session === "login_buttons") header.append(...loginButtons());
    if (switches.session === "chooser")
      main.append(modal([h("h2", {}, "Welcome back"), loginButtons()]));
    server.readAccount();
    if (thread.conversationId) server.readRecord(thread.conversationId);
    composer.mount(holder, form);
  }

  drawMode() {
    this.picker.offerFor(this.working);
    const startsInProject = boot.project && !this.thread.turns.length;
    const name = startsInProject
      ? `New chat in ${boot.project.name}`
      : shell.mode.editorName(this.working);
    asControl("editor", set(this.composer.editor.element, { "aria-label": name }));
    if (switches.mode === "absent" || boot.project) return;
    const button = (label, working) => {
      const onclick = () => {
        this.working = working;
        this.drawMode();
      };
      return textButton(label, { ...shell.mode.button(working === this.working), onclick });
    };
    const buttons = [button("Chat", false), button("Work", true)];
    this.modeSwitch?.remove();
    this.modeSwitch = h("div", { control: "mode", ...shell.mode.group }, buttons);
    if (this.modeSwitch) header.prepend(this.modeSwitch);
  }

  onTyping() {
    this.prepared ??= server.prepare();
    if (!switches.leaves_project || this.thread.turns.length) return;
    [boot.project, this.thread.folder] = [null, ""];
    history.replaceState(null, "", "/");
  }

  send(text, attachments, tool) {
    const { model: base, effort } = this.picker.tier;
    const model = this.working ? `${base}-wm` : base;
    const question = { messageId: crypto.randomUUID(), ...withTool(text, tool), effort, model };
    if (!this.thread.conversationId)
      history.pushState(null, "", moved(this.thread.folder) + THREADS + shell.provisionalId());
    this.thread.begin(question, attachments, server.send(question, attachments, this.thread));
  }
}

drawLayout("ChatGPT", main);
if (location.pathname.includes(THREADS) && !boot.turns.length) {
  history.replaceState(null, "", "/");
  header.after(notice("Unable to load conversation"));
}
if (!boot.signedIn) guestPage();
else if (boot.rationed && boot.turns.length) {
  server.readRecord(boot.turns[0].conversationId);
  header.after(notice("Could not load this ChatGPT conversation"));
} else new SignedInPage().start();
