/* The page of the call tree. */

import { colourOf, legendOfKinds, swatch } from "./charts.js";
import { briefName, data, fullName, markOf, stepsTo, tableOf } from "./data.js";
import { detailsOf, showDetails, treeRemark } from "./details.js";
import { absent, card, cssPercent, h, remark } from "./dom.js";
import { count, percent, seconds } from "./format.js";
import { bottomUp, flat, pathsTo, topDown } from "./outline.js";
import { isOfHost, pathTable, root, searched, selectedStep, steps, wholeTime } from "./profile.js";
import { chooser, oneOf, remember, searchBox } from "./state.js";
import { notesOf } from "./table.js";

/** @typedef {import("./outline.js").Item} Item */
/** @typedef {[title: string, text: (item: Item) => string]} Measure */

const TREE_ROWS = 300;
const MODES = { down: "Top-down", up: "Bottom-up", flat: "Flat" };

/** @param {string} name @param {(value: number) => string} format @returns {Measure[1]} */
const fieldText =
  (name, format) =>
  ({ row }) =>
    row?.number(name) ? markOf(row.cell(name)) + format(row.number(name)) : "";

/** @type {Measure[1]} */
const weightText = (item) => item.mark + seconds(item.weight);

/** @param {string} mode @returns {Measure[]} */
function measuresOf(mode) {
  if (mode === "up") return [["self", weightText]];
  /** @type {Measure[]} */
  const times =
    mode === "flat"
      ? [
          ["self", weightText],
          ["total", fieldText("time_s", seconds)],
        ]
      : [
          ["total", weightText],
          ["self", fieldText("self_s", seconds)],
        ];
  return [...times, ["calls", fieldText("calls", count)]];
}

class Tree {
  /** @param {string} mode */
  constructor(mode) {
    this.mode = mode;
    this.measures = measuresOf(mode);
    this.limit = TREE_ROWS;
    this.current = "";
    /** @type {Set<string>} */
    this.open = new Set();
    /** @type {Item[]} */
    this.roots = [];
    /**
     * What is on show.
     * @type {{item: Item, depth: number}[]}
     */
    this.listed = [];
    this.element = h("div", {
      class: "scroll tree",
      id: "tree",
      tabindex: 0,
      role: "treegrid",
      "aria-label": "Call tree",
      keydown: (event) => this.press(event),
    });
    this.plant();
  }

  /** Starts again from the search and the selection. */
  plant() {
    const matches = searched();
    const selected = selectedStep();
    if (this.mode === "down") {
      const kept = matches && pathsTo(matches);
      const leading = [...(kept ?? [])].filter((path) =>
        steps.get(path)?.children.some((child) => kept?.has(child.path)),
      );
      this.roots = topDown(kept);
      this.open = new Set((kept ? leading : stepsTo(selected.path)).map(String));
      this.current = String(selected.path);
    } else {
      this.roots = (this.mode === "up" ? bottomUp() : flat()).filter(
        ({ name }) => !matches || matches(name),
      );
      this.current = this.roots.find(({ name }) => name === selected.name)?.key ?? "";
      this.open = new Set([this.current]);
    }
    this.draw();
  }

  /** @param {Item[]} items @param {number} depth */
  list(items, depth) {
    for (const item of items) {
      this.listed.push({ item, depth });
      if (this.open.has(item.key)) this.list(item.children(), depth + 1);
    }
  }

  /** @param {Item} item @param {number} depth @param {boolean} isMatch */
  rowOf(item, depth, isMatch) {
    const isOpen = this.open.has(item.key);
    const toggle = () => this.toggle(item);
    const share = isOfHost(item) ? item.weight / wholeTime : NaN;
    const traits = {
      id: `row-${item.key}`,
      "aria-level": depth + 1,
      "aria-selected": String(item.key === this.current),
      "aria-expanded": item.isLeaf ? null : String(isOpen),
      click: () => this.select(item),
    };
    return h(
      "tr",
      traits,
      h(
        "td",
        { title: fullName(item.name), style: `padding-left:${2 + 8 * depth}px` },
        h("span", { class: "twisty", click: toggle }, item.isLeaf ? "" : isOpen ? "▾" : "▸"),
        swatch(colourOf(item.kind)),
        h(isMatch ? "mark" : "span", {}, briefName(item.name)),
      ),
      h(
        "td",
        { class: `number share ${colourOf(item.kind)}`, style: `--share:${cssPercent(share)}` },
        percent(share),
      ),
      this.measures.map(([, text]) => h("td", { class: "number" }, text(item))),
    );
  }

  draw() {
    const matches = searched();
    this.listed = [];
    this.list(this.roots, 0);
    this.limit = Math.max(
      this.limit,
      2 + this.listed.findIndex(({ item }) => item.key === this.current),
    );
    const rows = this.listed
      .slice(0, this.limit)
      .map(({ item, depth }) => this.rowOf(item, depth, Boolean(matches?.(item.name))));
    const head = h(
      "tr",
      {},
      h("th", {}, this.mode === "up" ? "function, then its callers" : "function"),

      ["share", ...this.measures.map(([title]) => title)].map((title) =>
        h("th", { class: "number" }, title),
      ),
    );
    const table = h("table", { class: "fixed" }, h("thead", {}, head), h("tbody", {}, rows));
    this.element.replaceChildren(rows.length ? table : absent("no function has such a name"));
    this.element.setAttribute("aria-activedescendant", `row-${this.current}`);
    const click = () => {
      this.limit += TREE_ROWS;
      this.draw();
    };
    if (this.listed.length > this.limit) {
      this.element.append(
        h("button", { class: "more", click }, `Show more of ${count(this.listed.length)}`),
      );
    }
  }

  reveal() {
    document.getElementById(`row-${this.current}`)?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Item} item */
  toggle(item) {
    if (!this.open.delete(item.key)) this.open.add(item.key);
  }

  /** @param {Item} item */
  select(item) {
    this.current = item.key;
    this.draw();
    this.reveal();
    if (item.step) {
      remember({ path: item.step.path });
      showDetails(item.step);
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.target !== this.element || event.altKey || !this.listed.length) return;
    const at = this.listed.findIndex(({ item }) => item.key === this.current);
    const { item, depth } = this.listed[Math.max(at, 0)];
    const isOpen = this.open.has(item.key) && !item.isLeaf;
    const parent = this.listed
      .slice(0, at)
      .map((other) => other.depth)
      .lastIndexOf(depth - 1);
    /** @type {Record<string, number>} */
    const moves = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      Home: 0,
      End: this.listed.length - 1,
      Enter: at,
      ArrowRight: isOpen ? at + 1 : at,
      ArrowLeft: isOpen ? at : parent,
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    if (event.key === "Enter" || event.key === (isOpen ? "ArrowLeft" : "ArrowRight"))
      this.toggle(item);
    this.select(this.listed[moves[event.key]]?.item ?? item);
  }
}

export function treePage() {
  if (!root.children.length) return [card("Call tree", notesOf(pathTable))];
  const tree = new Tree(oneOf("mode", Object.keys(MODES)));
  const omitted = tree.mode === "flat" && tableOf("functions").omitted;
  requestAnimationFrame(() => tree.reveal());
  const listed = h(
    "section",
    { class: "card" },
    h(
      "div",
      { class: "tools" },
      chooser("mode", MODES),
      searchBox("q", "Search functions  ( / )", () => tree.plant()),
      legendOfKinds(data.paths.map(([, , kind]) => kind)),
    ),
    tree.element,
    treeRemark(),
    omitted && remark(`It also leaves out the ${count(omitted)} lightest functions.`),
  );
  return [h("div", { class: "split" }, listed, detailsOf(selectedStep()))];
}
