/* The histograms of message sizes. */

import { barChart } from "./charts.js";
import { briefName, rowsOf, tableOf } from "./data.js";
import { card, h } from "./dom.js";
import { amount, bytes, counted, seconds } from "./format.js";
import { go, oneOf } from "./state.js";
import { notesOf } from "./table.js";

/**
 * Bin 0 is for empty messages, and bin N for those from 2^(N-1) bytes.
 * @param {import("./data.js").Row} row
 */
const sizeBin = (row) =>
  row.number("min_bytes") ? Math.round(Math.log2(row.number("min_bytes"))) + 1 : 0;

/**
 * @param {import("./data.js").Row[]} rows
 * @param {string} field
 * @returns {import("./charts.js").Stack[]}
 */
function sizeStacks(rows, field) {
  const [first, last] = [Math.min(...rows.map(sizeBin)), Math.max(...rows.map(sizeBin))];
  const sizeText = (/** @type {number} */ bin) =>
    bytes(bin && 2 ** (bin - 1)).replace(/\.0+ /, " ");
  return Array.from({ length: last - first + 1 }, (_, index) => {
    const bin = first + index;
    const sum = (/** @type {string} */ name) =>
      rows.reduce((total, row) => total + (sizeBin(row) === bin ? row.number(name) || 0 : 0), 0);
    return {
      label: sizeText(bin),
      tip:
        `${sizeText(bin)} to under ${sizeText(bin + 1)}: ` +
        `${counted(sum("calls"), "call")}, ${seconds(sum("time_s"))}`,
      parts: [["mpi", sum(field)]],
    };
  });
}

export function sizesCard() {
  const table = tableOf("sizes");
  const all = rowsOf(table);
  if (!all.length) return card("Message sizes", notesOf(table));
  const nameIn = (/** @type {typeof all[0]} */ row) => briefName(row.number("name"));
  const names = ["", ...new Set(all.map(nameIn))];
  const chosen = oneOf("call", names);
  const rows = all.filter((row) => !chosen || nameIn(row) === chosen);
  const menu = h(
    "select",
    { id: "call", "aria-label": "Function", change: (event) => go({ call: event.target.value }) },
    names.map((name) => h("option", { value: name }, name || "All functions")),
  );
  menu.value = chosen;
  const xLabel = "message size, from";
  return card(
    "Message sizes",
    menu,
    barChart({ xLabel, yLabel: "calls", format: amount, height: 230 }, sizeStacks(rows, "calls")),
    barChart(
      { xLabel, yLabel: "time in those calls", format: seconds, height: 230 },
      sizeStacks(rows, "time_s"),
    ),
    notesOf(table),
  );
}
