// What every client is asked to do, and how an answer is held against what is expected.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";

export const { calls, reads } = JSON.parse(
  readFileSync(path.join(import.meta.dirname, "calls.json")),
);

/** Objects may have members that `expected` does not mention. Arrays have to match in length. */
export function assertContains(actual, expected) {
  assert.deepEqual(narrow(actual, expected), expected);
}

/** Drops from `actual` the members that `expected` does not mention, for a readable diff. */
function narrow(actual, expected) {
  if (Array.isArray(actual) && Array.isArray(expected)) {
    return actual.map((item, index) => narrow(item, expected[index]));
  }
  if (isObject(actual) && isObject(expected)) {
    return Object.fromEntries(
      Object.keys(expected).map((key) => [key, narrow(actual[key], expected[key])]),
    );
  }
  return actual;
}

function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
