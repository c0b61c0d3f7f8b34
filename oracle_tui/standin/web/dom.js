// Building elements.

import { t } from "./labels.js";
import { switches } from "./state.js";

export function h(tag, attributes = {}, ...children) {
  const element = set(document.createElement(tag), attributes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

// Functions become listeners, and null removes an attribute.
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (value === null || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  return element;
}

export const when = (condition, value = "") => (condition ? value : null);
export const fill = (element, ...children) =>
  element.replaceChildren(...children.flat().filter(Boolean));
export const iconButton = (label, attributes) =>
  h("button", { type: "button", "aria-label": t(label), ...attributes });
export const textButton = (label, attributes) =>
  h("button", { type: "button", ...attributes }, t(label));
export const notice = (...children) => h("div", { role: "alert", class: "ui-alert" }, ...children);
export const copier = (text) => () => navigator.clipboard.writeText(text);

// Every control that a visitor has to find passes through here, to be renamed or removed.
export function control(name, element) {
  if (switches.removed.includes(name)) return null;
  if (!switches.renamed.includes(name)) return element;
  for (const attribute of element.getAttributeNames()) {
    if (attribute === "id" || attribute.startsWith("data-")) element.removeAttribute(attribute);
  }
  element.className = [...element.classList].filter((word) => word.startsWith("ui-")).join(" ");
  if (element.hasAttribute("aria-label")) element.ariaLabel = "Untitled";
  if (element.type === "submit") element.type = "button";
  return set(element, { "data-renamed": name });
}

// The server's rendering of an answer, with each code block in the site's own dress.
export function rendered(element, html, dressCode) {
  element.innerHTML = html;
  for (const code of element.querySelectorAll("pre > code")) {
    const language = code.className.replace("language-", "");
    code.parentElement.replaceWith(dressCode(language, code.textContent.replace(/\n$/, "")));
  }
  return element;
}
