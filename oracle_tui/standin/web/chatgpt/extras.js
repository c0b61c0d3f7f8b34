// The parts of an exchange that look alike in both shells.

import { h, notice, textButton } from "../dom.js";
import { reporter } from "../state.js";

export const hasActions = (turn) =>
  ["finished", "stopped"].includes(turn.phase) && turn.html && !turn.rivalHtml;
export const images = (turn) =>
  turn.images.map((src) => h("img", { src, alt: "Generated image", width: 64 }));
export const sentFiles = (turn) =>
  turn.attachments.map((name) => h("div", { class: "ui-chip" }, name));

export function answerNow(turn) {
  return (
    turn.phase === "thinking" &&
    turn.model.endsWith("-pro") &&
    textButton("Answer now", reporter("answer_now"))
  );
}

export function notices(turn) {
  return [
    turn.banner && notice(turn.banner),
    turn.error && notice(h("p", {}, turn.error), textButton("Retry", reporter("retry"))),
    turn.phase === "stopped" && !turn.html && h("div", { class: "ui-faint" }, "Stopped thinking"),
  ].filter(Boolean);
}

// `draw(html)` gives one answer.
export function answers(turn, draw) {
  if (!turn.rivalHtml) return turn.html ? [draw(turn.html)] : [];
  const candidate = (html) =>
    h(
      "div",
      { "data-paragen-root": "" },
      draw(html),
      textButton("I prefer this response", reporter("vote")),
    );
  return [
    h("h3", {}, "Which response do you prefer?"),
    candidate(turn.html),
    candidate(turn.rivalHtml),
  ];
}

// The page shows a `sandbox:` link as something to click, with no address.
export function replaceFileLinks(body, draw) {
  for (const link of body.querySelectorAll('a[href^="sandbox:"]')) {
    const name = decodeURIComponent(link.getAttribute("href").replace("sandbox:/mnt/data/", ""));
    link.replaceWith(draw(link.textContent, name));
  }
  return body;
}
