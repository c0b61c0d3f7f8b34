// Starts a site's page with a rebuild's changes. Each part's file holds its variants by kind.

import { hooks } from "../dom.js";
import { boot, switches } from "../state.js";
import { drawIcon, restyle, usualControls } from "./kit.js";

const { part, changes } = switches.rebuild;
const variants = await import(`./${part}.js`);
const chosen = (kind) => variants[kind]?.[changes[kind]];

const rename = chosen("names");
if (rename) hooks.attribute = rename;
if (chosen("form")?.element) hooks.element = chosen("form").element;
hooks.icon = (button, label) => (chosen("icons") ?? drawIcon)(button, label);

hooks.composer = (composer, form) => {
  const page = usualControls(composer, form);
  if (chosen("editor")) {
    composer.editor = chosen("editor")(page.editorName, composer.editorEvents);
    page.replace("editor", composer.editor.element);
  }
  if (chosen("picker")) page.replace("picker", chosen("picker")(page.choices));
  if (chosen("upload")) {
    form.querySelectorAll("input[type=file]").forEach((input) => input.remove());
    page.replace("plus", chosen("upload")(page));
  }
  if (chosen("form")) page.box = chosen("form").box(page);
  chosen("layout")?.(page);
  chosen("decoys")?.(page);
  if (!boot.announcementClosed) chosen("announcement")?.(page);
  return page.box;
};

await restyle(rename);
await import(`../${boot.site}/main.js`);
