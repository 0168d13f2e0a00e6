import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";

// Only ends a client that waits for a reply that never comes. It is not a measure of speed.
const HANG_LIMIT_MS = 300_000;

/** Runs a program in this directory and returns its output. It has to exit with 0. */
export function execute([program, ...args], input = "") {
  const { error, status, stdout, stderr } = spawnSync(program, args, {
    cwd: import.meta.dirname,
    encoding: "utf8",
    input,
    maxBuffer: 64 * 1024 * 1024,
    timeout: HANG_LIMIT_MS,
  });
  assert.ifError(error);
  assert.equal(status, 0, `${program} exited with ${status}\n${stderr}\n${stdout}`);
  return stdout;
}
