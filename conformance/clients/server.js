// How every client launches the server under test.

import assert from "node:assert/strict";
import path from "node:path";
import process from "node:process";

assert.ok(process.env.HDF_BINARY, "HDF_BINARY is not set: start these checks with ./run");

export const server = {
  command: process.env.HDF_BINARY,
  args: ["mcp"],
  env: { HDF_MCP_ROOT: path.resolve(import.meta.dirname, "../../fixtures") },
};

/** The revision that a current client settles on in each era. */
export const revisions = { legacy: "2025-11-25", modern: "2026-07-28" };
