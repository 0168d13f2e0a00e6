// Has each agent framework make the calls of calls.json, and judges what its model would be shown.

import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";

import { execute } from "./execute.js";
import { assertContains, calls } from "./plan.js";
import { overHttp, server } from "./server.js";

function shownToModel(framework, plan) {
  const driver = [process.env.FRAMEWORKS_PYTHON, "drivers/frameworks.py", framework];
  return JSON.parse(execute(driver, JSON.stringify(plan)));
}

async function checkFramework(t, framework, transport) {
  const texts = shownToModel(framework, { ...transport, calls });
  assert.equal(texts.length, calls.length);
  for (const [index, call] of calls.entries()) {
    await t.test(`${call.tool} ${JSON.stringify(call.arguments)}`, () =>
      assertContains(JSON.parse(texts[index]), call.expect),
    );
  }
}

for (const framework of ["openai-agents", "langchain"]) {
  test(`${framework}, stdio`, (t) => checkFramework(t, framework, { server }));
  test(`${framework}, HTTP`, (t) =>
    overHttp({}, (url) => checkFramework(t, framework, { http: { url } })));

  // This shows that the checks above would notice a model that is left without the data.
  test(`${framework} shows its model only the gist of a structured reply`, () => {
    const structured = { ...server, env: { ...server.env, HDF_MCP_CONTENT: "structured" } };
    const [text] = shownToModel(framework, { server: structured, calls: calls.slice(0, 1) });
    assert.match(text, /See structuredContent\.$/);
  });
}
