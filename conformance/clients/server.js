// How every client launches the server under test.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";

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

/** The revision that a current client settles on in each era. */
export const revisions = { legacy: "2025-11-25", modern: "2026-07-28" };
