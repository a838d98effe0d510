// The transition table. Only a page of rows is ever built, so its size does not matter.
"use strict";

const PAGE_ROWS = 200;

function termTest(term) {
  const [, end, number] = term.match(/^(?:(from|to):)?s(\d+)$/) ?? [];
  const state = Number(number);
  if (end) return (transition) => transition[end] === state;
  const known = new Map();
  const mentions = (text = "") => known.get(text) ?? known.set(text, visible(text).toLowerCase().includes(term)).get(text);
  return ({ from, to, input, output }) => from === state || to === state || mentions(input) || mentions(output) || mentions(labelOf(from)) || mentions(labelOf(to));
}

/** `seen` is how often a log took it, if the model was mined. */
function tableRow({ from, to, input, output }, seen) {
  const answer = (state) => (hasLabels ? [" ", html("span", { class: "output" }, visible(labelOf(state)))] : model.accepts(state) ? [" accepts"] : []);
  const end = (state) => html("td", {}, button({ class: "link" }, () => selectState(state, go), `s${state}`), ...answer(state));
  const outputCell = output === undefined ? [] : [html("td", { class: "output" }, visible(output))];
  const seenCell = seen === undefined ? [] : [html("td", { class: "seen" }, formatNumber(seen))];
  return html("tr", {}, end(from), html("td", {}, visible(input)), ...outputCell, end(to), ...seenCell);
}

/** Lists the first `most` transitions that match every term of the search. */
function fillTable(most = PAGE_ROWS) {
  const tests = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean).map(termTest);
  const rows = document.createDocumentFragment();
  let [matches, total] = [0, 0];
  for (let state = 0; state < model.stateCount; state++) {
    for (const [at, transition] of model.leaving(state).entries()) {
      total++;
      if (tests.every((test) => test(transition)) && matches++ < most) rows.append(tableRow(transition, DATA.seen?.[state]?.[at]));
    }
  }
  document.querySelector("#transitions tbody").replaceChildren(rows);
  byId("matches").textContent = `${formatNumber(matches)} of ${formatNumber(total)}`;
  byId("more").hidden = matches <= most;
  byId("more").onclick = () => fillTable(2 * most);
}

function setUpTable() {
  const headings = DATA.seen ? [...model.headings, "Seen"] : model.headings;
  document.querySelector("#transitions thead").append(html("tr", {}, ...headings.map((heading) => html("th", {}, heading))));
  byId("search").oninput = () => fillTable();
  fillTable();
}
