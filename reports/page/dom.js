"use strict";
// The report, and how elements are made. Text only ever goes in as text, never as markup.

const report = JSON.parse(document.getElementById("data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null) node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child !== null && child !== "") node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const grouped = new Intl.NumberFormat("en").format;
const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;
const percent = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 }).format;
const distinct = (rows, key) => [...new Set(rows.map((row) => row[key]))].sort();
const shortRevision = (name) => (/^[0-9a-f]{13,}$/.test(name) ? name.slice(0, 12) : name);

function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

function describeRun(run) {
  const when = run.started.slice(0, 16).replace("T", " ") + " UTC";
  return run.revision ? `${when} at ${shortRevision(run.revision)}` : when;
}

const section = (id, title, ...children) =>
  html("section", { id, tabindex: -1, "aria-label": title }, html("h2", {}, title), children);

// A column is [heading, function of a row, class].
const tableRow = (columns, row) =>
  html("tr", {}, columns.map(([, cell, style]) => html("td", { class: style ?? null }, cell(row))));

function table(columns, rows) {
  const headings = columns.map(([name, , style]) =>
    html("th", { scope: "col", class: style === "number" ? style : null }, name));
  return html("table", {},
    html("thead", {}, html("tr", {}, headings)),
    html("tbody", {}, rows.map((row) => tableRow(columns, row))));
}
