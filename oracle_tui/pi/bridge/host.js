// Keeps the Python host running for as long as the session lasts.
import { spawn } from "node:child_process";
import { Peer, ignore, onLine, safely } from "./rpc.js";

const START_TIMEOUT_MS = 20_000;
const EXIT_TIMEOUT_MS = 5_000;
const FIRST_RESTART_MS = 500;
const LAST_RESTART_MS = 30_000;
const ADVICE = "Fix that or run `oracle-tui install`, then /reload.";

export class HostDown extends Error {}

/** A call to a host that is down starts it at once. Otherwise each restart waits longer. */
export function superviseHost(ctx, manifest, primitives, onFailedStart) {
  const [program, ...args] = manifest.host;
  const piCommand = JSON.stringify([process.execPath, process.argv[1]]);
  const env = { ...process.env, ORACLE_TUI_PI: piCommand };
  let child, peer, restart, isStopped;
  let delay = 0;

  function launch() {
    clearTimeout(restart);
    let cause, upSince;
    child = spawn(program, args, { cwd: ctx.cwd, env, detached: true });
    child.on("error", (error) => (cause = error.message)).on("close", safely(onClose));
    peer = new Peer(child.stdout, child.stdin, primitives);
    onLine(child.stderr, (line) => (cause = line.trim() || cause));
    const deadline = setTimeout(() => {
      cause = "it did not answer";
      child.kill("SIGKILL");
    }, START_TIMEOUT_MS).unref();

    function onClose(status, signal) {
      const why = cause ?? signal ?? `exit status ${status}`;
      const message = `The oracle-tui host stopped (${why}). ${ADVICE}`;
      clearTimeout(deadline);
      peer.close(new HostDown(message));
      if (isStopped) return;
      const ranLong = Date.now() - upSince > LAST_RESTART_MS;
      delay = ranLong ? 0 : Math.min(delay * 2 || FIRST_RESTART_MS, LAST_RESTART_MS);
      restart = setTimeout(safely(launch), delay).unref();
      if (!upSince) onFailedStart(message);
    }

    peer.call("start", { session: primitives.state(), manifest }).then(() => {
      upSince = Date.now();
      clearTimeout(deadline);
    }, ignore);
  }

  launch();
  return {
    notify: (method, params) => peer.send({ method, params }),
    async call(...request) {
      if (peer.failure && !isStopped) launch();
      return peer.call(...request);
    },
    stop() {
      isStopped = true;
      clearTimeout(restart);
      child.stdin.end();
      setTimeout(() => child.kill("SIGKILL"), EXIT_TIMEOUT_MS).unref();
    },
  };
}
