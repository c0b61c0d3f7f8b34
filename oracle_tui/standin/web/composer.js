// What a message box does on every site: text, uploads, and one slot for Send and Stop.

import { fill, h, notice } from "./dom.js";
import { Editor } from "./editor.js";
import { t } from "./labels.js";
import { passBarrier, switches } from "./state.js";

const LONGEST_PASTE = 10_000;

export class Composer {
  attachments = [];
  alerts = h("div");
  slot = h("span");

  // `skin` draws the parts. `site` does the work: upload(attachment), send(text, attachments), stop().
  constructor(skin, site, thread) {
    Object.assign(this, { skin, site, thread });
    this.chips = skin.chips();
    this.editor = new Editor(skin.editor(), {
      onChange: () => {
        site.typing?.();
        this.refresh();
      },
      onEnter: () => this.submit(),
      onPaste: (text) => skin.attachesPastes && this.attachPaste(text),
    });
    if (switches.draft_attachment) this.attachments.push({ id: "leftover", name: "leftover.txt" });
    this.editor.draw(switches.draft);
    this.drawChips();
  }

  get ready() {
    const filled = this.editor.text.trim() || this.attachments.length;
    return Boolean(filled) && this.attachments.every((attachment) => attachment.id);
  }

  // Put `form` on the page. Late hydration shows `decoy` first, and loses what was typed there.
  async mount(holder, form, decoy) {
    if (switches.late_hydration) {
      fill(holder, decoy);
      await Promise.all([passBarrier("hydration"), new Promise((done) => setTimeout(done, 300))]);
    }
    fill(holder, form);
  }

  fileInput(attributes) {
    const onchange = ({ target }) => {
      for (const file of target.files) {
        if (target.accept)
          fill(this.alerts, notice(`Could not upload ${file.name}: it is not a picture.`));
        else this.attach(file);
      }
      target.value = "";
    };
    return h("input", { type: "file", multiple: "", ...attributes, onchange });
  }

  async attach(file, extra) {
    const attachment = { file, name: file.name, ...extra };
    this.attachments.push(attachment);
    fill(this.alerts);
    this.drawChips();
    try {
      Object.assign(attachment, await this.site.upload(file));
      this.drawChips();
    } catch (error) {
      fill(this.alerts, notice(`Upload failed: ${error.message}`));
      this.remove(attachment);
    }
  }

  attachPaste(text) {
    if (text.length <= LONGEST_PASTE) return false;
    this.attach(new File([text], `${t("Pasted text")}.txt`), { pasted: text });
    return true;
  }

  remove(attachment) {
    this.attachments = this.attachments.filter((other) => other !== attachment);
    this.drawChips();
  }

  submit() {
    if (!this.ready || this.thread.running || switches.send === "ignored") return;
    const {
      attachments,
      editor: { text },
    } = this;
    this.attachments = [];
    this.editor.draw("");
    this.site.send(text, attachments);
    this.drawChips();
  }

  drawChips() {
    const shown = switches.chip === "none" ? [] : this.attachments;
    fill(
      this.chips,
      shown.map((attachment) => this.skin.chip(attachment, this)),
    );
    this.refresh();
  }

  // The slot is redrawn only when its meaning changes, so a click never lands on a stale button.
  refresh() {
    const empty = !this.editor.text.trim() && !this.attachments.length;
    const state = this.thread.running
      ? "running"
      : empty
        ? "empty"
        : this.ready
          ? "ready"
          : "waiting";
    if (state === this.state) return;
    this.state = state;
    const onclick = (event) => {
      event.preventDefault();
      if (state === "running") this.site.stop();
      else this.submit();
    };
    fill(
      this.slot,
      state === "running" ? this.skin.stop({ onclick }) : this.skin.send(state, { onclick }),
    );
  }
}
