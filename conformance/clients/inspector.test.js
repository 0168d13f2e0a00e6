// The Inspector's lint for schemas that some client or model provider would refuse.

import assert from "node:assert/strict";
import { test } from "node:test";

import { execute } from "./execute.js";
import { overHttp, revisions, server } from "./server.js";

const environment = Object.entries(server.env).flatMap(([key, value]) => ["-e", `${key}=${value}`]);
const lint = ["--method", "tools/list", "--strict", "--format", "json"];

for (const era of Object.keys(revisions)) {
  test(`Inspector --strict, ${era}, stdio`, () =>
    inspect([server.command, ...server.args, ...environment], era));
  test(`Inspector --strict, ${era}, HTTP`, () => overHttp({}, (url) => inspect([url], era)));
}

function inspect(target, era) {
  const report = JSON.parse(
    execute(["mcp-inspector", "--cli", ...target, "--protocol-era", era, ...lint]),
  );
  assert.ok(report.result.tools.length > 0);
  // The exit status reflects errors only, and a warning should fail us too.
  assert.deepEqual(report.schemaFindings ?? [], []);
}
