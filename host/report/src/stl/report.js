// Lays out the report of an STL model.

const summary = DATA.summary;
const main = document.querySelector("main");

// Every split, in reading order, with the answers that lead to it.
function splits(node, route) {
  return node?.yes ? [{ node, route }, ...splits(node.yes, route + "y"), ...splits(node.no, route + "n")] : [];
}
const questions = splits(DATA.tree, "");

function sizes(node) {
  return DATA.labels.flatMap((label, index) => (node.sizes[index] ? [`${node.sizes[index]} × ${label}`] : [])).join(", ");
}

function branch(node) {
  const tally = html("span", { class: "faint" }, " ", sizes(node));
  if (!node.yes) return [chip(node.label), tally];
  const number = questions.findIndex((question) => question.node === node) + 1;
  const answers = ["yes", "no"].map((answer) => html("li", {}, html("span", { class: "answer" }, answer), branch(node[answer])));
  return [html("b", {}, `${number}. `), `${node.sentence}?`, html("ul", {}, answers)];
}

function questionFigure(view, { node, route }, index) {
  const traces = background.filter((trace) => trace.route.startsWith(route));
  return html("figure", {}, asked(node, html("b", {}, `${index + 1}. `), `${node.sentence}?`), node.region && chart(view, node.region.line, traces, { regions: [node.region] }));
}

// What a forest asks about, when, and one such question.
function attentionFigure(view, subject) {
  const most = Math.max(...subject.parts);
  const heat = subject.parts.map((part) => html("span", { style: `opacity: ${part / most}` }));
  const when = html("div", { class: "heat", title: "How often it asks about each part of the time" }, heat);
  const lead = [html("b", {}, subject.name), ` is in ${Math.round(100 * subject.share)}% of what it asks, mostly at the darker times:`, when, `For example: ${subject.sentence}?`];
  return html("figure", {}, asked(subject, lead), chart(view, subject.name, background, { regions: [subject.region] }));
}

function signalFigure(view, name) {
  return html("figure", {}, html("b", {}, name), chart(view, name, background, { regions: questions.map(({ node }) => node.region) }));
}

function figures(title, items, figure) {
  if (!items?.length) return null;
  const grid = (view) => html("div", { class: "grid" }, items.map((item, index) => figure(view, item, index)));
  if (!background.length) return section(title, faint("A model file holds no traces. The report that a run writes draws them."), grid({}));
  const legend = faint(DATA.labels.map(chip), `A sample of the ${DATA.unit}s: click one to explain it. Dashed ones were misclassified. A question asks about its shaded region.`);
  return section(title, legend, zoomable(Math.max(...background.map((trace) => trace.samples)) - 1, grid));
}

function confusion({ labels, counts }) {
  const cell = (count, right) => html("td", { class: `number ${count ? (right ? "right" : "mistaken") : "faint"}` }, count);
  const rows = counts.map((line, actual) => html("tr", {}, html("th", {}, chip(labels[actual])), line.map((count, predicted) => cell(count, actual === predicted))));
  return html("div", { class: "scroll" }, html("table", { id: "confusion" }, row("th", ["label \\ predicted", ...labels]), rows));
}

function mistakes(all) {
  const rows = all.slice(0, 1000).map(({ trace, label, predicted }) => {
    const own = DATA.traces.find(({ name, part }) => name === trace && part === (summary.status === "tested" ? "test" : "training"));
    const name = own ? button(trace, () => explain(own, true)) : trace;
    return row("td", [name, chip(label), chip(predicted)]);
  });
  if (!rows.length) return faint("None.");
  const more = rows.length < all.length ? faint(`summary.json lists all ${all.length}.`) : null;
  return html("div", { class: "scroll" }, html("table", { id: "misclassified" }, row("th", ["trace", "label", "predicted"]), rows), more);
}

const formula = ({ label, text, sentence }) => html("div", { class: "formula" }, label && chip(label), `${sentence}.`, html("code", {}, text));
const definitions = DATA.definitions.length > 0 && section("Derived signals", DATA.definitions.map((text) => html("pre", {}, text)));
const shape = DATA.bounds ? `An envelope of ${counted(DATA.regions.length, "bound")}.` : DATA.tree ? `One tree with ${counted(questions.length, "question")}.` : `${DATA.trees} trees that vote.`;
const trusted = typeof summary?.error === "number";

fill(main, {}, [
  html("h1", {}, summary?.name ?? "STL model"),
  faint(shape, ` Time counts from each ${DATA.unit}'s first sample, in steps of ${DATA.step}.`),
  summary?.statement !== "" && html("p", { class: trusted ? "note good" : "note warn" }, marked(summary?.statement ?? "No summary lies beside this model, so its error is unknown.")),
  (summary?.warnings ?? []).map((warning) => html("p", { class: "note warn" }, marked(warning))),
  DATA.formulas && section("Formulas", DATA.formulas.map(formula)),
  DATA.bounds && timelineSection(),
  DATA.bounds && section("Bounds", html("div", { class: "scroll", id: "bounds" }, DATA.bounds.map(formula))),
  definitions,
  DATA.tree && section("Tree", html("div", { class: "tree" }, branch(DATA.tree))),
  !DATA.bounds && timelineSection(),
  explainSection(),
  figures(`Each question, with the ${DATA.unit}s that reach it`, questions, questionFigure),
  figures("What the forest mostly looks at", DATA.attention, attentionFigure),
  summary?.confusion && html("div", { class: "grid" }, section("Confusion matrix", confusion(summary.confusion)), section(`Misclassified ${DATA.unit}s`, mistakes(summary.misclassified ?? []))),
  background.length > 0 && figures("Signals", DATA.signals, signalFigure),
]);
