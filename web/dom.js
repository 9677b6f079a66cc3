/* Makes elements. Strings only ever become text nodes and attributes' values, never markup. */

/** @typedef {Node | string | number | null | undefined | false} Child */
/** @typedef {Record<string, string | number | null | undefined | ((event: any) => void)>} Traits */

/**
 * A function among the traits listens to the event of its name.
 * @template {Element} E
 * @param {E} element @param {Traits} traits @param {(Child | Child[])[]} children
 */
function furnish(element, traits, children) {
  for (const [name, value] of Object.entries(traits)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "number" ? String(child) : child);
  }
  return element;
}

/**
 * Children that are false, null, 0 or empty are left out.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Traits} traits @param {(Child | Child[])[]} children
 */
export function h(tag, traits = {}, ...children) {
  return furnish(document.createElement(tag), traits, children);
}

/** @param {string} tag @param {Traits} traits @param {(Child | Child[])[]} children */
export function svg(tag, traits = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), traits, children);
}

/** @param {string} title @param {(Child | Child[])[]} children */
export function card(title, ...children) {
  return h("section", { class: "card" }, h("h2", {}, title), ...children);
}

/** @param {string} text */
export const remark = (text) => h("p", { class: "remark" }, text);

/**
 * sonde's messages are clauses.
 * @param {string} text
 */
export function sentence(text) {
  const start = /^(sonde\b|\w*[_(])/.test(text) ? text[0] : text.charAt(0).toUpperCase();
  return start + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}

/**
 * Says why there is nothing to show.
 * @param {string} text
 */
export const absent = (text) => h("p", { class: "absent" }, sentence(text));

/** @param {string[]} warnings */
export function warningList(warnings) {
  return warnings.map((text) => h("p", { class: "warning", role: "note" }, sentence(text)));
}

/** @param {number} fraction */
export const cssPercent = (fraction) => `${100 * Math.max(0, Math.min(1, fraction || 0))}%`;

/** @param {number} fraction @param {string} colour A class of the style sheet. */
export function meter(fraction, colour) {
  const fill = h("i", { class: colour, style: `width:${cssPercent(fraction)}` });
  return h("span", { class: "meter" }, fill);
}
