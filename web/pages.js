/* The pages of a run, and which views' tables each holds. */

import { counterCards, seriesTable } from "./counters.js";
import { data, tableOf } from "./data.js";
import { h, warningList } from "./dom.js";
import { flamePage } from "./flame.js";
import { counted, seconds } from "./format.js";
import { matrixCard } from "./matrix.js";
import { overviewPage, ranksCard, summary } from "./overview.js";
import { sizesCard } from "./sizes.js";
import { linkTo, setting } from "./state.js";
import { tableCard } from "./table.js";
import { timelineCard } from "./timeline.js";
import { treePage } from "./tree.js";

/**
 * @typedef {object} Page
 * @property {string} id
 * @property {string} label
 * @property {() => import("./dom.js").Child[]} [draw]
 * @property {string[]} [drawn] The views that `draw` shows.
 * @property {string[]} [tables] The views whose tables follow.
 * @property {boolean} [isMeasured] By default, whether one of its views has rows.
 */

const WARNINGS_AT_FIRST = 2;

/** @type {Page[]} */
const PAGES = [
  { id: "overview", label: "Overview", draw: overviewPage, drawn: ["summary", "findings"] },
  { id: "tree", label: "Call tree", draw: treePage, drawn: ["paths", "functions"] },
  { id: "flame", label: "Flame graph", draw: flamePage, drawn: ["paths"] },
  { id: "code", label: "Lines and sites", tables: ["lines", "sites", "objects"] },
  { id: "ranks", label: "Ranks", draw: () => [ranksCard()], tables: ["ranks"] },
  {
    id: "communication",
    label: "Communication",
    drawn: ["matrix", "sizes"],
    tables: ["communicators", "endpoints"],
    draw: () => [h("div", { class: "pair" }, matrixCard(), sizesCard())],
  },
  { id: "waits", label: "Waiting", tables: ["causes", "waits"] },
  {
    id: "timeline",
    label: "Timeline",
    draw: () => [timelineCard()],
    tables: ["critical-path"],
    isMeasured: Boolean(data.timeline),
  },
  { id: "threads", label: "OpenMP", tables: ["openmp"] },
  {
    id: "counters",
    label: "Counters",
    draw: counterCards,
    drawn: ["series"],
    tables: ["counters", "counter-paths"],
    isMeasured: seriesTable.curves?.length > 0 || undefined,
  },
  { id: "files", label: "Files", tables: ["files"] },
  { id: "memory", label: "Memory", tables: ["memory", "memory-sites"] },
  { id: "kernels", label: "Accelerators", tables: ["kernels", "devices"] },
];

/** @param {Page} page */
const viewsOf = (page) => [...(page.drawn ?? []), ...(page.tables ?? [])];

/** With a last one for the views that no other holds. */
function allPages() {
  const placed = new Set(PAGES.flatMap(viewsOf));
  const others = data.tables.filter(({ view }) => !placed.has(view ?? ""));
  const tables = others
    .sort((a, b) => Number(!a.rows.length) - Number(!b.rows.length))
    .map(({ view }) => view ?? "");
  return /** @type {Page[]} */ ([...PAGES, { id: "more", label: "More", tables }]);
}

/** @param {Page} page @param {Page} current */
function pageLink(page, current) {
  const isMeasured = page.isMeasured ?? viewsOf(page).some((view) => tableOf(view).rows.length);
  const traits = {
    id: `page-${page.id}`,
    href: linkTo({ page: page.id }),
    "aria-current": page === current ? "page" : null,
    class: isMeasured ? null : "unmeasured",
    title: isMeasured ? null : "Not measured in this run",
  };
  /* The other settings may have changed since the link was made. */
  const link = h("a", traits, page.label);
  link.addEventListener("click", () => link.setAttribute("href", linkTo({ page: page.id })));
  return link;
}

/** A long list is folded, but never so that it hides that the run is incomplete. */
function runWarnings() {
  const all = tableOf("summary").warnings ?? [];
  const shown = all.filter(
    (text, index) => index < WARNINGS_AT_FIRST || text.startsWith("the run is incomplete"),
  );
  const rest = all.filter((text) => !shown.includes(text));
  return [
    ...warningList(shown),
    rest.length &&
      h("details", {}, h("summary", {}, counted(rest.length, "more warning")), warningList(rest)),
  ];
}

/** @param {Run} run */
export function pageOfRun(run) {
  const pages = allPages();
  const page =
    pages.find(({ id }) => id === setting("page")) ??
    pages.find((one) => viewsOf(one).includes(run.opened)) ??
    pages[0];
  const ranks = run.selection ? `only ${run.selection} of ${run.size}` : counted(run.size, "rank");
  const content = h(
    "main",
    {},
    runWarnings(),
    page.draw?.(),
    page.tables?.map((view) => tableCard(tableOf(view))),
  );
  return {
    title: summary.text("program") || "The program",
    facts: [
      !summary.number("complete") && h("span", { class: "badge" }, "Incomplete run"),
      `${ranks} on ${counted(summary.number("hosts"), "host")}, `,
      seconds(summary.number("wall_s")),
    ],
    body: [
      h(
        "div",
        { class: "frame" },
        h(
          "nav",
          { "aria-label": "Pages" },
          pages.map((one) => pageLink(one, page)),
        ),
        content,
      ),
    ],
  };
}
