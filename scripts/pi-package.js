// What `pi install` loads. It sets up this checkout's Python side once, then starts the bridge.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { getAgentDir } from "@earendil-works/pi-coding-agent";

const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));
const BRIDGE = join(getAgentDir(), "oracle-tui");
const MANIFEST = join(BRIDGE, "manifest.json");
const READY = join(ROOT, ".venv/.ready-run");

function isSetUp() {
  if (!existsSync(MANIFEST) || !existsSync(READY)) return false;
  const recipes = ["pyproject.toml", "constraints.txt"].map((name) => join(ROOT, name));
  const isCurrent = recipes.every((file) => statSync(file).mtimeMs <= statSync(MANIFEST).mtimeMs);
  return isCurrent && existsSync(JSON.parse(readFileSync(MANIFEST, "utf8")).host[0]);
}

function setUp() {
  const options = { stdio: ["ignore", "pipe", "inherit"], encoding: "utf8" };
  const setup = join(ROOT, "scripts/setup");
  spawnSync(setup, options); // If only the browser is missing, a job will say so.
  if (!existsSync(READY)) throw new Error(`oracle-tui is not set up. Run ${setup} to see why.`);
  const install = ["install", "--package", "--json"];
  const { error } = JSON.parse(spawnSync(join(ROOT, ".venv/bin/oracle-tui"), install, options).stdout);
  if (error) throw new Error(`${error.message} ${error.suggestedNextStep}`);
}

export default async function (pi) {
  // pi loads the bridge of `oracle-tui install` by itself, and one is enough.
  if (existsSync(join(getAgentDir(), "extensions/oracle-tui/manifest.json"))) return;
  if (!isSetUp()) setUp();
  (await import(join(BRIDGE, "index.js"))).default(pi);
}
