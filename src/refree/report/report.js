"use strict";
// Users' text only ever becomes text nodes.
const content = JSON.parse(document.getElementById("content").textContent);
const [ID, SCORE, LOW, HIGH, FLAGS, LABEL, SOURCE, TARGET, SPANS, RISK, OMISSIONS, FINDINGS] = [...Array(12).keys()];
const PAGE = 100, BINS = 20, MOST_DOTS = 3000;
const { rows, scale, agreement } = content;
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const digits = Math.max(0, 3 - Math.ceil(Math.log10(scale.highest - scale.lowest + 1e-9) - 1e-6));
const figure = (value) => (value === null ? "–" : value.toFixed(digits));
const scored = rows.filter((row) => row[SCORE] !== null);
const labelled = scored.filter((row) => row[LABEL] !== null);

function element(tag, attributes = {}, ...children) {
  const isDrawn = ["svg", "rect", "circle", "line", "text", "title"].includes(tag);
  const node = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}

function panel(title, ...children) {
  byId("panels").append(element("section", {}, element("h2", {}, title), ...children));
}

// The area to draw in runs from x 44 to 314 and from y 130 up to 10.
const across = (share) => 44 + 270 * share, up = (share) => 130 - 120 * share;
const shareOf = (score) => (score - scale.lowest) / (scale.highest - scale.lowest);

function chart(description, bottom, top, shapes) {
  const tick = (share) => element("text", { x: across(share), y: 144, "text-anchor": share < 1 ? "middle" : "end" },
    figure(scale.lowest + share * (scale.highest - scale.lowest)));
  const level = (text, share) => element("text", { x: 40, y: up(share) + 4, "text-anchor": "end" }, text);
  return element("svg", { viewBox: "0 0 320 150", role: "img", "aria-label": description }, shapes,
    element("line", { x1: across(0), x2: across(1), y1: up(0), y2: up(0) }),
    [0, 0.25, 0.5, 0.75, 1].map(tick), level(bottom, 0), level(top, 1));
}

function inBins(items, bins) {
  const found = Array.from({ length: bins }, () => []);
  for (const row of items) found[Math.max(0, Math.min(bins - 1, Math.floor(shareOf(row[SCORE]) * bins)))].push(row);
  return found;
}

function bars(description, heights, write) {
  const most = Math.max(...heights) || 1, width = 270 / heights.length;
  return chart(description, "0", write(most), heights.map((height, bin) => element("rect",
    { x: across(bin / heights.length) + 1, width: width - 2, y: up(height / most), height: (120 * height) / most },
    element("title", {}, write(height)))));
}

function drawPanels(flags) {
  panel("Scores", bars("Segments by score", inBins(scored, BINS).map((bin) => bin.length), count));
  const lines = flags.map(([flag, number]) => element("tr", { title: content.meanings[flag] ?? "" },
    element("td", {}, flag), element("td", {}, count(number))));
  panel("Flags", lines.length ? element("table", {}, lines) : element("p", {}, "None."));
  if (!agreement) return;
  const labels = labelled.map((row) => row[LABEL]), step = Math.ceil(labelled.length / MOST_DOTS);
  const least = labels.reduce((a, b) => Math.min(a, b)), most = labels.reduce((a, b) => Math.max(a, b));
  const dots = labelled.filter((_, place) => place % step === 0).map((row) => element("circle",
    { cx: across(shareOf(row[SCORE])), cy: up((row[LABEL] - least) / (most - least || 1)), r: 1.6, opacity: 0.45 }));
  const short = (value) => (value === null ? "–" : String(Number(value.toPrecision(3))));
  panel("Label against score", chart("Each label against its score", short(least), short(most), dots),
    element("small", {}, `Pearson ${short(agreement.pearson)}, Spearman ${short(agreement.spearman)}, on ${count(agreement.n)} labels.`));
  if (agreement.mae === undefined) return;
  const error = (bin) => bin.reduce((sum, row) => sum + Math.abs(row[LABEL] - row[SCORE]), 0) / (bin.length || 1);
  panel("Mean error by score", bars("Mean absolute error by score", inBins(labelled, 10).map(error), figure),
    element("small", {}, `MAE ${figure(agreement.mae)}. The 90% intervals hold ${(100 * agreement.coverage).toFixed(1)}% of the labels.`));
}

const doubt = (probability) => `${Math.round(100 * probability)}% likely wrong`;

function errorMark(probability, severity, category) {
  if (!severity) return { title: doubt(probability) };
  return { class: severity, title: `${doubt(probability)}: ${severity} error of ${category}` };
}

const omissionMark = (probability) => ({ class: "omitted", title: `${Math.round(100 * probability)}% likely left out` });

function markedText(text, spans, attributesOf) {
  // Offsets count code points, and JavaScript's own strings do not.
  const characters = Array.from(text), parts = [];
  let done = 0;
  for (const [start, end, ...details] of spans) {
    parts.push(characters.slice(done, start).join(""), element("mark", attributesOf(...details), characters.slice(start, end).join("")));
    done = end;
  }
  return [...parts, characters.slice(done).join("")];
}

function unit(label, probability) {
  const attributes = probability ? { class: "unit doubtful", title: doubt(probability) } : { class: "unit" };
  return element("span", attributes, element("b", {}, probability ? `${label}?` : label), " ");
}

function drawnTree(words, tree) {
  if (tree.arcs) {
    return tree.arcs.map(([label, id, head, probability]) => {
      const node = unit(`${label} ← ${head ? words[head - 1] : "root"}`, probability);
      node.prepend(`${words[id - 1]} `);
      return node;
    });
  }
  const open = [[element("span"), words.length]];
  let next = 0;
  words.forEach((word, place) => {
    for (; tree.brackets[next]?.[1] === place + 1; next++) {
      const [label, , last, probability] = tree.brackets[next];
      open.push([open.at(-1)[0].appendChild(unit(label, probability)), last]);
    }
    open.at(-1)[0].append(`${word} `);
    while (open.length > 1 && open.at(-1)[1] === place + 1) open.pop();
  });
  return open[0][0];
}

function flagsWithMessages(row) {
  return row[FLAGS].map((flag) => {
    // A file that an earlier release scored has no findings.
    const [, severity = "", message = ""] = row[FINDINGS].find(([own]) => own === flag) ?? [];
    return element("div", { class: severity, title: severity }, flag, element("small", { dir: "auto" }, message));
  });
}

const hasTrees = rows.some((row) => typeof row[TARGET] !== "string");
const hasRisk = rows.some((row) => row[RISK] !== null);
const place = new Map(rows.map((row, number) => [row, number]));
const text = (column) => (row) => String(row[column]).toLowerCase();
const columns = [
  ["Id", "id", (row) => row[ID], (row) => place.get(row)],
  ["Score", "score", (row) => [figure(row[SCORE]), element("small", {}, row[LOW] === null ? "" : `${figure(row[LOW])}–${figure(row[HIGH])}`)], (row) => row[SCORE]],
  ...(hasRisk ? [["Risk", "risk", (row) => (row[RISK] === null ? "–" : row[RISK].toFixed(2)), (row) => row[RISK]]] : []),
  ...(agreement ? [["Label", "label", (row) => String(row[LABEL] === null ? "" : Number(row[LABEL].toPrecision(4))), (row) => row[LABEL]]] : []),
  ...(hasTrees
    ? [["Parse", "tree", (row) => (row[TARGET] ? drawnTree(row[SOURCE].split(" "), row[TARGET]) : row[SOURCE]), text(SOURCE)]]
    : [
      ["Source", "text", (row) => markedText(row[SOURCE], row[OMISSIONS] ?? [], omissionMark), text(SOURCE)],
      ["Target", "text", (row) => markedText(row[TARGET], row[SPANS] ?? [], errorMark), text(TARGET)],
    ]),
  ["Flags", "flags", flagsWithMessages, (row) => row[FLAGS].join(" ") || null],
];
let sorted = rows, matching = rows, first = 0, searchable = null;

function drawRows() {
  byId("rows").replaceChildren(...matching.slice(first, first + PAGE).map((row) =>
    element("tr", {}, columns.map(([, kind, show]) => element("td", { class: kind, dir: kind === "text" ? "auto" : "ltr" }, show(row))))));
  const last = Math.min(first + PAGE, matching.length);
  byId("shown").textContent = matching.length ? `${count(first + 1)} to ${count(last)} of ${count(matching.length)}` : "No match";
  // A disabled button would lose the keyboard's focus.
  byId("previous").setAttribute("aria-disabled", first === 0);
  byId("next").setAttribute("aria-disabled", last === matching.length);
}

function select() {
  const wanted = byId("search").value.toLowerCase(), flag = byId("flag").value;
  if (wanted) searchable ??= new Map(rows.map((row) => [row, [row[ID], row[SOURCE], hasTrees ? "" : row[TARGET]].join("\n").toLowerCase()]));
  matching = sorted.filter((row) => (!flag || row[FLAGS].includes(flag)) && (!wanted || searchable.get(row).includes(wanted)));
  first = 0;
  drawRows();
}

function sortBy(column, isAscending) {
  const keys = rows.map(columns[column][3]), sign = isAscending ? 1 : -1;
  const compare = (a, b) => (a === null) - (b === null) || sign * (a < b ? -1 : a > b ? 1 : 0);
  sorted = rows.map((_, number) => number).sort((a, b) => compare(keys[a], keys[b])).map((number) => rows[number]);
  [...byId("headers").children].forEach((header, number) =>
    header.setAttribute("aria-sort", number !== column ? "none" : isAscending ? "ascending" : "descending"));
  select();
}

function turn(pages) {
  const wanted = first + pages * PAGE;
  if (wanted >= 0 && wanted < matching.length) first = wanted;
  drawRows();
}

const tally = new Map();
for (const row of rows) for (const flag of row[FLAGS]) tally.set(flag, (tally.get(flag) ?? 0) + 1);
const flags = [...tally].sort((a, b) => b[1] - a[1]);
const mean = scored.length ? scored.reduce((sum, row) => sum + row[SCORE], 0) / scored.length : null;
document.title = byId("title").textContent = content.title;
byId("summary").textContent = `${count(scored.length)} of ${count(rows.length)} segments scored by ${content.model}, with a mean of ` +
  `${figure(mean)}. ${scale.lower_is_better ? "Lower" : "Higher"} is better. Marked parts are doubtful.` +
  (hasRisk ? " Major errors are highlighted, minor ones have a dotted line, and what the target leaves out has a dashed one." : "");
drawPanels(flags);
byId("flag").append(element("option", { value: "" }, "any or none"), ...flags.map(([flag]) => element("option", { value: flag }, flag)));
columns.forEach(([title], column) => {
  const header = byId("headers").appendChild(element("th", { scope: "col" }, element("button", {}, title)));
  header.firstChild.addEventListener("click", () => sortBy(column, header.getAttribute("aria-sort") !== "ascending"));
});
byId("search").addEventListener("input", select);
byId("flag").addEventListener("change", select);
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});
sortBy(1, !scale.lower_is_better);
