// A text box that behaves as ProseMirror does: one paragraph a line, and Enter sends.

import { h } from "./dom.js";

export class Editor {
  // `onPaste` returns true when it takes the text for itself.
  constructor(attributes, { onChange, onEnter, onPaste = () => false }) {
    this.onChange = onChange;
    this.element = h("div", {
      contenteditable: true,
      role: "textbox",
      "aria-multiline": true,
      ...attributes,
    });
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
      const tidy =
        this.text &&
        lines.every((line) => line.nodeName === "P" && !line.textContent.includes("\n"));
      if (tidy) onChange();
      else this.text = this.text;
    };
    this.draw("");
  }

  get text() {
    return [...this.element.childNodes].map((line) => line.textContent).join("\n");
  }

  set text(text) {
    this.draw(text);
    if (document.activeElement === this.element) {
      const last = this.element.lastChild;
      getSelection().collapse(last, last.textContent ? 1 : 0);
    }
    this.onChange();
  }

  insert(text) {
    const selection = getSelection();
    if (this.element.contains(selection.anchorNode) && selection.anchorNode !== this.element) {
      const range = selection.getRangeAt(0);
      range.deleteContents();
      range.insertNode(new Text(text));
      this.text = this.text;
    } else {
      const replacing = selection.anchorNode === this.element && !selection.isCollapsed;
      this.text = (replacing ? "" : this.text) + text;
    }
  }

  draw(text) {
    this.element.replaceChildren();
    for (const line of text.split(/\r\n?|\n/)) {
      this.element.append(h("p", {}, line || h("br", { class: "ProseMirror-trailingBreak" })));
    }
  }
}
