/* The first page: where the time went, and what to fix first. */

import { barChart, colourOf, legend, ranksText } from "./charts.js";
import { briefName, data, fullName, markOf, pathText, Row, rowsOf, tableOf } from "./data.js";
import { factList } from "./details.js";
import { absent, card, h, meter, remark, sentence, warningList } from "./dom.js";
import { baseName, bytes, count, percent, seconds } from "./format.js";
import { functionRows, kindIn, stepsByName } from "./profile.js";
import { linkTo } from "./state.js";

export const summary = rowsOf(tableOf("summary"))[0] ?? new Row(new Map(), []);
const usesMpi = summary.number("mpi_s") >= 0;
const isHybrid = summary.number("openmp_threads") > 0;
const FINDINGS_AT_FIRST = 3;
const HOTTEST = 7;
const NOTABLE = 0.05; /* of the time */

/** @typedef {[colour: string, label: string, time: number]} Portion */

/**
 * The parts of the ranks' time, or without MPI of the threads'.
 * @returns {Portion[]}
 */
function portions() {
  const time = (/** @type {string} */ name) => summary.number(name) || 0;
  if (usesMpi || !time("thread_time_s")) {
    return [
      [
        "compute",
        isHybrid ? "Code outside MPI" : "Computation",
        time("compute_s") - time("compute_io_s"),
      ],
      ["mpi", "Communication and waiting", time("mpi_s") - time("mpi_io_s")],
      ["io", "File I/O", time("compute_io_s") + time("mpi_io_s")],
      ["other", "Starting and ending MPI", time("outside_s")],
    ];
  }
  const waiting = time("lock_wait_s") + time("thread_wait_s");
  return [
    ["compute", "Computation and calls", time("thread_time_s") - waiting - time("off_cpu_s")],
    ["threads", "Waiting for other threads", waiting],
    ["other", "Sleep or waiting for a core", time("off_cpu_s")],
  ];
}

/** A rank's time outside MPI is not all work. */
function idleRemark() {
  const idle = [
    ["thread_wait_s", "wait for each other"],
    ["off_cpu_s", "sleep or lack a core outside measured calls"],
  ].flatMap(([field, doing]) => {
    const share = summary.number(field) / summary.number("thread_time_s");
    return share >= NOTABLE ? [`${doing} for ${percent(share)} of their time`] : [];
  });
  return idle.length && remark(`The threads ${idle.join(", and ")}.`);
}

function verdictCard() {
  const whole = portions().reduce((sum, [, , time]) => sum + time, 0);
  const parts = portions().filter(([, , time]) => time / whole >= 0.0005);
  if (!parts.length) return null;
  const [, label, most] = parts.reduce((a, b) => (b[2] > a[2] ? b : a));
  const topic = label[0].toLowerCase() + label.slice(1);
  return h(
    "section",
    { class: "card verdict" },
    h("h2", {}, `${Math.round((100 * most) / whole)}% of the time goes into ${topic}`),
    h(
      "div",
      { class: "band" },
      parts.map(([colour, title, time]) =>
        h("i", { class: colour, title, style: `flex:${(1000 * time) / whole}` }),
      ),
    ),
    legend(parts.map(([colour, title, time]) => [colour, `${title} ${percent(time / whole)}`])),
    usesMpi && idleRemark(),
  );
}

/** @param {number} path @param {string} text */
const treeLink = (path, text) =>
  h("a", { href: linkTo({ page: "tree", path, mode: "", q: "" }) }, text);

/** @param {Row} row */
function findingItem(row) {
  const [lost, path, line] = [row.number("lost_s"), row.number("path"), row.text("line")];
  const place = row.text("file") && ` at ${baseName(row.text("file"))}${line && `:${line}`}`;
  return h(
    "article",
    { class: "finding" },
    h(
      "div",
      {},
      lost > 0 && [
        h("strong", { class: "gain" }, seconds(lost)),
        h(
          "span",
          { class: "faint" },
          `to win: ${Math.round((100 * lost) / summary.number("wall_s"))}% of the run`,
        ),
      ],
    ),
    h(
      "div",
      {},
      h("h3", {}, row.text("title")),
      row.text("evidence") && h("p", {}, sentence(row.text("evidence"))),
      h("p", {}, h("strong", {}, "What to do: "), sentence(row.text("advice"))),
      path > 0 && h("p", { class: "faint" }, "In ", treeLink(path, pathText(path, 3)), place),
    ),
  );
}

const hottestRows = () =>
  functionRows.filter((row) => row.number("self_s") > 0 && colourOf(kindIn(row)) !== "other");

/** @param {Row} row */
function functionLink(row) {
  const [name, step] = [briefName(row.number("name")), stepsByName.get(row.number("name"))?.[0]];
  return step ? treeLink(step.path, name) : name;
}

function findingsCard() {
  const table = tableOf("findings");
  const items = rowsOf(table).map(findingItem);
  const rest = items.slice(FINDINGS_AT_FIRST);
  const hottest = hottestRows().find(
    (row) => colourOf(kindIn(row)) === "compute" && row.number("self_share") >= NOTABLE,
  );
  return card(
    "What to fix first",
    items.slice(0, FINDINGS_AT_FIRST),
    rest.length && h("details", {}, h("summary", {}, `${rest.length} more`), rest),
    !items.length &&
      table.columns.length &&
      h("p", {}, "sonde found none of the faults that it looks for."),
    !items.length &&
      hottest &&
      h(
        "p",
        {},
        "To make the program faster, start with ",
        functionLink(hottest),
        `, which takes ${percent(hottest.number("self_share"))} of the time.`,
      ),
    warningList(table.warnings ?? []),
  );
}

/**
 * @param {string} field
 * @param {string} label
 * @param {string} meaning
 * @param {(HTMLElement | null)[]} children
 */
function factor(field, label, meaning, ...children) {
  const value = summary.number(field);
  if (Number.isNaN(value)) return null;
  const [mpi, openmp] = [summary.number(`mpi_${field}`), summary.number(`openmp_${field}`)];
  const split = usesMpi && openmp >= 0 ? ` MPI ${percent(mpi)} × OpenMP ${percent(openmp)}.` : "";
  return h(
    "div",
    { class: "stack tight" },
    h(
      "div",
      { class: "factor" },
      h("strong", {}, label),
      meter(value, value < 0.8 ? "mpi" : "compute"),
      h("strong", { class: "number" }, percent(value)),
      h("span", { class: "faint" }, meaning + split),
    ),
    children.some(Boolean) && h("div", { class: "factors" }, children),
  );
}

function efficiencyCard() {
  if (!usesMpi && !isHybrid)
    return card("Efficiency", absent("this needs a program that uses MPI or OpenMP"));
  const of = isHybrid ? " Of MPI's factor." : "";
  const tree = factor(
    "parallel_efficiency",
    "Parallel efficiency",
    "The share of the time that is useful work.",
    factor("load_balance", "Load balance", "How evenly the work is shared out."),
    factor(
      "communication_efficiency",
      "Communication efficiency",
      "The share that even the busiest spends on work.",
      factor(
        "serialisation_efficiency",
        "Serialisation",
        `Low if ranks would wait even on an ideal network.${of}`,
      ),
      factor("transfer_efficiency", "Transfer", `Low if moving the data takes long.${of}`),
    ),
  );
  const hint =
    usesMpi && !data.timeline ? " 'sonde run --trace' divides communication further." : "";
  return card(
    "Efficiency",
    tree ?? absent("a rank died early, so the ranks cannot be compared"),
    tree &&
      remark(
        "Each is the product of those below it " +
          `(${summary.text("efficiency_scheme")} scheme); above 80% is good.${hint}`,
      ),
  );
}

function hottestCard() {
  const rows = hottestRows().slice(0, HOTTEST);
  const lines = rows.map((row) =>
    h(
      "tr",
      {},
      h("td", { title: fullName(row.number("name")) }, functionLink(row)),
      h(
        "td",
        {},
        meter(row.number("self_share") / rows[0].number("self_share"), colourOf(row.text("kind"))),
      ),
      h("td", { class: "number" }, markOf(row.cell("self_s")) + percent(row.number("self_share"))),
    ),
  );
  const head = h(
    "tr",
    {},
    h("th", {}, "function"),
    h("th", { class: "bar" }),
    h("th", { class: "number" }, "of all time"),
  );
  return card(
    "Costliest functions",
    rows.length
      ? h("table", { class: "fixed" }, h("thead", {}, head), h("tbody", {}, lines))
      : absent("no call and no sample was recorded; see --enable of 'sonde run'"),
  );
}

export function ranksCard() {
  const group = data.run?.group ?? 1;
  /** @type {Map<number, Row[]>} */
  const groups = new Map();
  for (const row of rowsOf(tableOf("ranks"))) {
    const first = row.number("rank") - (row.number("rank") % group);
    if (!groups.get(first)?.push(row)) groups.set(first, [row]);
  }
  const kinds = [
    ["compute", "compute_s", "Outside MPI"],
    ["mpi", "mpi_s", "In MPI"],
    ["other", "outside_s", "Start and end"],
  ];
  const stacks = [...groups].map(([first, rows]) => {
    const means = kinds.map(
      ([, field]) => rows.reduce((sum, row) => sum + (row.number(field) || 0), 0) / rows.length,
    );
    return {
      label: String(first),
      tip: [
        ranksText(first),
        ...kinds.map(([, , label], index) => `${label}: ${seconds(means[index])}`),
      ].join("\n"),
      parts: kinds.map(
        ([colour], index) => /** @type {[string, number]} */ ([colour, means[index]]),
      ),
    };
  });
  return (
    usesMpi &&
    card(
      "Time of each rank",
      barChart({ xLabel: "rank", yLabel: "time", format: seconds }, stacks),
      legend(kinds.map(([colour, , label]) => [colour, label])),
      group > 1 && remark(`Each bar is the mean of ${group} ranks.`),
      tableOf("ranks").omitted &&
        remark(`The last ${count(tableOf("ranks").omitted)} ranks are left out.`),
    )
  );
}

function aboutCard() {
  const known = (/** @type {string} */ name, /** @type {(value: number) => string} */ format) =>
    summary.number(name) > 0 && format(summary.number(name));
  return card(
    "The run",
    factList([
      ["Command", data.run?.command ?? ""],
      ["Began", new Date(1000 * (data.run?.began ?? 0)).toLocaleString()],
      ["Wall time", known("wall_s", seconds)],
      ["Threads", known("threads", count)],
      ["Peak memory", known("peak_memory_bytes", bytes)],
      ["Samples", known("samples", count)],
      ["Transports", summary.text("ucx_transports")],
      ["Report by", `sonde ${data.version}`],
    ]),
  );
}

export function overviewPage() {
  return [
    verdictCard(),
    findingsCard(),
    h("div", { class: "pair" }, efficiencyCard(), hottestCard()),
    h("div", { class: "pair" }, ranksCard(), aboutCard()),
  ];
}
