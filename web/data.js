/* Access to the data that sonde wrote into the page. */

/** @type {PageData} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @param {string} view @returns {Table} */
export function tableOf(view) {
  const found = data.tables.find((table) => table.view === view);
  return found ?? { view, title: view, columns: [], rows: [], omitted: 0 };
}

/** @param {Cell} cell */
export const bare = (cell) => (Array.isArray(cell) ? cell[0] : cell);

/** @param {Cell} cell */
export const markOf = (cell) => (Array.isArray(cell) ? cell[1] : "");

/** A row whose cells are found by their columns' names. What is missing is NaN, or empty. */
export class Row {
  /** @param {Map<string, number>} indices @param {Cell[]} cells */
  constructor(indices, cells) {
    this.indices = indices;
    this.cells = cells;
  }

  /** @param {string} name */
  cell(name) {
    return this.cells[this.indices.get(name) ?? -1] ?? null;
  }

  /** @param {string} name */
  number(name) {
    return Number(bare(this.cell(name)) ?? NaN);
  }

  /** @param {string} name */
  text(name) {
    return String(bare(this.cell(name)) ?? "");
  }
}

/** @param {Table} table */
export function rowsOf(table) {
  const indices = new Map(table.columns.map(([name], index) => [name, index]));
  return table.rows.map((cells) => new Row(indices, cells));
}

/**
 * Without parameters and template arguments.
 * @param {number} name
 */
export const briefName = (name) => data.names[name][0];

/** @param {number} name */
export const fullName = (name) => data.names[name][1] ?? briefName(name);

/** @param {number} path */
export const parentOf = (path) => data.paths[path - 1][0];

/** @param {number} path */
export const nameOf = (path) => data.paths[path - 1][1];

/** @param {number} path */
export const kindOf = (path) => data.paths[path - 1][2];

/**
 * The paths that lead to this one, outermost first, and itself.
 * @param {number} path
 */
export function stepsTo(path) {
  const steps = [];
  for (let step = path; step; step = parentOf(step)) steps.push(step);
  return steps.reverse();
}

/** @param {number} path @param {number} most The steps to show, from the end. */
export function pathText(path, most = Infinity) {
  const names = stepsTo(path).map((step) => briefName(nameOf(step)));
  return (names.length > most ? ["…", ...names.slice(-most)] : names).join(" › ");
}
