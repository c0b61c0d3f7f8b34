// A text box that behaves as ProseMirror does: one paragraph a line, and Enter sends.

import { h } from "./dom.js";

const CHIP = '[contenteditable="false"]';

export class Editor {
  static LINE = "P";

  // `onPaste` returns true when it takes the text for itself.
  constructor(attributes, { onChange, onEnter, onPaste }) {
    this.onChange = onChange;
    const textbox = { contenteditable: true, role: "textbox", "aria-multiline": true };
    this.element = h("div", { ...textbox, translate: "no", ...attributes });
    this.element.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      if (event.shiftKey) this.insert("\n");
      else onEnter();
    };
    this.element.onpaste = (event) => {
      event.preventDefault();
      const text = event.clipboardData.getData("text/plain");
      if (!onPaste(text)) this.insert(text);
    };
    this.element.addEventListener("beforeinput", (event) => {
      if (event.inputType !== "insertText" || !event.data?.includes("\n")) return;
      event.preventDefault();
      this.insert(event.data);
    });
    this.element.oninput = () => {
      const lines = [...this.element.childNodes];
      const isTidy =
        this.text &&
        lines.every((line) => line.nodeName === this.constructor.LINE && !line.textContent.includes("\n"));
      if (isTidy) onChange();
      else this.tidy();
    };
    this.draw("");
  }

  get text() {
    const copy = this.element.cloneNode(true);
    copy.querySelector(CHIP)?.remove();
    return [...copy.childNodes].map((line) => line.textContent).join("\n");
  }

  // The chosen tool. It lives in the text, so replacing the text deletes it.
  get chip() {
    return this.element.querySelector(CHIP);
  }

  set chip(chip) {
    this.chip?.remove();
    if (chip) this.element.firstChild.prepend(chip);
  }

  set text(text) {
    const { chip } = this;
    this.draw(text);
    this.chip = chip;
    if (document.activeElement === this.element) {
      const last = this.element.lastChild;
      getSelection().collapse(last, last.childNodes.length - (last.querySelector("br") ? 1 : 0));
    }
    this.onChange();
  }

  // Back to one paragraph a line, whatever the browser made of an edit.
  tidy() {
    this.text = this.text;
  }

  insert(text) {
    const selection = getSelection();
    if (this.element.contains(selection.anchorNode) && selection.anchorNode !== this.element) {
      const range = selection.getRangeAt(0);
      range.deleteContents();
      range.insertNode(new Text(text));
      this.tidy();
    } else {
      const replacing = selection.anchorNode === this.element && !selection.isCollapsed;
      if (replacing) this.chip = null;
      this.text = (replacing ? "" : this.text) + text;
    }
  }

  draw(text) {
    this.element.replaceChildren();
    for (const line of text.split(/\r\n?|\n/)) {
      this.element.append(h(this.constructor.LINE, {}, line || h("br", { class: "ProseMirror-trailingBreak" })));
    }
  }
}
