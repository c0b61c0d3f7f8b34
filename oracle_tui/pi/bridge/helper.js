// The extension of a pi that we start ourselves. Its manifest is on the command line.
import { connect } from "node:net";
import { start } from "./relay.js";
import { Peer } from "./rpc.js";
import { primitives } from "./session.js";

const ORPHAN_CHECK_MS = 500;

export default function (pi) {
  // It must not work on, and spend, after whatever started it has been killed.
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && process.kill(process.pid), ORPHAN_CHECK_MS).unref();
  pi.registerFlag("oracle-tui-manifest", { type: "string", description: "Set by oracle-tui" });
  pi.on("session_start", (_event, ctx) => {
    const manifest = JSON.parse(pi.getFlag("oracle-tui-manifest"));
    if (!manifest.caller) return start(pi, ctx, manifest);
    const socket = connect(manifest.caller);
    new Peer(socket, socket, primitives(pi, ctx));
  });
}
