// The model picker: a slider in either shell, or the old shell's flat menu.

import { asControl, h, set, when } from "../dom.js";
import { Menu } from "../layout.js";
import { t } from "../labels.js";
import { boot, recordEvent, switches } from "../state.js";
import { saveChoice } from "./api.js";

const VERSIONS = [["6.2"], ["6"], ["GPT-5.6 Sol", "Leaving on December 23"]];
const HINTS = { Instant: "5.5", Medium: "5–30s", High: "15–60s", Pro: "5+ min" };
const TRIGGER_ID = "radix-_r_7_";
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };
let { tiers } = boot;

export class Picker {
  version = "6";
  labels = boot.tiers.map(({ label }) => label);

  // `markup` draws the trigger, and names the attributes that differ between the shells.
  constructor(markup) {
    this.markup = markup;
    const highest = tiers.findLastIndex((tier) => !tier.locked);
    this.position = this.saved = Math.min(boot.position, highest);
    this.trigger = h("button", { type: "button", id: TRIGGER_ID, ...markup.trigger });
    const flat = switches.shell === "old" && switches.picker === "flat";
    this.menu = new Menu(this.trigger, () => this.drawMenu(flat ? this.flatRows() : this.views()));
    this.menu.onClose = () => this.save();
    this.element = this.label();
  }

  get tier() {
    return tiers[this.position];
  }

  // Work mode has a slider of its own, and the account does not save its position.
  offerFor(working) {
    tiers = working ? boot.workTiers : boot.tiers;
    this.position = this.saved;
    this.label();
  }

  choose(position) {
    if (tiers[position]?.locked) recordEvent("upsell");
    if (!tiers[position] || tiers[position].locked) return;
    this.position = position;
    this.label();
    if (switches.shell === "old" || !this.menu.isOpen) this.save();
  }

  // The new shell tells the account once, when the menu closes.
  save() {
    if (tiers !== boot.tiers) return;
    if (this.position !== this.saved) saveChoice(this.tier);
    this.saved = this.position;
  }

  label() {
    this.markup.label(this.trigger, this.tier);
    return asControl("picker", this.trigger);
  }

  drawMenu(children) {
    const content = h("div", { control: "menu", role: "group", ...this.markup.content }, children);
    const radix = { "aria-labelledby": TRIGGER_ID, "data-radix-menu-content": "" };
    return h("div", { role: "menu", ...radix, "data-state": "open", class: "ui-menu" }, content);
  }

  flatRows() {
    const rows = tiers.map((tier, position) => {
      const onclick = () => {
        this.choose(position);
        this.menu.show(false);
      };
      const checked = position === this.position;
      const state = { "aria-checked": checked, "data-state": checked ? "checked" : "unchecked" };
      const hint = HINTS[tier.label] && h("span", { class: "ui-faint" }, ` ${HINTS[tier.label]}`);
      const text = [h("span", {}, t(tier.label)), hint];
      return row(text, { ...state, "aria-disabled": when(tier.locked, true), onclick });
    });
    return [h("div", { class: "__menu-label" }, "Intelligence"), ...rows];
  }

  views() {
    const exhausted = switches.positions === 1;
    const item = { role: "menuitem", "aria-label": t("Select model"), ...this.markup.toggle };
    const toggle = h("div", { ...item, onclick: () => show(true) }, `GPT-${this.version}`);
    const simple = h("div", this.markup.simple, toggle, this.slider(exhausted));
    const rows = exhausted ? this.exhaustedRows() : this.versionRows();
    const advanced = h("div", this.markup.advanced, rows);
    const activity = (on) => ({ inert: when(!on), "aria-hidden": !on, "data-active": on });
    const show = (isAdvanced) => {
      set(simple, activity(!isAdvanced));
      set(advanced, activity(isAdvanced));
      const content = simple.closest("[data-model-picker-view]");
      if (content) content.dataset.modelPickerView = isAdvanced ? "advanced" : "simple";
    };
    queueMicrotask(() => show(exhausted));
    return [simple, advanced];
  }

  slider(exhausted) {
    const status = h("span", { role: "status", id: "power-status" });
    const thumb = h("span", { role: "slider", "aria-hidden": true, "aria-valuemin": 0 });
    const ticks = switches.slider_ticks
      ? tiers.map(({ locked }) => h("span", { "data-locked": locked }))
      : [];
    const update = () => {
      status.textContent = `6 ${t(this.tier.label)}, ${this.position + 1} ${t("of")} ${tiers.length}.`;
      set(thumb, { "aria-valuemax": tiers.length - 1 || 1, "aria-valuenow": this.position });
      ticks.forEach((tick, position) => set(tick, { "data-selected": position <= this.position }));
    };
    const move = (position) => {
      this.choose(position);
      update();
      if (switches.menu_closes && !this.hasMoved) this.menu.show(false);
      this.hasMoved = true;
    };
    const onkeydown = ({ key }) => {
      if (key in STEPS) move(this.position + STEPS[key]);
    };
    ticks.forEach((tick, position) => set(tick, { onclick: () => move(position) }));
    update();
    const track = h("span", { "data-orientation": "horizontal", class: "ui-track" }, ticks, thumb);
    const item = {
      role: "menuitem",
      tabindex: -1,
      "aria-label": t("Power"),
      "aria-describedby": status.id,
    };
    const state = { "aria-disabled": when(exhausted, true), ...this.markup.item, onkeydown };
    const rail = h("div", { control: "slider", ...this.markup.slider }, track);
    const slider = h("div", { control: "slider", ...item, ...state }, rail);
    return h("div", { hidden: when(exhausted) }, status, slider);
  }

  versionRows() {
    return VERSIONS.map(([name, subtitle]) => {
      const checked = name === this.version;
      const onclick = () => {
        this.version = name;
        this.menu.show(true);
      };
      const text = [h("span", {}, name), subtitle && h("span", { class: "ui-faint" }, subtitle)];
      return row(text, {
        "aria-checked": checked,
        "data-model-selected": when(checked, true),
        onclick,
      });
    });
  }

  exhaustedRows() {
    const tooltip = h("div", { role: "tooltip", hidden: "" }, "Limit reached. Resets in 2 hours.");
    const disabled = {
      "aria-checked": false,
      "aria-disabled": true,
      "data-disabled": "",
      onpointerenter: () => (tooltip.hidden = false),
      onpointerleave: () => (tooltip.hidden = true),
    };
    const rows = ["Medium", "High"].map((label) => row(h("span", {}, t(label)), disabled));
    return [h("span", {}, t("Usage limit reached")), ...this.versionRows(), ...rows, tooltip];
  }
}

function row(text, attributes) {
  const content = h("div", { "data-menu-row-content": true }, text);
  return h("div", { role: "menuitemradio", tabindex: -1, ...attributes }, content);
}
