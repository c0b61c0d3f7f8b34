// The parts of an exchange that look alike on every site.

import { h, notice, textButton } from "./dom.js";
import { recordClick, switches } from "./state.js";

export const chips = (names) => names.map((name) => h("div", { class: "ui-chip" }, name));
export const images = (turn) =>
  turn.images.map((src) => h("img", { src, alt: "Generated image", width: 64 }));
export const hasEnded = (turn) => ["finished", "stopped"].includes(turn.phase);

const retry = () => textButton("Retry", recordClick("retry"));
export const notices = (turn) => [
  turn.banner && notice(turn.banner),
  turn.error && notice(h("p", {}, turn.error), switches.retry_button && retry()),
];

// The server's rendering of an answer. `drawCode(language, text)` gives a site's own code block.
export function answerBody(attributes, html, drawCode) {
  const body = h("div", attributes);
  body.innerHTML = html;
  for (const code of body.querySelectorAll("pre > code")) {
    const language = code.className.replace("language-", "");
    code.parentElement.replaceWith(drawCode(language, code.textContent.replace(/\n$/, "")));
  }
  return body;
}
