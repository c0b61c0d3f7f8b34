// Loaded into Playwright's driver before it starts, to ask Chromium for small request bodies only.
//
// Playwright has no such option, and gets a copy of each body. When a page uploads a large pack
// from memory, that copy is longer than a string can be in Node, and the driver crashes.
// What the page sends to the site is not affected.

const childProcess = require("node:child_process");

const COMMAND_PIPE = 3;
const LARGEST_BODY = 1024 * 1024;

function withBodyLimit(message) {
  if (!message.includes('"method":"Network.enable"')) return message;
  try {
    const { params, ...command } = JSON.parse(message);
    return JSON.stringify({ ...command, params: { ...params, maxPostDataSize: LARGEST_BODY } });
  } catch {
    return message; // A later Playwright may frame its messages otherwise.
  }
}

const { spawn } = childProcess;
childProcess.spawn = (...options) => {
  const browser = spawn(...options);
  const pipe = browser.stdio?.[COMMAND_PIPE];
  if (pipe) {
    const write = pipe.write.bind(pipe);
    pipe.write = (message, ...rest) => write(withBodyLimit(message), ...rest);
  }
  return browser;
};
