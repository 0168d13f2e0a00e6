// Convert one file with MITRE's library for each line of input, and say how long it took from text to text.
// Usage: convert.mjs <format> <file>
import { readFileSync } from "node:fs";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { createInterface } from "node:readline";
import converters from "@mitre/hdf-converters";

/** @typedef {{profiles: {controls: {results: unknown[]}[]}[]}} Execution */

/** @type {Record<string, new (text: string) => {toHdf(): Execution | Promise<Execution | Execution[]>}>} */
const mappers = {
  nessus: converters.NessusResults,
  xccdf: converters.XCCDFResultsResults,
  grype: converters.AnchoreGrypeMapper,
  sarif: converters.SarifMapper,
};

const [format, path] = process.argv.slice(2);
const text = readFileSync(path, "utf8");
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

while (!(await lines.next()).done) {
  const start = performance.now();
  const hdf = await new mappers[format](text).toHdf();
  const characters = JSON.stringify(hdf).length;
  const seconds = (performance.now() - start) / 1000;
  const controls = [hdf].flat().flatMap(({ profiles }) => profiles.flatMap((profile) => profile.controls));
  const results = controls.flatMap((control) => control.results).length;
  process.stdout.write(`${JSON.stringify({ seconds, characters, results })}\n`);
}
