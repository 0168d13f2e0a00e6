// The official conformance suite. Its other scenarios call tools, prompts and resources that only
// its own example server has.

import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";
import { test } from "node:test";

import { execute } from "./execute.js";
import { overHttp, revisions } from "./server.js";

// How many checks of each scenario have to pass. A scenario also succeeds when it checks nothing.
const scenarios = {
  legacy: {
    "server-initialize": 2,
    ping: 2,
    "tools-list": 3,
    "resources-list": 2,
    "prompts-list": 2,
    "logging-set-level": 2,
    "dns-rebinding-protection": 2,
  },
  modern: {
    "tools-list": 4,
    "resources-list": 2,
    "sep-2164-resource-not-found": 4,
    "dns-rebinding-protection": 2,
    "http-header-validation": 14,
    "server-sse-multiple-streams": 1,
    "server-stateless": 21,
    caching: 7,
  },
};

for (const [era, revision] of Object.entries(revisions)) {
  test(`Conformance suite, ${revision}`, (t) =>
    overHttp({}, async (url) => {
      for (const [scenario, expected] of Object.entries(scenarios[era])) {
        await t.test(scenario, () => {
          const checks = runScenario(url, revision, scenario);
          assert.equal(checks.filter(({ status }) => status === "SUCCESS").length, expected);
          assert.deepEqual(
            checks.filter(({ status }) => status === "WARNING"),
            [],
          );
        });
      }
    }));
}

/** Fails on a failure that expected-failures.yml does not list. */
function runScenario(url, revision, scenario) {
  const results = fs.mkdtempSync(path.join(os.tmpdir(), "hdf-conformance-"));
  try {
    execute([
      ...[process.env.NODE_22, "node_modules/.bin/conformance", "server", "--url", url],
      ...["--spec-version", revision, "--scenario", scenario],
      ...["--expected-failures", "expected-failures.yml", "--output-dir", results],
    ]);
    const [run] = fs.readdirSync(results);
    return JSON.parse(fs.readFileSync(path.join(results, run, "checks.json")));
  } finally {
    fs.rmSync(results, { recursive: true });
  }
}
