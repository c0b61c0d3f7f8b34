// The extension of a pi that we start ourselves. Its manifest is on the command line.
import { connect } from "node:net";
import { runnerOf } from "./gates.js";
import { start } from "./relay.js";
import { Peer } from "./rpc.js";
import { primitives } from "./session.js";

export default function (pi) {
  pi.registerFlag("oracle-tui-manifest", { type: "string", description: "Set by oracle-tui" });
  pi.on("session_start", (_event, ctx) => {
    const manifest = JSON.parse(pi.getFlag("oracle-tui-manifest"));
    runnerOf(ctx).setUIContext(undefined); // Nobody could answer an extension's dialog.
    if (manifest.tools.length || manifest.guarded.length) start(pi, ctx, manifest);

    const socket = connect(manifest.caller);
    const caller = new Peer(socket, socket, primitives(pi, ctx));
    // An orderly end would run other extensions' exit hooks, such as one that commits.
    const exit = () => {
      caller.close(new Error("The caller has gone."));
      process.exit(1);
    };
    socket.on("close", exit);
    pi.on("session_shutdown", () => void socket.unref());

    for (const tool of manifest.borrowedTools) {
      const execute = (_id, args, signal) => caller.call("tool", { name: tool.name, args }, signal);
      pi.registerTool({ ...tool, label: tool.name, execute });
    }
    if (!manifest.borrowsRewriting) return;
    // pi would pass over a hook that fails, and send the request as it is.
    pi.on("context_with_system", async ({ messages }) => ({
      messages: await caller.call("rewriteContext", { messages }).catch(exit),
    }));
    pi.on("before_provider_request", ({ payload }) =>
      caller.call("rewritePayload", { payload }).catch(exit),
    );
  });
}
