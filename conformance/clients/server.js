// How every client launches or reaches the server under test.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";
import readline from "node:readline";

assert.ok(process.env.HDF_BINARY, "HDF_BINARY is not set: start these checks with ./run");

const fixtures = path.resolve(import.meta.dirname, "../../fixtures");
const index = fs.mkdtempSync(path.join(os.tmpdir(), "hdf-kb-"));
process.on("exit", () => fs.rmSync(index, { recursive: true }));

const feeds = fs.readdirSync(`${fixtures}/feeds`).map((name) => `${fixtures}/feeds/${name}`);
execFileSync(process.env.HDF_BINARY, ["kb", "import", ...feeds], { env: { HDF_KB_DIR: index } });

export const server = {
  command: process.env.HDF_BINARY,
  args: ["mcp"],
  env: { HDF_MCP_ROOT: fixtures, HDF_KB_DIR: index },
};

/** Runs `use` with the URL of a server on a free port, which then has to stop cleanly. */
export async function overHttp(environment, use) {
  const child = spawn(server.command, [...server.args, "--http"], {
    env: { ...server.env, ...environment, MCP_BIND_ADDR: "127.0.0.1:0" },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit");
  try {
    await use(await announcedUrl(child.stderr));
  } finally {
    child.kill("SIGTERM");
  }
  assert.deepEqual(await exited, [0, null]);
}

async function announcedUrl(log) {
  for await (const line of readline.createInterface(log)) {
    const url = line.match(/event=listening url=(\S+)/)?.[1];
    if (url) {
      return url;
    }
  }
  assert.fail("the server ended without listening");
}

/** The revision that a current client settles on in each era. */
export const revisions = { legacy: "2025-11-25", modern: "2026-07-28" };
