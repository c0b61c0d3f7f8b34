// What the server told this page, kept fresh over a socket.

export const boot = JSON.parse(document.getElementById("boot").textContent);
export const switches = boot.switches;

const watchers = new Map();
const switchListeners = [];
let socket;

export function watchTurn(messageId, onChange) {
  watchers.set(messageId, onChange);
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(messageId));
}

export function onSwitches(listener) {
  switchListeners.push(listener);
  listener();
}

// Where a rebuild has put the endpoint or page that is usually at `path`.
export const moved = (path) =>
  path.replace(/^\/[^?]*/, (route) => route.replace(/[^/]+/g, (word) => boot.moved[word] ?? word));

// The header marks a request as the page's own, which the faults on reads spare.
export function request(path, { method = "GET", json, body, headers } = {}) {
  const type = json ? { "Content-Type": "application/json" } : {};
  return fetch(moved(path), {
    method,
    body: json ? JSON.stringify(json) : body,
    headers: { "X-Page-Build": "1", ...type, ...headers },
  });
}

export const drain = (pending) => pending.then((response) => response.text()).catch(console.warn);
export const recordEvent = (event) => request(`/page/events/${event}`, { method: "POST" });
export const recordClick = (event) => ({ onclick: () => recordEvent(event) });
export const sleep = (seconds) => new Promise((done) => setTimeout(done, 1000 * seconds));
export const passGate = (name) => drain(request(`/page/wait/${name}`, { method: "POST" }));
export const openSocket = (path) =>
  new WebSocket(location.origin.replace("http", "ws") + moved(path));

function connect() {
  socket = openSocket("/page/live");
  socket.onopen = () => watchers.forEach((_, id) => socket.send(JSON.stringify(id)));
  socket.onclose = () => setTimeout(connect, 1000);
  socket.onmessage = ({ data }) => {
    const update = JSON.parse(data);
    if (update.turn) return watchers.get(update.turn.messageId)(update.turn);
    Object.assign(switches, update.switches);
    switchListeners.forEach((listener) => listener());
  };
}

if (boot.signedIn) connect();
