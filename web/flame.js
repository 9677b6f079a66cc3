/* The flame graph: each function is as wide as its time, below its caller. */

import { colourOf, legendOfKinds } from "./charts.js";
import { briefName, data, fullName, parentOf, stepsTo } from "./data.js";
import { detailsOf, treeRemark } from "./details.js";
import { card, cssPercent, h, remark } from "./dom.js";
import { percent, seconds } from "./format.js";
import {
  isOfHost,
  pathTable,
  root,
  searched,
  selectedStep,
  steps,
  timeBelow,
  wholeTime,
} from "./profile.js";
import { go, searchBox, setting } from "./state.js";
import { notesOf } from "./table.js";

/** @typedef {import("./profile.js").Step} Step */
/** @typedef {{step: Step, depth: number, left: number, width: number}} Flame */

const FLAME_HEIGHT = 22;
const NARROWEST = 0.002;

/** @param {Flame} parent @returns {Flame[]} */
function flamesBelow({ step, depth, left, width }) {
  const scale = width / Math.max(step.time, timeBelow(step));
  return step.children
    .filter((child) => isOfHost(child) && child.time * scale >= NARROWEST)
    .flatMap((child) => {
      const flame = { step: child, depth: depth + 1, left, width: child.time * scale };
      left += flame.width;
      return [flame, ...flamesBelow(flame)];
    });
}

/**
 * The callers of `zoom` take the whole width above it.
 * @param {Step} zoom
 */
function flamesOf(zoom) {
  const above = stepsTo(zoom.path).map((path, depth) => ({
    step: steps.get(path) ?? root,
    depth,
    left: 0,
    width: 1,
  }));
  return [...above, ...flamesBelow({ step: zoom, depth: above.length - 1, left: 0, width: 1 })];
}

/** @param {KeyboardEvent} event @param {Flame} flame @param {Flame[]} flames */
function walkFlames(event, { step, depth }, flames) {
  const level = flames.filter((other) => other.depth === depth).map((other) => other.step.path);
  const at = level.indexOf(step.path);
  /** @type {Record<string, number | undefined>} */
  const moves = {
    ArrowUp: parentOf(step.path),
    ArrowDown: step.children.find(isOfHost)?.path,
    ArrowLeft: level[at - 1],
    ArrowRight: level[at + 1],
  };
  if (!(event.key in moves) || event.altKey) return;
  event.preventDefault();
  const next = document.getElementById(`flame-${moves[event.key]}`);
  next?.focus();
  if (next) go({ path: moves[event.key] ?? "" });
}

/**
 * A click selects, and a second one zooms.
 * @param {HTMLElement} holder
 */
function drawFlames(holder) {
  const flames = flamesOf(steps.get(Number(setting("zoom"))) ?? root);
  const [selected, matches] = [selectedStep(), searched()];
  const focusable = flames.some(({ step }) => step === selected) ? selected : flames[0]?.step;
  const deepest = Math.max(0, ...flames.map(({ depth }) => depth));
  holder.style.height = `${FLAME_HEIGHT * (deepest + 1)}px`;
  holder.replaceChildren(
    ...flames.map((flame) => {
      const { step, depth, left, width } = flame;
      const cost = `${step.mark}${seconds(step.time)}, ${percent(step.time / wholeTime)}`;
      const across = `left:${cssPercent(left)};width:${cssPercent(width)}`;
      return h(
        "button",
        {
          id: `flame-${step.path}`,
          class: colourOf(step.kind) + (matches && !matches(step.name) ? " dim" : ""),
          style: `top:${FLAME_HEIGHT * depth}px;${across}`,
          title: `${fullName(step.name)}\n${cost}`,
          tabindex: step === focusable ? 0 : -1,
          "aria-current": step === selected ? "true" : null,
          click: () =>
            go(step === selected ? { zoom: step.path, path: step.path } : { path: step.path }),
          keydown: (event) => walkFlames(event, flame, flames),
        },
        width > 10 * NARROWEST && briefName(step.name),
      );
    }),
  );
}

export function flamePage() {
  if (!root.children.length) return [card("Flame graph", notesOf(pathTable))];
  const holder = h("div", { class: "flame" });
  drawFlames(holder);
  const graph = h(
    "section",
    { class: "card" },
    h(
      "div",
      { class: "tools" },
      h(
        "button",
        { id: "zoom-in", click: () => go({ zoom: selectedStep().path }) },
        "Zoom to selection",
      ),
      h("button", { id: "zoom-out", click: () => go({ zoom: "" }) }, "Show all"),
      searchBox("q", "Search functions  ( / )", () => drawFlames(holder)),
      legendOfKinds(data.paths.map(([, , kind]) => kind)),
    ),
    holder,
    remark("Width is time, and callers are above. Click to select, and again to zoom."),
    treeRemark(),
  );
  return [h("div", { class: "split" }, graph, detailsOf(selectedStep()))];
}
