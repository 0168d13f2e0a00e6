// Has each SDK client carry out calls.json, and judges what it returned.
// The drivers only report, so that every client is held to the same checks.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";

import { execute } from "./execute.js";
import { assertContains, calls, reads } from "./plan.js";
import { overHttp, revisions, server } from "./server.js";

const clients = [
  { name: "TypeScript 1.x", driver: ["node", "drivers/typescript.js", "1"], eras: ["legacy"] },
  {
    name: "TypeScript 2.x",
    driver: ["node", "drivers/typescript.js", "2"],
    eras: ["legacy", "modern"],
  },
  { name: "Python 2.x", driver: ["python", "drivers/python.py"], eras: ["legacy", "modern"] },
];

const token = randomUUID();

for (const { name, driver, eras } of clients) {
  for (const era of eras) {
    test(`${name}, ${era}, stdio`, (t) => checkClient(t, driver, era, { server }));
    test(`${name}, ${era}, HTTP`, (t) =>
      overHttp({ MCP_AUTH_TOKEN: token }, (url) =>
        checkClient(t, driver, era, {
          http: { url, headers: { Authorization: `Bearer ${token}` } },
        }),
      ));
  }
}

async function checkClient(t, driver, era, transport) {
  const seen = JSON.parse(execute(driver, JSON.stringify({ ...transport, era, calls, reads })));

  await t.test(`speaks ${revisions[era]}`, () => assert.equal(seen.revision, revisions[era]));
  await t.test("calls.json has a successful call for each listed tool", () =>
    checkCoverage(seen.tools),
  );
  await t.test("lists resource templates", () => assert.ok(seen.resourceTemplates.length > 0));
  for (const [index, call] of calls.entries()) {
    await t.test(`${call.tool} ${JSON.stringify(call.arguments)}`, () =>
      checkCall(call, seen.calls[index]),
    );
  }
  for (const [index, read] of reads.entries()) {
    await t.test(read.uri, () => checkRead(read, seen.reads[index], seen.resources));
  }
}

function checkCoverage(tools) {
  const called = new Set(calls.filter((call) => !call.isError).map((call) => call.tool));
  assert.deepEqual([...called].sort(), tools.map((tool) => tool.name).sort());
}

function checkCall({ expect, isError = false }, result) {
  const [{ text }] = result.content;
  assert.equal(result.isError ?? false, isError, `isError should be ${isError}: ${text}`);
  if (isError) {
    assert.equal(result.structuredContent, undefined);
  }
  assertContains(result.structuredContent ?? JSON.parse(text), expect);
}

function checkRead({ uri, expect }, result, resources) {
  assert.ok(
    resources.some((resource) => resource.uri === uri),
    `${uri} is not listed`,
  );
  assertContains(result.contents, [{ uri, mimeType: "application/json" }]);
  assertContains(JSON.parse(result.contents[0].text), expect);
}
