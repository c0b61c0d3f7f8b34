// What pi finds in its extensions folder. It starts the bridge on a manifest that Python wrote,
// and waits for Python only if a file that the manifest was made from has changed since.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { VERSION } from "@mariozechner/pi-coding-agent"; // The one name that every pi resolves.

const HERE = dirname(fileURLToPath(import.meta.url));
const SHARED = join(HERE, "manifest.json");
const QUIETLY = { stdio: "ignore", timeout: 30_000 };

const read = (path) => JSON.parse(readFileSync(path, "utf8"));
const stamp = (path) => (existsSync(path) ? String(statSync(path, { bigint: true }).mtimeNs) : "");
const isFresh = (path) =>
  existsSync(path) &&
  Object.entries(read(path).sources).every(([file, was]) => stamp(file) === was);
const hasSettings = (folder) =>
  existsSync(join(folder, ".pi/extensions/oracle.json")) ||
  (folder !== dirname(folder) && hasSettings(dirname(folder)));

/** A project with settings of its own has a manifest of its own. */
function manifestFor(cwd) {
  const name = hasSettings(cwd) && createHash("sha256").update(cwd).digest("hex").slice(0, 16);
  const [path, ...project] = name ? [join(HERE, `manifest-${name}.json`), cwd] : [SHARED];
  try {
    const [python, ...args] = read(SHARED).refresh;
    if (!isFresh(path)) execFileSync(python, [...args, path, ...project], QUIETLY);
    return read(path);
  } catch {
    return read(SHARED); // The host will fail for the same reason, and the bridge reports that.
  }
}

export default function (pi) {
  if (process.argv.includes("--oracle-tui-manifest")) return; // A helper pi brings its own bridge.
  let begun = false; // In RPC mode, pi can announce one session twice.
  pi.on("session_start", async (_event, ctx) => {
    if (begun) return;
    begun = true;
    // Before 1.1, pi does not say whether the person stopped the agent.
    if (parseFloat(VERSION) < 1.1) throw new Error("oracle-tui needs pi 1.1 or later: update pi.");
    try {
      const manifest = manifestFor(ctx.cwd);
      (await import("./relay.js")).start(pi, ctx, manifest);
    } catch (error) {
      throw new Error(`oracle-tui did not load: ${error.message}. Run \`oracle-tui install\`.`);
    }
  });
}
