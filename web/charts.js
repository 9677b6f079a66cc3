/* What the charts share: colours, axes, legends and bars. */

import { data } from "./data.js";
import { h, svg } from "./dom.js";
import { bytes, LONG_TIME, seconds } from "./format.js";

/**
 * Classes of the style sheet, by the kind of a function.
 * @type {Record<string, string>}
 */
const COLOURS = {
  sampled: "compute",
  instrumented: "compute",
  library: "compute",
  region: "compute",
  parameter: "compute",
  kokkos: "compute",
  mpi: "mpi",
  shmem: "mpi",
  io: "io",
  thread: "threads",
  openmp: "threads",
  device: "device",
  device_api: "device",
};

/** @type {Record<string, string>} */
export const COLOUR_NAMES = {
  compute: "Program",
  mpi: "Communication",
  io: "File I/O",
  threads: "Threads and OpenMP",
  device: "Accelerator",
  other: "Other",
};

/** @param {string} kind */
export const colourOf = (kind) => COLOURS[kind] ?? "other";

/** @param {string} colour */
export const swatch = (colour) => h("i", { class: `swatch ${colour}` });

/**
 * For canvases.
 * @param {string} name
 */
export const styleValue = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** @param {[colour: string, label: string][]} entries */
export function legend(entries) {
  return h(
    "div",
    { class: "legend" },
    entries.map(([colour, label]) => h("span", {}, swatch(colour), label)),
  );
}

/** @param {string[]} kinds */
export function legendOfKinds(kinds) {
  const used = new Set(kinds.map(colourOf));
  return legend(Object.entries(COLOUR_NAMES).filter(([colour]) => used.has(colour)));
}

/**
 * Calls `draw` once the element is laid out, and when its width changes.
 * @param {Element} element
 * @param {(width: number) => void} draw
 */
export function onWidth(element, draw) {
  let drawn = 0;
  const observer = new ResizeObserver(() => {
    if (!element.isConnected) observer.disconnect();
    else if (element.clientWidth !== drawn) draw((drawn = element.clientWidth));
  });
  observer.observe(element);
}

/**
 * Sizes and clears a canvas.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function penFor(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.height = `${height}px`;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11.5px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

/**
 * A round step that divides `span` into at most `most` parts.
 * @param {number} span
 * @param {number} most
 */
export function roundStep(span, most) {
  const power = 10 ** Math.floor(Math.log10(span / most));
  return power * ([1, 2, 5].find((factor) => span / (factor * power) <= most) ?? 10);
}

/**
 * The ranks of the group that starts with `first`, as in "32–63".
 * @param {number} first
 */
export function groupText(first) {
  const last = Math.min(first + (data.run?.group ?? 1), data.run?.size ?? 1) - 1;
  return last > first ? `${first}–${last}` : String(first);
}

/** @param {number} first */
export const ranksText = (first) =>
  `${groupText(first).includes("–") ? "ranks" : "rank"} ${groupText(first)}`;

/**
 * @typedef {object} Axes
 * @property {string} xLabel
 * @property {string} yLabel
 * @property {(value: number) => string} format
 * @property {number} [height]
 *
 * @typedef {object} Scales
 * @property {(fraction: number) => number} x
 * @property {(value: number) => number} y
 * @property {(fraction: number, text: string) => SVGElement} tick
 * @property {number} width
 */

/** @param {Axes} axes @param {number} least @param {number} most */
function levelsOf(axes, least, most) {
  const span = most - least || 1;
  let unit = axes.format === seconds && span >= LONG_TIME ? 3600 : 1;
  while (axes.format === bytes && span >= 1024 * unit) unit *= 1024;
  const step = roundStep(span / unit, 4) * unit;
  const first = Math.floor(least / step);
  const length = Math.max(2, Math.ceil(most / step) - first + 1);
  return Array.from({ length }, (_, index) => (first + index) * step);
}

/**
 * @param {Axes} axes
 * @param {number[]} values All that must fit.
 * @param {(scales: Scales) => SVGElement[]} marks
 */
export function plot(axes, values, marks) {
  const [left, right, top, bottom, height] = [68, 14, 26, 38, axes.height ?? 200];
  const levels = levelsOf(axes, Math.min(0, ...values), Math.max(0, ...values));
  const range = levels[levels.length - 1] - levels[0];
  const holder = h("div", { style: `height:${height}px` });
  onWidth(holder, (whole) => {
    const width = whole - left - right;
    /** @type {Scales} */
    const scales = {
      width,
      x: (fraction) => left + fraction * width,
      y: (value) => height - bottom - ((value - levels[0]) / range) * (height - top - bottom),
      tick: (fraction, text) =>
        svg(
          "text",
          { x: scales.x(fraction), y: height - bottom + 15, "text-anchor": "middle" },
          text,
        ),
    };
    const grid = levels.flatMap((level) => [
      svg("line", {
        class: "grid",
        x1: left,
        x2: left + width,
        y1: scales.y(level),
        y2: scales.y(level),
      }),
      svg(
        "text",
        { x: left - 7, y: scales.y(level) + 4, "text-anchor": "end" },
        level ? axes.format(level) : "0",
      ),
    ]);
    const titles = [
      svg("text", { x: 0, y: 10 }, axes.yLabel),
      svg("text", { x: scales.x(0.5), y: height - 4, "text-anchor": "middle" }, axes.xLabel),
    ];
    const traits = { height, role: "img", "aria-label": `${axes.yLabel} by ${axes.xLabel}` };
    holder.replaceChildren(svg("svg", traits, grid, titles, marks(scales)));
  });
  return holder;
}

/**
 * @typedef {object} Stack
 * @property {string} label
 * @property {string} tip
 * @property {[colour: string, value: number][]} parts
 * @property {[least: number, most: number]} [range]
 */

/** @param {Stack} stack @param {number} middle @param {number} slot @param {Scales} scales */
function stackMarks(stack, middle, slot, { x, y }) {
  const width = Math.min(64, slot > 4 ? 0.8 * slot : slot);
  const box = { x: x(middle) - width / 2, width };
  let sum = 0;
  const marks = stack.parts.map(([colour, value]) =>
    svg("rect", { ...box, class: `fill ${colour}`, y: y((sum += value)), height: y(0) - y(value) }),
  );
  if (stack.range) {
    const [y1, y2] = stack.range.map(y);
    marks.push(svg("line", { class: "range", x1: x(middle), x2: x(middle), y1, y2 }));
  }
  return [
    ...marks,
    svg("rect", { ...box, class: "target", y: 20, height: y(0) - 20 }, svg("title", {}, stack.tip)),
  ];
}

/** @param {Axes} axes @param {Stack[]} stacks */
export function barChart(axes, stacks) {
  const tops = stacks.map(
    ({ parts, range }) => range?.[1] ?? parts.reduce((sum, [, value]) => sum + value, 0),
  );
  const labelWidth = 14 + 7 * Math.max(...stacks.map(({ label }) => label.length));
  return plot(axes, tops, (scales) => {
    const slot = scales.width / stacks.length;
    const every = 2 ** Math.max(0, Math.ceil(Math.log2(labelWidth / slot)));
    return stacks.flatMap((stack, index) => {
      const middle = (index + 0.5) / stacks.length;
      const marks = stackMarks(stack, middle, slot, scales);
      return index % every ? marks : [...marks, scales.tick(middle, stack.label)];
    });
  });
}
