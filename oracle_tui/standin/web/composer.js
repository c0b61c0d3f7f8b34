// What a message box does on every site: text, uploads, and one slot for Send and Stop.

import { asControl, fill, h, hooks, notice, when } from "./dom.js";
import { Editor } from "./editor.js";
import { t } from "./labels.js";
import { passGate, sleep, switches } from "./state.js";

const LONGEST_PASTE = 10_000;
const BUSY_SIGN_SECONDS = 2.5;
const HYDRATION_SECONDS = 0.3;

export class Composer {
  attachments = switches.draft_attachment ? [{ id: "leftover", name: "leftover.txt" }] : [];
  alerts = h("div");
  actionSlot = h("span");

  // `markup` draws the parts. `server` uploads and stops; `page` has the thread and the picker.
  constructor(markup, server, page) {
    Object.assign(this, { markup, server, page });
    this.chips = h("div", { ...markup.chips, class: "ui-row" });
    this.editorEvents = {
      onChange: () => {
        page.onTyping?.();
        this.refresh();
      },
      onEnter: () => this.submit(),
      onPaste: (text) => markup.attachesPastes && this.attachPaste(text),
    };
    this.editor = new Editor(markup.editor, this.editorEvents);
    this.editor.draw(switches.draft);
    this.drawChips();
  }

  get state() {
    if (this.page.thread.running) return "running";
    if (!this.editor.text.trim() && !this.attachments.length) return "empty";
    return this.attachments.some((attachment) => attachment.busy) ? "uploading" : "ready";
  }

  // Put `form` on the page. Late hydration shows a decoy first, and loses what was typed there.
  async mount(holder, form) {
    form.onsubmit = (event) => event.preventDefault();
    if (switches.late_hydration) {
      fill(holder, this.markup.decoy());
      await Promise.all([passGate("hydration"), sleep(HYDRATION_SECONDS)]);
    }
    fill(holder, asControl("form", hooks.composer(this, form)));
  }

  fileInput(attributes) {
    const onchange = ({ target }) => {
      for (const file of target.files) {
        const isRefused = target.accept && !file.type.startsWith("image/");
        if (isRefused) this.warn(`Could not upload ${file.name}: it is not a picture.`);
        else this.attach(file);
      }
      target.value = "";
    };
    return h("input", { type: "file", multiple: "", ...attributes, onchange });
  }

  async attach(file, pasted) {
    const attachment = { name: file.name, pasted, busy: false };
    this.attachments.push(attachment);
    fill(this.alerts);
    this.drawChips();
    const showBusy = () => {
      attachment.busy = !attachment.id;
      this.drawChips();
    };
    if (switches.busy_after_seconds) await sleep(switches.busy_after_seconds);
    if (switches.busy_after_seconds || !switches.late_busy_sign) showBusy();
    else sleep(BUSY_SIGN_SECONDS).then(() => attachment.id ?? showBusy());
    try {
      Object.assign(attachment, await this.server.upload(file), { busy: false });
      if (switches.resets_on_upload) this.page.picker.choose(0);
      this.drawChips();
    } catch (error) {
      this.warn(`Upload failed: ${error.message}`);
      this.remove(attachment);
    }
  }

  attachPaste(text) {
    if (text.length <= LONGEST_PASTE) return false;
    this.attach(new File([text], `${t("Pasted text")}.txt`), text);
    return true;
  }

  remove(attachment) {
    this.attachments = this.attachments.filter((other) => other !== attachment);
    this.drawChips();
  }

  warn(text) {
    fill(this.alerts, notice(text));
  }

  submit() {
    if (this.state !== "ready" || switches.send === "ignored") return;
    if (this.attachments.some((attachment) => !attachment.id)) return;
    const [text, attachments] = [this.editor.text, this.attachments.splice(0)];
    const { chip } = this.editor;
    this.editor.draw("");
    this.editor.chip = chip; // A tool stays on for the next message.
    this.page.send(text, attachments, chip?.tool);
    this.drawChips();
  }

  drawChips() {
    const chips = this.attachments.map((attachment) => {
      const remove = { control: "chip", onclick: () => this.remove(attachment) };
      const unpaste = () => {
        this.remove(attachment);
        this.editor.text += attachment.pasted;
      };
      return this.markup.chip(attachment, remove, { onclick: unpaste });
    });
    fill(this.chips, switches.chip !== "none" && chips);
    this.refresh();
  }

  // The slot is redrawn only when its meaning changes, so a click never lands on a stale button.
  refresh() {
    const { state, markup } = this;
    if (state === this.drawnState) return;
    this.drawnState = state;
    const onclick = async (event) => {
      event.preventDefault();
      if (state === "running") this.server.stop(await this.page.thread.identified);
      else this.submit();
    };
    const send = { control: "send", disabled: when(state !== "ready"), onclick };
    const stop = { control: "stop", onclick };
    fill(this.actionSlot, state === "running" ? markup.stop(stop) : markup.send(state, send));
  }
}
