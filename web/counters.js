/* Counters over time: a chart for each, with a curve for each rank or host. */

import { legend, plot, roundStep } from "./charts.js";
import { data, tableOf } from "./data.js";
import { absent, card, h, remark, svg, warningList } from "./dom.js";
import { amount, bytes, counted, seconds } from "./format.js";
import { chooser, searchBox, setting } from "./state.js";

const CHARTS_AT_ONCE = 24;
const CURVE_COLOURS = ["compute", "mpi", "io", "threads", "device", "other"];

export const seriesTable = /** @type {SeriesTable} */ (tableOf("series"));

/** @param {Curve} curve */
const ownerOf = (curve) => (curve.rank === undefined ? curve.host : `rank ${curve.rank}`);

/**
 * A running total becomes steps of its rise per second.
 * @param {Curve} curve
 * @param {boolean} asRate
 */
function curvePoints({ points }, asRate) {
  if (!asRate) return points;
  return points.slice(1).flatMap(([time, value], index) => {
    const [before, earlier] = points[index];
    const rate = (value - earlier) / (time - before);
    return time > before
      ? [
          [before, rate],
          [time, rate],
        ]
      : [];
  });
}

/** @param {string} title @param {Curve[]} curves @param {number} end */
function counterCard(title, curves, end) {
  const unit = curves[0].unit ?? "count";
  const asRate = curves.some(({ counts }) => counts) && setting("counts") !== "total";
  const lines = curves.map((curve) => curvePoints(curve, asRate));
  const colour = (/** @type {number} */ index) => CURVE_COLOURS[index % CURVE_COLOURS.length];
  const axes = {
    xLabel: "time since the start",
    yLabel: (unit === "B" ? "bytes" : unit === "s" ? "time" : unit) + (asRate ? " per second" : ""),
    format: unit === "B" ? bytes : unit === "s" ? seconds : amount,
    height: 180,
  };
  const chart = plot(
    axes,
    lines.flat().map(([, value]) => value),
    ({ x, y, tick, width }) => {
      const step = roundStep(end, width / 80);
      const ticks = Array.from({ length: Math.floor(end / step) + 1 }, (_, i) =>
        tick((i * step) / end, i ? seconds(i * step) : "0"),
      );
      return [
        ...ticks,
        ...lines.map((points, index) =>
          svg(
            "polyline",
            {
              class: `curve ${colour(index)}`,
              points: points.map(([time, value]) => `${x(time / end)},${y(value)}`).join(" "),
            },
            svg("title", {}, ownerOf(curves[index])),
          ),
        ),
      ];
    },
  );
  return card(title, chart, legend(curves.map((curve, index) => [colour(index), ownerOf(curve)])));
}

/**
 * Counters that never change have no chart.
 * @param {HTMLElement} holder
 */
function drawCounters(holder) {
  /** @type {Map<string, Curve[]>} */
  const byTitle = new Map();
  for (const curve of seriesTable.curves) {
    const labels = [curve.source, curve.transport, curve.device, curve.object].filter(Boolean);
    const title = `${curve.name} (${labels.join(", ")})`;
    if (!byTitle.get(title)?.push(curve)) byTitle.set(title, [curve]);
  }
  const end =
    Math.max(...seriesTable.curves.map(({ points }) => points[points.length - 1][0])) || 1;
  const chosen = [...byTitle].filter(
    ([title, curves]) =>
      title.toLowerCase().includes(setting("counter").toLowerCase()) &&
      curves.some(({ points }) => points.some(([, value]) => value !== points[0][1])),
  );
  holder.replaceChildren(
    ...chosen.slice(0, CHARTS_AT_ONCE).map(([title, curves]) => counterCard(title, curves, end)),
  );
  if (!chosen.length) holder.append(absent("no such counter changed during the run"));
  if (chosen.length > CHARTS_AT_ONCE)
    holder.append(absent(`search to see the other ${chosen.length - CHARTS_AT_ONCE}`));
}

export function counterCards() {
  if (!seriesTable.curves?.length) {
    return [
      card(
        "Counters over time",
        absent("no counter was read over time; see --counters and --enable ucx,nic of 'sonde run'"),
      ),
    ];
  }
  const holder = h("div", { class: "pair" });
  drawCounters(holder);
  const notes = [
    "Counters that never changed have no chart.",
    (data.run?.size ?? 1) > 1 &&
      `The curves are those of ranks ${seriesTable.ranks} and their hosts.`,
    seriesTable.curves.some(({ step }) => step > 1) &&
      "Long curves keep the highest of every few readings.",
    seriesTable.omitted && `This page leaves out ${counted(seriesTable.omitted, "curve")}.`,
  ];
  const tools = h(
    "div",
    { class: "tools" },
    chooser("counts", { rate: "Per second", total: "Running total" }),
    searchBox("counter", "Search counters", () => drawCounters(holder)),
  );
  return [
    card(
      "Counters over time",
      tools,
      warningList(seriesTable.warnings ?? []),
      remark(notes.filter(Boolean).join(" ")),
    ),
    holder,
  ];
}
