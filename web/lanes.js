/* The timeline's data, as rows of spans that do not overlap. Times are nanoseconds. */

import { colourOf } from "./charts.js";
import { kindOf } from "./data.js";

/**
 * A slice of the trace, or the part of it from `left` to `right` in which it is the innermost.
 * @typedef {object} Span
 * @property {number} path
 * @property {number} depth
 * @property {number} start
 * @property {number} end
 * @property {number} polls
 * @property {string} colour
 * @property {number} left
 * @property {number} right
 */

/** @param {number[]} numbers @param {number} size */
export function tuples(numbers, size) {
  return Array.from({ length: numbers.length / size }, (_, index) =>
    numbers.slice(size * index, size * (index + 1)),
  );
}

/** @param {Lane} lane @returns {Span[]} */
function spansOf(lane) {
  const spans = tuples(lane.slices, 5)
    .filter(([path]) => path)
    .map(([path, depth, start, length, polls]) => ({
      path,
      depth,
      start,
      end: start + length,
      polls,
      colour: colourOf(kindOf(path)),
      left: start,
      right: start + length,
    }));
  return spans.sort((a, b) => a.start - b.start || a.depth - b.depth);
}

/**
 * One row, with the innermost slice of each moment.
 * @param {Lane} lane
 */
export function innermostRow(lane) {
  /** @type {Span[][]} */
  const [row, open] = [[], []];
  let now = 0;
  const advance = (/** @type {number} */ time) => {
    while (open.length) {
      const top = open[open.length - 1];
      const right = Math.min(top.end, time);
      if (right > now) row.push({ ...top, left: now, right });
      now = Math.max(now, right);
      if (top.end > time) break;
      open.pop();
    }
    now = time;
  };
  for (const span of spansOf(lane)) {
    advance(span.start);
    open.push(span);
  }
  advance(Infinity);
  return [row];
}

/**
 * A row for each depth, up to `most`.
 * @param {Lane} lane
 * @param {number} most
 */
export function stackRows(lane, most) {
  /** @type {Span[][]} */
  const rows = [[]];
  for (const span of spansOf(lane).filter(({ depth }) => depth < most)) {
    while (rows.length <= span.depth) rows.push([]);
    rows[span.depth].push(span);
  }
  return rows;
}

/**
 * The index of the first span that reaches beyond `time`.
 * @param {Span[]} row
 * @param {number} time
 */
export function firstAfter(row, time) {
  let [low, high] = [0, row.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (row[middle].right > time) high = middle;
    else low = middle + 1;
  }
  return low;
}
