/* What the reader has chosen lives in the URL's fragment, so that it can be bookmarked. */

import { h } from "./dom.js";

/**
 * An empty value removes the setting.
 * @typedef {Record<string, string | number>} Changes
 */

/** @param {string} name */
export const setting = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

/** @param {Changes} changes */
export function linkTo(changes) {
  const settings = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) {
    if (value === "") settings.delete(name);
    else settings.set(name, String(value));
  }
  return `#${settings}`;
}

/**
 * Has the page drawn again.
 * @param {Changes} changes
 */
export function go(changes) {
  location.hash = linkTo(changes);
}

/**
 * For what the caller draws by itself. Browsers limit how often.
 * @param {Changes} changes
 */
export function remember(changes) {
  try {
    history.replaceState(null, "", linkTo(changes));
  } catch {
    /* The next change will be remembered. */
  }
}

/**
 * The setting if it is one of `values`, else the first.
 * @param {string} name
 * @param {string[]} values
 */
export const oneOf = (name, values) => (values.includes(setting(name)) ? setting(name) : values[0]);

/**
 * Buttons that choose a setting.
 * @param {string} name
 * @param {Record<string, string>} labels
 */
export function chooser(name, labels) {
  const chosen = oneOf(name, Object.keys(labels));
  const buttons = Object.entries(labels).map(([value, label]) => {
    const traits = { id: `${name}-${value}`, "aria-pressed": String(value === chosen) };
    return h("button", { ...traits, click: () => go({ [name]: value }) }, label);
  });
  return h("div", { class: "chooser", role: "group", "aria-label": name }, buttons);
}

/**
 * A box whose text is a setting.
 * @param {string} name
 * @param {string} label
 * @param {() => void} changed
 */
export function searchBox(name, label, changed) {
  const box = h("input", { id: name, type: "search", placeholder: label, "aria-label": label });
  box.value = setting(name);
  box.addEventListener("input", () => {
    remember({ [name]: box.value });
    changed();
  });
  return box;
}
