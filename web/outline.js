/* The three ways to list the call tree. */

import { markOf, nameOf, parentOf, stepsTo } from "./data.js";
import { functionRows, isOfHost, kindIn, root, steps, stepsByName } from "./profile.js";

/** @typedef {import("./profile.js").Step} Step */

/**
 * @typedef {object} Item
 * @property {string} key Unique in its outline.
 * @property {number} name
 * @property {string} kind
 * @property {Step | undefined} step What selecting it shows: the heaviest path that it stands for.
 * @property {number} weight The time that ranks it.
 * @property {import("./data.js").Row | null} row
 * @property {string} mark
 * @property {boolean} isLeaf
 * @property {() => Item[]} children
 */

/** @param {Step} step @param {Set<number> | null} kept @returns {Item[]} */
function calleesOf(step, kept) {
  return step.children
    .filter(({ path }) => !kept || kept.has(path))
    .map((child) => ({
      key: String(child.path),
      name: child.name,
      kind: child.kind,
      step: child,
      weight: child.time,
      row: child.row,
      mark: child.mark,
      isLeaf: !child.children.length,
      children: () =>
        calleesOf(child, child.children.some(({ path }) => kept?.has(path)) ? kept : null),
    }));
}

/**
 * The paths that lead to a match.
 * @param {(name: number) => boolean} matches
 */
export function pathsTo(matches) {
  const found = [...stepsByName].filter(([name]) => matches(name)).flatMap(([, ends]) => ends);
  return new Set(found.flatMap(({ path }) => stepsTo(path)));
}

/** @param {Set<number> | null} kept */
export const topDown = (kept) => calleesOf(root, kept);

/**
 * Each trail has got from the path in which time was spent up to the caller `at`.
 * @param {{origin: Step, at: number}[]} trails The heaviest first. @param {string} prefix
 * @returns {Item[]}
 */
function callersOf(trails, prefix) {
  /** @type {Map<number, typeof trails>} */
  const byName = new Map();
  for (const trail of trails) {
    if (trail.at && !byName.get(nameOf(trail.at))?.push(trail))
      byName.set(nameOf(trail.at), [trail]);
  }
  const items = [...byName].map(([name, group]) => ({
    key: `${prefix}${name}`,
    name,
    kind: steps.get(group[0].at)?.kind ?? "",
    step: group[0].origin,
    row: null,
    weight: group.reduce((sum, { origin }) => sum + origin.self, 0),
    mark: group.some(({ origin }) => markOf(origin.row?.cell("self_s") ?? null)) ? "~" : "",
    isLeaf: group.every(({ at }) => !parentOf(at)),
    children: () =>
      callersOf(
        group.map(({ origin, at }) => ({ origin, at: parentOf(at) })),
        `${prefix}${name}-`,
      ),
  }));
  return items.sort((a, b) => b.weight - a.weight);
}

export function bottomUp() {
  const origins = [...steps.values()].filter((step) => step.self > 0 && isOfHost(step));
  return callersOf(
    origins.sort((a, b) => b.self - a.self).map((origin) => ({ origin, at: origin.path })),
    "",
  );
}

/** @returns {Item[]} */
export function flat() {
  return functionRows.map((row, index) => ({
    key: `f${index}`,
    name: row.number("name"),
    kind: kindIn(row),
    row,
    step: stepsByName.get(row.number("name"))?.[0],
    weight: row.number("self_s"),
    mark: markOf(row.cell("self_s")),
    isLeaf: true,
    children: () => [],
  }));
}
