// Count the failed high and critical requirements of an HDF results file, as a user's script would.
import { readFileSync } from "node:fs";
import process from "node:process";

/** @typedef {{impact: number, results: {status: string}[]}} Requirement */

/** @type {(requirement: Requirement) => boolean} */
const isCounted = ({ impact, results }) =>
  impact >= 0.7 && results.some(({ status }) => status === "failed") && results.every(({ status }) => status !== "error");

/** @type {{baselines: {requirements: Requirement[]}[]}} */
const hdf = JSON.parse(readFileSync(process.argv[2], "utf8"));
const count = hdf.baselines.flatMap(({ requirements }) => requirements).filter(isCounted).length;
process.stdout.write(`${count}\n`);
process.stdin.resume(); // The runner reads our peak memory before it lets us go.
