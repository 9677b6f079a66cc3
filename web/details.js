/* The selected path: its numbers, its spread over the ranks and its source lines. */

import { barChart, colourOf, ranksText, swatch } from "./charts.js";
import { briefName, data, fullName, markOf, parentOf, pathText, tableOf } from "./data.js";
import { absent, card, h, remark, warningList } from "./dom.js";
import { baseName, bytes, count, counted, percent, seconds } from "./format.js";
import { isOfHost, pathTable, stepsByName, wholeTime } from "./profile.js";
import { linkTo } from "./state.js";

/** @typedef {import("./profile.js").Step} Step */

const CONTEXT_LINES = 3;
const OTHER_PATHS = 5;

/**
 * Leaves out what is empty.
 * @param {[string, string | false | 0][]} entries
 */
export function factList(entries) {
  return h(
    "dl",
    {},
    entries.flatMap(([term, text]) => (text ? [h("dt", {}, term), h("dd", {}, text)] : [])),
  );
}

/** @param {Step} step */
function factsCard(step) {
  const field = (/** @type {string} */ name) => step.row?.number(name) || 0;
  const share = (/** @type {number} */ time) =>
    isOfHost(step) ? ` (${percent(time / wholeTime)})` : "";
  const isShortened = fullName(step.name) !== briefName(step.name);
  return h(
    "section",
    { class: "card" },
    h("h2", {}, swatch(colourOf(step.kind)), briefName(step.name)),
    parentOf(step.path) && remark(`Called from ${pathText(parentOf(step.path), 4)}`),
    factList([
      ["Full name", isShortened && fullName(step.name)],
      ["Total", step.mark + seconds(step.time) + share(step.time)],
      [
        "Self",
        step.self > 0 &&
          markOf(step.row?.cell("self_s") ?? null) + seconds(step.self) + share(step.self),
      ],
      ["Calls", field("calls") && markOf(step.row?.cell("calls") ?? null) + count(field("calls"))],
      ["Samples", field("samples") && count(field("samples"))],
      ["Sent", field("bytes_sent") && bytes(field("bytes_sent"))],
      ["Received", field("bytes_received") && bytes(field("bytes_received"))],
    ]),
  );
}

/** @param {Step} step @param {Bar[]} bars */
function spreadChart(step, bars) {
  const group = data.run?.group ?? 1;
  const stacks = bars.flatMap((bar, index) => {
    if (bar === null) return [];
    const [least, mean, most] = typeof bar === "number" ? [bar, bar, bar] : bar;
    const extremes = group > 1 ? ` on average, from ${seconds(least)} to ${seconds(most)}` : "";
    /** @type {import("./charts.js").Stack} */
    const stack = {
      label: String(index * group),
      tip: `${ranksText(index * group)}: ${seconds(mean)}${extremes}`,
      parts: [[colourOf(step.kind), mean]],
      range: group > 1 ? [least, most] : undefined,
    };
    return [stack];
  });
  return [
    barChart({ xLabel: "rank", yLabel: "total time", format: seconds, height: 160 }, stacks),
    group > 1 &&
      remark(`Each bar is the mean of ${group} ranks; its line spans the least and the most.`),
  ];
}

/** @param {Step} step */
function spreadCard(step) {
  if (data.run?.size === 1) return null;
  const [, ...bars] = pathTable.spreads.find(([path]) => path === step.path) ?? [0];
  const [least, most] = ["time_rank_min_s", "time_rank_max_s"].map(
    (name) => step.row?.number(name) ?? NaN,
  );
  const isCharted = bars.length > 0 && isOfHost(step);
  return card(
    "Spread over ranks",
    most >= 0 && h("p", {}, `From ${seconds(least)} to ${seconds(most)}.`),
    isCharted
      ? spreadChart(step, bars)
      : absent("this path has no chart; see 'sonde report --view paths --by rank'"),
  );
}

/** @param {TreeTable["files"][0]} file @param {Line[]} lines */
function listing(file, lines) {
  const text = new Map(file.text);
  const byNumber = new Map(lines.map((line) => [line[2], line]));
  const heaviest = lines[0][2];
  const near = Array.from({ length: 2 * CONTEXT_LINES + 1 }, (_, index) => index - CONTEXT_LINES);
  const numbers = [...new Set(lines.flatMap((line) => near.map((offset) => line[2] + offset)))]
    .filter((number) => text.has(number) || byNumber.has(number))
    .sort((a, b) => a - b);
  const rows = numbers.map((number, index) => {
    const line = byNumber.get(number);
    const classes = [
      number === heaviest && "hot",
      index && numbers[index - 1] < number - 1 && "gap",
    ];
    return h(
      "tr",
      { class: classes.filter(Boolean).join(" ") },
      h("td", { class: "number" }, line && (line[4] ? "~" : "") + seconds(line[3])),
      h("td", { class: "number faint" }, number),
      h("td", {}, text.get(number)),
    );
  });
  const excerpt = h(
    "div",
    { class: "scroll excerpt", tabindex: 0 },
    h("table", { class: "listing" }, h("tbody", {}, rows)),
  );
  requestAnimationFrame(
    () => (excerpt.scrollTop = rows[numbers.indexOf(heaviest)].offsetTop - 120),
  );
  return [
    h("h3", { title: file.name }, lines[0][5] ? "Called at " : "", baseName(file.name)),
    excerpt,
    file.fault && remark(`The text is not shown: ${file.fault}.`),
  ];
}

/** @param {Step} step */
function sourceCard(step) {
  const lines = pathTable.lines.filter(([path]) => path === step.path);
  const keyOf = (/** @type {Line} */ line) => 2 * line[1] + line[5];
  const listings = [...new Set(lines.map(keyOf))].flatMap((key) =>
    listing(
      pathTable.files[key >> 1],
      lines.filter((line) => keyOf(line) === key),
    ),
  );
  const cut = pathTable.omittedLines
    ? `This page leaves out the run's ${counted(pathTable.omittedLines, "lightest line")}.`
    : "";
  return card(
    "Source lines",
    lines.length
      ? listings
      : absent("no line is known here; compile with -g, or install the debug files"),
    cut && remark(cut),
  );
}

/** @param {Step} step */
function otherPathsCard(step) {
  const others = (stepsByName.get(step.name) ?? []).filter(
    (other) => other !== step && parentOf(other.path),
  );
  const rows = others
    .slice(0, OTHER_PATHS)
    .map(({ path, time, mark }) =>
      h(
        "tr",
        {},
        h("td", { class: "path" }, h("a", { href: linkTo({ path }) }, pathText(parentOf(path), 2))),
        h("td", { class: "number" }, mark + seconds(time)),
      ),
    );
  return (
    others.length &&
    card(
      "Also called from",
      h("table", {}, h("tbody", {}, rows)),
      others.length > OTHER_PATHS &&
        remark(`And ${counted(others.length - OTHER_PATHS, "lighter path")}.`),
    )
  );
}

/** @param {Step} step */
export function detailsOf(step) {
  const cards = [factsCard(step), spreadCard(step), sourceCard(step), otherPathsCard(step)];
  return h("div", { id: "details", class: "stack" }, cards);
}

/** @param {Step} step */
export const showDetails = (step) =>
  document.getElementById("details")?.replaceWith(detailsOf(step));

/** What holds for every number of the tree. */
export function treeRemark() {
  const cut = pathTable.omitted
    ? ` This page leaves out the ${counted(pathTable.omitted, "lightest path")}.`
    : "";
  return [
    ...warningList([pathTable, tableOf("functions")].flatMap(({ warnings }) => warnings ?? [])),
    remark(
      "Times are sums over ranks and threads. Self is without what a function calls; " +
        `~ marks an estimate from samples.${cut}`,
    ),
  ];
}
