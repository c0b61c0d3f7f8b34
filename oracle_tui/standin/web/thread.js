// The exchanges on the page, and the ways in which a page misreports them.

import { fill, h } from "./dom.js";
import { boot, moved, passGate, switches, watchTurn } from "./state.js";

const UNANSWERED = {
  phase: "thinking",
  running: true,
  seconds: 0,
  html: "",
  files: [],
  images: [],
};
const INTERRUPTED = "Connection interrupted. Waiting for the complete answer";

// Each takes the true state of an exchange and the one on show, and gives the next to show.
const DISPLAYS = {
  live: (turn) => turn,
  frozen: (turn, shown) => (turn.running ? turn : { ...shown, running: false, phase: "finished" }),
  stale_stop: (turn) => ({ ...turn, running: true }),
  interrupted: (turn, shown) => ({ ...(turn.running ? turn : shown), banner: INTERRUPTED }),
  quiet: (turn) => (turn.phase === "thinking" ? { ...turn, running: false, quiet: true } : turn),
  absent: (turn, shown) => ({ ...shown, running: turn.running }),
};

export class Thread {
  turns = [];
  folder = "";

  // `draw(turn, index)` gives an exchange's elements.
  constructor(element, draw) {
    Object.assign(this, { element, draw, onChange() {} });
    this.conversationId = boot.turns[0]?.conversationId;
    // Stop can be pressed before the server has named a new conversation.
    this.identified = this.conversationId ?? new Promise((resolve) => (this.identify = resolve));
    for (const turn of boot.turns) {
      const show = this.add(turn);
      if (turn.running) watchTurn(turn.messageId, show);
    }
  }

  get running() {
    return this.turns.some((turn) => turn.running);
  }

  // Show a question at once, as the sites do. `sending` gives its message id, or fails.
  async begin(question, attachments, sending) {
    const index = this.turns.length;
    const names = attachments.map(({ name }) => name);
    const show = this.add({ ...UNANSWERED, ...question, attachments: names, sentHere: true });
    try {
      watchTurn(await sending, (turn) => {
        this.adoptId(turn.conversationId);
        show({ ...DISPLAYS[switches.display](turn, this.turns[index]), sentHere: true });
      });
    } catch (error) {
      show({ ...this.turns[index], running: false, phase: "failed", error: error.message });
    }
  }

  async adoptId(conversationId) {
    if (this.conversationId) return;
    this.conversationId = conversationId;
    this.identify(conversationId);
    await passGate("address");
    history.replaceState(null, "", moved(`${this.folder}/c/${conversationId}`));
    this.onChange();
  }

  add(turn) {
    const index = this.turns.length;
    const slot = this.element.appendChild(h("div"));
    const show = (next) => {
      if (next.isResearch && this.turns[index]?.isResearch) return; // Its frame would reload.
      this.turns[index] = next;
      fill(slot, this.draw(next, index));
      this.element.scrollTop = this.element.scrollHeight;
      this.onChange();
    };
    show(turn);
    return show;
  }
}
