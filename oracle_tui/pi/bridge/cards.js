// Draws our tools, commands and messages in pi's transcript. Python makes each `Card`.
import { stripVTControlCharacters } from "node:util";
import { getMarkdownTheme } from "@earendil-works/pi-coding-agent";
import { Box, Markdown, Text, truncateToWidth } from "@earendil-works/pi-tui";

const FOLDED_LINES = 10;

const plain = (text) => stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n]/gu, "");
const textOf = (content) => content.map?.(({ text }) => text ?? "").join("\n") ?? content;
const drawn = (render) => ({ render, invalidate() {} });

function draw({ title, note, markdown }, theme, { expanded, keyHint }) {
  const head = [title && theme.bold(plain(title)), note && theme.fg("muted", plain(note))];
  const top = new Text(head.filter(Boolean).join("\n"), 0, 0);
  const body = new Markdown(plain(markdown ?? ""), 0, 0, getMarkdownTheme());
  return drawn((width) => {
    const [above, lines] = [top.render(width), body.render(width)];
    const gap = above.length && lines.length ? [""] : [];
    if (expanded || lines.length <= FOLDED_LINES + 1) return [...above, ...gap, ...lines];
    const count = theme.fg("muted", `… ${lines.length - FOLDED_LINES} more lines`);
    const hint = truncateToWidth(`${count} ${keyHint?.("app.tools.expand", "to expand") ?? ""}`, width);
    return [...above, ...gap, ...lines.slice(0, FOLDED_LINES), hint];
  });
}

const cardOf = ({ content, details }) => details?.card ?? { markdown: textOf(content) };

function boxed(component, theme, { outputPad = 1 }) {
  const box = new Box(outputPad, 1, (text) => theme.bg("customMessageBg", text));
  box.addChild(component);
  return box;
}

export const toolRenderers = ({ name, headline }) => ({
  renderCall(args, theme) {
    const about = plain(String(args?.[headline] ?? "")).replace(/\s+/g, " ");
    const line = `${theme.fg("toolTitle", theme.bold(name))} ${theme.fg("accent", about)}`;
    return drawn((width) => [truncateToWidth(line, width, "…")]);
  },
  renderResult: (result, _options, theme, context) => draw(cardOf(result), theme, context),
});

export function registerCards(pi, { cardMessages, cardEntry }) {
  for (const type of cardMessages) {
    pi.registerMessageRenderer(type, (message, options, theme) =>
      boxed(draw(cardOf(message), theme, options), theme, options),
    );
  }
  pi.registerEntryRenderer(cardEntry, ({ data }, options, theme) =>
    boxed(draw(data, theme, { expanded: true }), theme, options),
  );
}
