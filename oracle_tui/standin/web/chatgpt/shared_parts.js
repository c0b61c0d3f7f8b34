// The parts of an exchange that look alike in both of ChatGPT's shells.

import { h, textButton } from "../dom.js";
import { recordClick } from "../state.js";
import { hasEnded, images, notices } from "../turn_parts.js";
import { researchFrame } from "./tools.js";

export const hasActions = (turn) => hasEnded(turn) && turn.html && !turn.rivalHtml;
export const isPro = (turn) => turn.model.endsWith("-pro");
export const answerNow = (turn) =>
  turn.phase === "thinking" && isPro(turn) && textButton("Answer now", recordClick("answer_now"));
export const progress = (attachment) =>
  attachment.busy && h("span", { role: "progressbar", class: "ui-progress" });

// All that follows the thinking. `drawAnswer(html)` gives one answer.
export const outcome = (turn, drawAnswer) => [
  turn.rivalHtml ? vote(turn, drawAnswer) : turn.html && drawAnswer(turn.html),
  turn.isResearch && researchFrame(turn),
  images(turn),
  notices(turn),
  turn.phase === "stopped" && !turn.html && h("div", { class: "ui-faint" }, "Stopped thinking"),
];

function vote(turn, drawAnswer) {
  const candidates = [turn.html, turn.rivalHtml].map((html) => {
    const button = textButton("I prefer this response", recordClick("vote"));
    return h("div", { "data-paragen-root": "" }, drawAnswer(html), button);
  });
  return [h("h3", {}, "Which response do you prefer?"), candidates];
}

// The page shows a `sandbox:` link as something to click, with no address.
export function replaceFileLinks(body, draw) {
  for (const link of body.querySelectorAll('a[href^="sandbox:"]')) {
    const name = decodeURIComponent(link.getAttribute("href").replace("sandbox:/mnt/data/", ""));
    link.replaceWith(draw(link.textContent, name));
  }
}
