/* The heat map of who sends to whom. */

import { groupText, onWidth, penFor, ranksText, styleValue } from "./charts.js";
import { data, rowsOf, tableOf } from "./data.js";
import { card, h, remark } from "./dom.js";
import { bytes, count, counted } from "./format.js";
import { chooser, oneOf, remember, setting } from "./state.js";
import { notesOf } from "./table.js";

/** Five stops of the viridis scale, whose lightness rises evenly. */
const HEAT = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];
const MARGIN = { left: 54, top: 40, right: 96 };

/** @type {Record<string, string>} */
const TRAFFIC_KINDS = { p2p: "Point-to-point", rma: "One-sided", shmem: "OpenSHMEM" };

/** @param {number} fraction */
function heatColour(fraction) {
  const at = fraction * (HEAT.length - 1);
  const stop = Math.min(Math.floor(at), HEAT.length - 2);
  const mixed = HEAT[stop].map((low, i) => low + (at - stop) * (HEAT[stop + 1][i] - low));
  return `rgb(${mixed.map(Math.round)})`;
}

class HeatMap {
  /**
   * @param {import("./data.js").Row[]} rows
   * @param {string} measure
   * @param {boolean} isLogarithmic
   */
  constructor(rows, measure, isLogarithmic) {
    this.group = data.run?.group ?? 1;
    this.size = Math.ceil((data.run?.size ?? 1) / this.group);
    this.rows = new Map(rows.map((row) => [`${row.number("from")}-${row.number("to")}`, row]));
    this.measure = measure;
    const most = Math.max(1, ...rows.map((row) => row.number(measure)));
    /** @type {(value: number) => number} */
    this.fractionOf = (value) =>
      isLogarithmic ? Math.log1p(value) / Math.log1p(most) : value / most;
    /** @type {(fraction: number) => number} */
    this.valueAt = (fraction) =>
      Math.round(isLogarithmic ? Math.expm1(fraction * Math.log1p(most)) : fraction * most);
    const heaviest = rows.reduce((a, b) => (b.number(measure) > a.number(measure) ? b : a));
    const pair = /^(\d+)-(\d+)$/.exec(setting("pair"))?.slice(1).map(Number);
    this.cursor = (pair ?? [heaviest.number("from"), heaviest.number("to")]).map((rank) =>
      this.clamp(rank / this.group),
    );
    this.side = 0;
    this.readout = h("p", { id: "pair", class: "readout", "aria-live": "polite" });
    this.canvas = h("canvas", {
      id: "heat",
      tabindex: 0,
      role: "img",
      "aria-label": "Heat map of traffic; arrow keys move",
      keydown: (event) => this.press(event),
      click: (event) => this.select(this.cellAt(event)),
      mousemove: (event) => this.describe(this.cellAt(event)),
      mouseleave: () => this.describe(this.cursor),
    });
    this.element = h("div", { class: "heat" }, this.canvas);
    onWidth(this.element, () => this.draw());
  }

  /** @param {number} index */
  clamp(index) {
    return Math.max(0, Math.min(this.size - 1, Math.floor(index)));
  }

  /** @param {MouseEvent} event */
  cellAt({ offsetX, offsetY }) {
    return [offsetY - MARGIN.top, offsetX - MARGIN.left].map((offset) =>
      this.clamp((offset * this.size) / this.side),
    );
  }

  /** @param {number[]} cell */
  describe(cell) {
    const [from, to] = cell.map((index) => index * this.group);
    const row = this.rows.get(`${from}-${to}`);
    const traffic = row
      ? `${bytes(row.number("bytes"))} in ${counted(row.number("messages"), "message")}`
      : "nothing";
    this.readout.textContent = `From ${ranksText(from)} to ${ranksText(to)}: ${traffic}`;
  }

  /** @param {number[]} cell */
  select(cell) {
    this.cursor = cell;
    remember({ pair: cell.map((index) => index * this.group).join("-") });
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    /** @type {Record<string, number[]>} */
    const moves = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
    if (!(event.key in moves) || event.altKey) return;
    event.preventDefault();
    this.select(this.cursor.map((index, axis) => this.clamp(index + moves[event.key][axis])));
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawAxes(pen) {
    const cell = this.side / this.size;
    const every = 2 ** Math.max(0, Math.ceil(Math.log2(40 / cell)));
    pen.fillStyle = styleValue("faint");
    for (let index = 0; index < this.size; index += every) {
      pen.textAlign = "center";
      pen.fillText(String(index * this.group), (index + 0.5) * cell, -9);
      pen.textAlign = "right";
      pen.fillText(String(index * this.group), -6, (index + 0.5) * cell);
    }
    pen.textAlign = "center";
    pen.fillText("to rank", this.side / 2, -30);
    pen.rotate(-Math.PI / 2);
    pen.fillText("from rank", -this.side / 2, -46);
    pen.rotate(Math.PI / 2);
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawScale(pen) {
    const gradient = pen.createLinearGradient(0, this.side, 0, 0);
    const format = this.measure === "bytes" ? bytes : count;
    pen.textAlign = "left";
    pen.fillText(this.measure, this.side + 14, -16);
    for (const fraction of [0, 0.25, 0.5, 0.75, 1]) {
      gradient.addColorStop(fraction, heatColour(fraction));
      pen.fillText(format(this.valueAt(fraction)), this.side + 30, this.side * (1 - fraction));
    }
    pen.fillStyle = gradient;
    pen.fillRect(this.side + 14, 0, 11, this.side);
  }

  draw() {
    this.side = this.element.clientWidth - MARGIN.left - MARGIN.right;
    const pen = penFor(this.canvas, this.element.clientWidth, this.side + MARGIN.top + 8);
    const edge = (/** @type {number} */ index) => Math.round((index * this.side) / this.size);
    const gap = this.size <= 32 ? 1 : 0;
    /** @type {(from: number, to: number) => [number, number, number, number]} */
    const box = (from, to) => [
      edge(to),
      edge(from),
      edge(to + 1) - edge(to) - gap,
      edge(from + 1) - edge(from) - gap,
    ];
    pen.translate(MARGIN.left, MARGIN.top);
    pen.fillStyle = styleValue("wash");
    pen.fillRect(0, 0, this.side, this.side);
    for (const row of this.rows.values()) {
      pen.fillStyle = heatColour(this.fractionOf(row.number(this.measure)));
      pen.fillRect(...box(row.number("from") / this.group, row.number("to") / this.group));
    }
    pen.strokeStyle = styleValue("text");
    pen.lineWidth = 2;
    pen.strokeRect(...box(this.cursor[0], this.cursor[1]));
    this.drawAxes(pen);
    this.drawScale(pen);
    this.describe(this.cursor);
  }
}

export function matrixCard() {
  const table = tableOf("matrix");
  const rows = rowsOf(table);
  if (!rows.length) return card("Who sends to whom", notesOf(table));
  const kinds = [...new Set(rows.map((row) => row.text("kind")))];
  const kind = oneOf("traffic", kinds);
  const map = new HeatMap(
    rows.filter((row) => row.text("kind") === kind),
    oneOf("measure", ["bytes", "messages"]),
    setting("scale") === "log",
  );
  const grouping =
    map.group > 1
      ? ` Each row and column adds up ${map.group} ranks, such as ${groupText(0)}.`
      : "";
  return card(
    "Who sends to whom",
    h(
      "div",
      { class: "tools" },
      kinds.length > 1 &&
        chooser(
          "traffic",
          Object.fromEntries(kinds.map((name) => [name, TRAFFIC_KINDS[name] ?? name])),
        ),
      chooser("measure", { bytes: "Bytes", messages: "Messages" }),
      chooser("scale", { linear: "Linear", log: "Logarithmic" }),
    ),
    map.element,
    map.readout,
    remark(`Grey is no traffic. Collective operations are not included.${grouping}`),
    notesOf(table),
  );
}
