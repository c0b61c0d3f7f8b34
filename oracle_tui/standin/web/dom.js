// Building elements.

import { t } from "./labels.js";
import { switches } from "./state.js";

// A rebuild replaces these to change the page as it is drawn.
export const hooks = {
  element: (tag, attributes) => [tag, attributes],
  attribute: (name, value) => [name, value],
  icon: (button, label) => button,
  composer: (composer, form) => form,
};

// The latest element drawn for each control.
export const controls = {};

// `control` names an element that a driver has to find, so that the switches can break it.
export function h(usualTag, { control, ...usualAttributes } = {}, ...children) {
  const [tag, attributes] = hooks.element(usualTag, usualAttributes);
  const element = set(document.createElement(tag), attributes);
  fill(element, children);
  return control ? asControl(control, element) : element;
}

// Functions become listeners, and null removes an attribute.
export function set(element, attributes) {
  for (const attribute of Object.entries(attributes)) {
    const [name, value] = hooks.attribute(...attribute);
    if (typeof value === "function") element[name] = value;
    else if (value === null || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  return element;
}

export const when = (condition, value = "") => (condition ? value : null);
export const testId = (id) => ({ "data-testid": id });
export const fill = (element, ...children) =>
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
export const iconButton = (label, attributes) =>
  hooks.icon(h("button", { type: "button", "aria-label": t(label), ...attributes }), label);
export const textButton = (label, attributes) =>
  h("button", { type: "button", ...attributes }, t(label));
export const copyButton = (label, text, attributes) =>
  iconButton(label, { onclick: () => navigator.clipboard.writeText(text), ...attributes });
export const menuButton = (label, attributes) =>
  iconButton(label, { "aria-haspopup": "menu", ...attributes });
export const notice = (...children) => h("div", { role: "alert", class: "ui-alert" }, children);

// Gives nothing for a removed control. A renamed one loses all that a selector could match.
export function asControl(name, element) {
  if (switches.removed.includes(name)) return null;
  controls[name] = element;
  if (!switches.renamed.includes(name)) return element;
  for (const attribute of element.getAttributeNames()) {
    if (attribute === "id" || attribute.startsWith("data-")) element.removeAttribute(attribute);
  }
  element.className = [...element.classList].filter((word) => word.startsWith("ui-")).join(" ");
  if (element.hasAttribute("aria-label")) element.ariaLabel = "Untitled";
  if (element.type === "submit") element.type = "button";
  return set(element, { "data-renamed": name });
}
