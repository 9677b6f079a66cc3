/* The frame of every page. */

import { data } from "./data.js";
import { h, warningList } from "./dom.js";
import { go, setting } from "./state.js";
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
    body: [h("main", { class: "alone" }, warningList(data.warnings), tables)],
  };
}

function drawPage() {
  const focused = document.activeElement?.id ?? "";
  const theme = themeButton();
  const { title, facts, body } = listOfTables();
  document.title = `${title} – sonde`;
  const brand = h("span", { class: "brand", title: `sonde ${data.version}` }, "sonde");
  const header = h("header", {}, brand, h("h1", {}, title), h("p", {}, facts), theme);
  document.body.replaceChildren(header, ...body);
  document.getElementById(focused)?.focus({ preventScroll: true });
}

addEventListener("hashchange", drawPage);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawPage);
drawPage();
