/* The call tree, from the table of paths. */

import { colourOf } from "./charts.js";
import { fullName, kindOf, markOf, nameOf, parentOf, rowsOf, tableOf } from "./data.js";
import { setting } from "./state.js";

/**
 * @typedef {object} Step
 * @property {number} path
 * @property {number} name
 * @property {string} kind
 * @property {number} time
 * @property {number} self
 * @property {string} mark Of an estimate.
 * @property {import("./data.js").Row | null} row
 * @property {Step[]} children The heaviest first.
 */

export const pathTable = /** @type {TreeTable} */ (tableOf("paths"));
export const functionRows = rowsOf(tableOf("functions"));

/**
 * By path; 0 is the root.
 * @type {Map<number, Step>}
 */
export const steps = new Map();

/** @param {number} path @returns {Step} */
function stepAt(path) {
  let step = steps.get(path);
  if (!step) {
    const [name, kind] = path ? [nameOf(path), kindOf(path)] : [0, ""];
    step = { path, name, kind, time: 0, self: 0, mark: "", row: null, children: [] };
    steps.set(path, step);
    if (path) stepAt(parentOf(path)).children.push(step);
  }
  return step;
}

/**
 * An accelerator works beside the threads, so its time is no part of theirs.
 * @param {{kind: string}} step
 */
export const isOfHost = (step) => step.kind !== "device";

/** @param {Step} step */
export const timeBelow = (step) =>
  step.children.filter(isOfHost).reduce((sum, { time }) => sum + time, 0);

/** Without sampling, a function of the program has no row, and no time but its children's. */
function growTree() {
  for (const row of rowsOf(pathTable)) {
    const [time, self] = [row.number("time_s"), row.number("self_s")];
    Object.assign(stepAt(row.number("path")), {
      row,
      time,
      self,
      mark: markOf(row.cell("time_s")),
    });
  }
  for (const step of [...steps.values()].sort((a, b) => b.path - a.path)) {
    if (!step.row) step.time = timeBelow(step);
    step.children.sort((a, b) => (b.time || 0) - (a.time || 0));
  }
  return stepAt(0);
}

export const root = growTree();

/** The time that shares are shares of: that of all threads. */
export const wholeTime =
  functionRows[0]?.number("self_s") / functionRows[0]?.number("self_share") || root.time;

/**
 * The paths that end in each function, the heaviest first.
 * @type {Map<number, Step[]>}
 */
export const stepsByName = new Map();
for (const step of [...steps.values()].sort((a, b) => (b.time || 0) - (a.time || 0))) {
  if (step.path && !stepsByName.get(step.name)?.push(step)) stepsByName.set(step.name, [step]);
}

/**
 * The kind as the tree has it, which sets marks and the start and end of MPI apart.
 * @param {import("./data.js").Row} row Of the table of functions.
 */
export const kindIn = (row) => stepsByName.get(row.number("name"))?.[0].kind ?? row.text("kind");

/** The path in the URL, or else the program's costliest, or else the costliest call. */
export function selectedStep() {
  const chosen = steps.get(Number(setting("path")));
  if (chosen?.path) return chosen;
  const rated = [...steps.values()].filter((step) => step.path);
  const rate = (/** @type {Step} */ step) =>
    (step.self || 0) + (colourOf(step.kind) === "compute" && step.self ? wholeTime : 0);
  return rated.reduce((best, step) => (rate(step) > rate(best) ? step : best));
}

/**
 * Tests names against what was typed into the search box.
 * @returns {((name: number) => boolean) | null}
 */
export function searched() {
  const words = setting("q").toLowerCase();
  return words ? (name) => fullName(name).toLowerCase().includes(words) : null;
}
