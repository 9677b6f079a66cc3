/* Shows any table, sortable and filterable. */

import { bare, briefName, data, fullName, markOf, pathText } from "./data.js";
import { absent, card, h, remark, sentence, warningList } from "./dom.js";
import { baseName, bytes, count, counted, percent, seconds } from "./format.js";
import { linkTo, remember, searchBox, setting } from "./state.js";

const ROWS_AT_FIRST = 25;
const ROWS_AT_ONCE = 500;
const WORDS = ["text", "code", "file", "source", "path", "bool"];

/** @type {Record<string, (value: number) => string>} */
const WORDINGS = {
  code: briefName,
  path: (path) => pathText(path, 3),
  bool: (value) => (value ? "yes" : "no"),
  real: (value) => String(Number(value.toPrecision(3))),
  share: percent,
  count,
  bytes,
  seconds,
};

/** Some views word a call path themselves. */
const lastSteps = (/** @type {string} */ text) =>
  text.length > 80 ? text.replace(/^.* > ((?:.+? > ){2}.+)$/, "… > $1") : text;

/** @param {Cell} cell @param {string} type */
function cellText(cell, type) {
  const value = bare(cell);
  if (value === null) return "";
  if (typeof value === "string")
    return type === "file" ? baseName(value) : type === "text" ? lastSteps(value) : value;
  return markOf(cell) + (WORDINGS[type] ?? String)(value);
}

/** @param {Cell} cell @param {string} type */
function wholeText(cell, type) {
  const value = bare(cell);
  if (typeof value !== "number") return value ?? "";
  if (type === "path") return pathText(value);
  return type === "code" ? fullName(value) : cellText(cell, type);
}

/** @param {Cell} cell @param {string} type @param {Cell} path Where a function's name leads. */
function cellElement(cell, type, path) {
  const text = cellText(cell, type);
  const whole = wholeText(cell, type);
  const target = data.run && Number(type === "path" ? cell : type === "code" && path);
  return h(
    "td",
    { class: WORDS.includes(type) ? type : "number", title: whole === text ? null : whole },
    target ? h("a", { href: linkTo({ page: "tree", path: target, mode: "", q: "" }) }, text) : text,
  );
}

/**
 * Empty cells come last.
 * @param {Cell[][]} rows
 * @param {number} column
 * @param {string} type
 * @param {number} sign
 */
function sortedRows(rows, column, type, sign) {
  const keyed = rows.map((cells) => {
    const value = bare(cells[column]);
    const isWord = value !== null && WORDS.includes(type);
    return { cells, key: isWord ? wholeText(value, type).toLowerCase() : value };
  });
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return a < b ? -sign : a > b ? sign : 0;
  });
  return keyed.map(({ cells }) => cells);
}

class Grid {
  /** @param {Table} table @param {string} id Names its settings. */
  constructor(table, id) {
    this.table = table;
    this.id = id;
    this.limit = data.run ? ROWS_AT_FIRST : ROWS_AT_ONCE;
    this.columns = table.columns
      .map(([name, title, type], index) => ({ name, title, type, index }))
      .filter(({ title, index }) => title && table.rows.some((cells) => cells[index] !== null));
    this.element = h("div", { class: "scroll" });
    this.draw();
  }

  chosenRows() {
    const words = setting(`${this.id}-filter`).toLowerCase();
    const rows = this.table.rows.filter((cells) =>
      this.columns.some(
        ({ type, index }) => !words || wholeText(cells[index], type).toLowerCase().includes(words),
      ),
    );
    const order = setting(`${this.id}-sort`);
    const column = this.columns.find(({ name }) => name === order.replace(/^-/, ""));
    return column ? sortedRows(rows, column.index, column.type, order[0] === "-" ? -1 : 1) : rows;
  }

  /**
   * An amount is worded with its unit, so it has no order.
   * @param {Grid["columns"][0]} column
   */
  header({ name, title, type }) {
    const order = setting(`${this.id}-sort`);
    const [first, second] = WORDS.includes(type) ? [name, `-${name}`] : [`-${name}`, name];
    const id = `${this.id}-by-${name}`;
    const click = () => {
      remember({ [`${this.id}-sort`]: order === first ? second : order === second ? "" : first });
      this.draw();
      document.getElementById(id)?.focus();
    };
    const direction = order === name ? "ascending" : order === `-${name}` ? "descending" : null;
    const traits = { class: WORDS.includes(type) ? null : "number", "aria-sort": direction };
    return h("th", traits, type === "amount" ? title : h("button", { id, click }, title));
  }

  draw() {
    const rows = this.chosenRows();
    const path = this.table.columns.findIndex(
      ([name, , type]) => name === "path" && type === "path",
    );
    const body = rows.slice(0, this.limit).map((cells) =>
      h(
        "tr",
        {},
        this.columns.map(({ name, type, index }) =>
          cellElement(cells[index], type, name === "name" ? cells[path] : null),
        ),
      ),
    );
    const click = () => {
      this.limit += ROWS_AT_ONCE;
      this.draw();
    };
    const head = h(
      "thead",
      {},
      h(
        "tr",
        {},
        this.columns.map((column) => this.header(column)),
      ),
    );
    this.element.replaceChildren(h("table", {}, head, h("tbody", {}, body)));
    if (rows.length > this.limit) {
      this.element.append(
        h("button", { class: "more", click }, `Show more of ${count(rows.length)}`),
      );
    }
  }
}

/**
 * What stands above and below a table, or in its place.
 * @param {Table} table
 */
export function notesOf(table) {
  const warnings = warningList(table.warnings ?? []);
  if (!table.rows.length) {
    const reasons = [...new Set([...(table.warnings ?? []), table.ifEmpty ?? ""])].filter(Boolean);
    return (reasons.length ? reasons : ["there is nothing to show"]).map(absent);
  }
  const notes = table.note ? [sentence(table.note)] : [];
  if (table.omitted) notes.push(`This page leaves out ${counted(table.omitted, "smaller row")}.`);
  return [...warnings, ...(notes.length ? [remark(notes.join(" "))] : [])];
}

/** @param {Table} table @param {string} id */
export function tableCard(table, id = table.view ?? "") {
  const grid = table.rows.length ? new Grid(table, id) : null;
  const isLong = grid && table.rows.length > 10;
  const section = card(
    table.title.replace(/ \(needs --\w+\)$/, ""),
    table.heading && h("p", {}, table.heading),
    isLong && searchBox(`${id}-filter`, "Filter rows", () => grid.draw()),
    grid?.element,
    notesOf(table),
  );
  section.id = `table-${id}`;
  return section;
}
