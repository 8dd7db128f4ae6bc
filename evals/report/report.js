"use strict";
// Users' text only ever becomes text nodes: nothing here parses HTML.

const PAGE = 60;
const ORDER = { fail: 0, unchecked: 1, pass: 2 };
const $ = (id) => document.getElementById(id);
const rows = JSON.parse($("data").textContent).map((row) => ({ findings: [], citations: [], drafts: [], facts: {}, ...row }));
rows.sort((a, b) => ORDER[a.status] - ORDER[b.status]);
let shown = [];
let selected = 0;

function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const code = (finding) => `${finding.grader}.${finding.rule}`;
const codes = (row) => [...new Set(row.findings.map(code))];
const badge = (status, label = status) => el("span", { class: `badge ${status}` }, label);
const bdi = (text) => el("bdi", {}, text);
const section = (title, ...body) => (body.flat().some(Boolean) ? [el("h3", {}, title), ...body.flat()] : []);
const cell = (name, value, attributes = {}) =>
  el("tr", attributes, el("th", {}, bdi(name)), el("td", {}, bdi(value)));

// The list

function matches(row, words) {
  row.haystack ??= [row.id, row.answer, row.question, row.case, ...Object.values(row.facts)].join("\n").toLowerCase();
  return words.every((word) => row.haystack.includes(word));
}

function filter() {
  const [status, rule, suite] = ["status", "rule", "suite"].map((id) => $(id).value);
  const words = $("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  shown = rows.filter(
    (row) =>
      (!status || row.status === status) &&
      (!suite || row.suite === suite) &&
      (!rule || codes(row).includes(rule)) &&
      (!words.length || matches(row, words)),
  );
  $("count").value = `${shown.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
  $("list").replaceChildren();
  extendList();
  select(0);
}

function extendList() {
  const start = $("list").children.length;
  shown.slice(start, start + PAGE).forEach((row, offset) => {
    const heading = el("div", { class: "heading" }, badge(row.status), el("b", {}, bdi(row.id)));
    heading.append(el("small", {}, codes(row).join(", ") || row.suite || ""));
    const preview = el("div", { class: "preview", dir: "auto" }, (row.answer ?? row.case ?? "").slice(0, 160));
    const option = el("div", { role: "option", id: `row-${start + offset}`, "aria-selected": false }, heading, preview);
    option.onclick = () => select(start + offset);
    $("list").append(option);
  });
}

function select(index) {
  const list = $("list");
  list.children[selected]?.setAttribute("aria-selected", false);
  selected = Math.max(0, Math.min(index, shown.length - 1));
  if (!shown.length) return $("detail").replaceChildren(el("p", { class: "muted" }, "Nothing matches."));
  while (selected >= list.children.length) extendList();
  const option = list.children[selected];
  option.setAttribute("aria-selected", true);
  list.setAttribute("aria-activedescendant", option.id);
  // Not scrollIntoView, which would move the whole page too.
  const [frame, box] = [list.getBoundingClientRect(), option.getBoundingClientRect()];
  list.scrollTop += Math.min(0, box.top - frame.top) + Math.max(0, box.bottom - frame.bottom);
  showDetail(shown[selected]);
}

// One answer

function showDetail(row) {
  const graders = Object.entries(row.graders ?? {}).map(([name, status]) => badge(status, `${name}: ${status}`));
  const reasons = Object.entries(row.reasons ?? {}).map(([name, reason]) =>
    el("div", { class: "note unchecked" }, el("code", {}, name), el("p", {}, reason)),
  );
  const facts = Object.entries(row.facts).map((pair) => cell(...pair));
  const drafts = row.drafts.filter((draft) => draft.answer !== row.answer).map(draftNote);
  const chosen = el("div", { id: "chosen", "aria-live": "polite" });
  if (row.citations.length) chosen.append(el("p", { class: "muted" }, "Choose a figure to see its source."));
  const parts = [
    el("div", { class: "heading" }, badge(row.status), el("b", {}, bdi(row.id)), graders),
    ...section(row.suite ?? "Case", row.case && el("p", { class: "text", dir: "auto" }, row.case)),
    ...section("Question", row.question && el("p", { class: "text muted", dir: "auto" }, row.question)),
    ...section("Answer", row.answer && markedAnswer(row, chosen)),
    chosen,
    ...section("Findings", row.findings.map(findingNote)),
    ...section("Rejected drafts", drafts),
    ...section("Not checked", reasons),
    ...section("Details", facts.length && el("table", {}, facts)),
  ];
  $("detail").replaceChildren(...parts.filter(Boolean));
  $("detail").scrollTop = 0;
}

function markedAnswer(row, chosen) {
  const letters = Array.from(row.answer); // offsets count code points, not UTF-16 units
  const spans = [...row.findings, ...row.citations].filter((span) => span.end > span.start);
  const edges = [...new Set([0, letters.length, ...spans.flatMap((span) => [span.start, span.end])])];
  edges.sort((a, b) => a - b);
  const answer = el("div", { class: "text answer", dir: "auto" });
  edges.slice(1).forEach((end, index) => {
    const text = letters.slice(edges[index], end).join("");
    const over = spans.filter((span) => span.start < end && span.end > edges[index]);
    answer.append(over.length ? mark(text, over, chosen) : text);
  });
  return answer;
}

function mark(text, spans, chosen) {
  const tone = ["error", "warning"].find((severity) => spans.some((span) => span.severity === severity)) ?? "cited";
  const node = el("mark", { class: tone, role: "button", tabindex: 0, "aria-pressed": false }, text);
  node.onclick = node.onfocus = () => {
    document.querySelector('mark[aria-pressed="true"]')?.setAttribute("aria-pressed", false);
    node.setAttribute("aria-pressed", true);
    chosen.replaceChildren(...spans.map((span) => (span.rule ? findingNote(span) : sourceNote(span))));
  };
  return node;
}

function findingNote(finding) {
  const remarks = [finding.note, finding.help].filter(Boolean).map((remark) => el("p", { class: "muted" }, remark));
  const heading = el("div", { class: "heading" }, badge(finding.severity), el("code", {}, code(finding)));
  heading.append(el("b", {}, bdi(finding.text)));
  return el("div", { class: `note ${finding.severity}` }, heading, el("p", {}, finding.message), remarks);
}

function draftNote({ answer, rules }) {
  const text = el("p", { class: "text", dir: "auto" }, answer);
  return el("div", { class: "note fail draft" }, el("code", {}, rules.join(", ")), text);
}

function sourceNote({ text, source, path, value, around }) {
  const where = [el("b", {}, bdi(text)), " is from ", el("code", {}, source), " at ", el("code", {}, path)];
  const note = el("div", { class: "note cited" }, el("p", {}, where, value && ": ", bdi(value)));
  if (around?.cells) {
    const cells = around.cells.map((pair, index) => cell(...pair, index === around.at ? { class: "cited" } : {}));
    note.append(el("table", {}, cells));
  } else if (around?.prose) {
    const [before, literal, after] = around.prose;
    note.append(el("p", { class: "text muted", dir: "auto" }, before, literal && el("mark", {}, literal), after));
  }
  return note;
}

// Controls

const choices = { status: (row) => [row.status], rule: codes, suite: (row) => [row.suite] };
for (const [id, valuesOf] of Object.entries(choices)) {
  const values = [...new Set(rows.flatMap(valuesOf))].filter(Boolean).sort();
  $(id).append(...values.map((value) => el("option", { value }, value)));
  $(id).onchange = filter;
}
for (const bar of document.querySelectorAll("[data-filter]")) {
  bar.onclick = () => {
    for (const id of Object.keys(choices)) $(id).value = id === bar.dataset.filter ? bar.dataset.value : "";
    filter();
    $("list").focus();
  };
}
$("search").oninput = filter;
$("list").onscroll = ({ target }) => {
  if (target.scrollHeight - target.scrollTop < 3 * target.clientHeight) extendList();
};
$("theme").onclick = () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};
document.onkeydown = (event) => {
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const inList = event.target === $("list") ? { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 } : {};
  const step = { j: 1, k: -1, ...inList }[event.key];
  if (step) select(selected + step);
  else if (event.key === "/") $("search").focus();
  else return;
  event.preventDefault();
};
filter();
