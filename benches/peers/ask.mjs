// Answer one question about an HDF results file, as a user's script would.
// Usage: ask.mjs <file> count | compliance | search <text>
import process from "node:process";
import { read, status } from "./requirements.mjs";

const [path, question, text] = process.argv.slice(2);
const requirements = read(path);

/** @type {(found: string | undefined) => boolean} */
const mentions = (found = "") => found.toLowerCase().includes(text);

/** @type {Record<string, () => unknown>} */
const questions = {
  count: () => requirements.filter((found) => found.impact >= 0.7 && status(found) === "failed").length,
  search: () =>
    requirements.filter(
      ({ id, title, descriptions }) => mentions(id) || mentions(title) || descriptions.some(({ data }) => mentions(data)),
    ).length,
  compliance() {
    const scored = requirements.map(status).filter((found) => found !== "notApplicable");
    return { passed: scored.filter((found) => found === "passed").length, of: scored.length };
  },
};

process.stdout.write(`${JSON.stringify(questions[question]())}\n`);
process.stdin.resume(); // The harness reads our peak memory before it lets us go.
