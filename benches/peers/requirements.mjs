// Read the requirements of an HDF results file that has no overrides.
import { readFileSync } from "node:fs";

/**
 * @typedef {object} Requirement
 * @property {string} id
 * @property {string} [title]
 * @property {number} impact
 * @property {{data: string}[]} descriptions
 * @property {{status: string}[]} results
 */

/** @type {(path: string) => Requirement[]} */
export function read(path) {
  /** @type {{baselines: {requirements: Requirement[]}[]}} */
  const hdf = JSON.parse(readFileSync(path, "utf8"));
  return hdf.baselines.flatMap(({ requirements }) => requirements);
}

/** @type {(requirement: Requirement) => string} */
export function status({ impact, results }) {
  /** @type {(wanted: string) => boolean} */
  const has = (wanted) => results.some((result) => result.status === wanted);
  if (has("error")) return "error";
  if (impact === 0) return "notApplicable";
  return ["failed", "passed", "notApplicable"].find(has) ?? "notReviewed";
}
