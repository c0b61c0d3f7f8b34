// Loaded into Playwright's driver before it starts, to amend two of its messages with Chromium.
// Playwright has an option for neither. What a page sends to its site is not affected.

const LARGEST_BODY = 1024 * 1024;
const OWN_TAB = process.env.ORACLE_TUI_OWN_TAB;
const { parse, stringify } = JSON;

// Playwright gets a copy of each request's body. When a page uploads a large pack from memory,
// that copy is longer than a string can be in Node, and the driver crashes.
JSON.stringify = (message, ...rest) => {
  if (message?.method !== "Network.enable") return stringify(message, ...rest);
  const params = { ...message.params, maxPostDataSize: LARGEST_BODY };
  return stringify({ ...message, params }, ...rest);
};

// In the user's own browser, Playwright would follow the traffic of every tab, dismiss their
// dialogs and hang on a frozen one. It lets go at once of a target that has no context.
if (OWN_TAB) {
  JSON.parse = (...text) => {
    const message = parse(...text);
    if (message?.method === "Target.attachedToTarget" && !message.sessionId) {
      const { targetInfo } = message.params;
      if (targetInfo.url !== OWN_TAB) delete targetInfo.browserContextId;
    }
    return message;
  };
}
