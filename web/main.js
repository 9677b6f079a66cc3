/* The frame of every page. */

import { data } from "./data.js";
import { h, warningList } from "./dom.js";
import { pageOfRun } from "./pages.js";
import { go, remember, setting } from "./state.js";
import { tableCard } from "./table.js";

function themeButton() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = setting("theme") ? setting("theme") === "dark" : preferred;
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  const click = () => go({ theme: isDark ? "light" : "dark" });
  return h("button", { id: "theme", click }, isDark ? "Light" : "Dark");
}

function listOfTables() {
  const tables = data.tables.map((table, index) => tableCard(table, `t${index + 1}`));
  return {
    title: data.title ?? "",
    facts: "",
    body: [h("main", { class: "alone" }, warningList(data.warnings ?? []), tables)],
  };
}

let pageShown = setting("page");

function drawPage() {
  const focused = document.activeElement?.id ?? "";
  const theme = themeButton();
  const { title, facts, body } = data.run ? pageOfRun(data.run) : listOfTables();
  document.title = `${title} – sonde`;
  const brand = h("span", { class: "brand", title: `sonde ${data.version}` }, "sonde");
  const header = h("header", {}, brand, h("h1", {}, title), h("p", {}, facts), theme);
  document.body.replaceChildren(header, ...body);
  document.getElementById(focused)?.focus({ preventScroll: true });
  if (pageShown !== setting("page")) scrollTo(0, 0);
  pageShown = setting("page");
}

/** @param {KeyboardEvent} event */
function focusSearch(event) {
  const box = document.querySelector("input");
  if (event.key !== "/" || !box || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  box.focus();
}

if (!location.hash && data.run?.opened === "functions") remember({ mode: "flat" });
addEventListener("keydown", focusSearch);
addEventListener("hashchange", drawPage);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawPage);
drawPage();

/* For bench/cases/page.py. Asking for the height forces the layout. */
if (document.body.offsetHeight) document.body.dataset.readyMs = performance.now().toFixed();
