// Ties the page together. All that it shows follows from a word and a view, and both are in the address.
"use strict";

let diagramView = null;
/** Laying out takes a while, so it waits until the diagram is wanted. */
const diagram = () => (diagramView ??= new DiagramView());

const canShowWhole = DATA.diagram && model.stateCount <= MOST_STATES_TRIED && diagram().isReadable();
const firstView = canShowWhole ? "diagram" : "walk";
let view = firstView;

const TRACING_LIMIT = model.traceable ? "" : " Some guards need their plugin, so this page follows just one example of each.";

/** `lead` says how the word was chosen. */
function show(lead = []) {
  const text = byId("word").value;
  const word = model.parse(text);
  const path = follow(word);
  byId("explorer").dataset.view = view;
  for (const name of ["walk", "diagram"]) byId(`view-${name}`).setAttribute("aria-pressed", view === name);
  byId("undo").disabled = byId("clear").disabled = !text;
  if (text || lead.length) showTrace(word, path, lead);
  else showHint(`${view === "walk" ? "Walk from the start below" : "Click a state to see how to reach it"}, pick a shortest way, or type a word.${TRACING_LIMIT}`);
  if (view === "walk") showWalk(soundPart(word, path));
  else diagram().light(text || lead.length ? path : null);
}

/** Makes an entry in the history, so that the browser's Back button undoes a click. */
function remember() {
  const address = addressOf(byId("word").value, view);
  if (hasAddress && address !== location.hash) history.pushState(null, "", address);
}

/** With a `lead`, even the empty word is an answer, and is spelt out. */
function setWord(word, lead) {
  byId("word").value = word.length || lead ? model.spell(word) : "";
  show(lead);
  remember();
}

/** Traces a word that was chosen anywhere on the page, and brings the answer on screen. */
function go(word, lead) {
  const chooser = document.activeElement;
  setWord(word, lead);
  const { top } = byId("controls").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) byId("controls").scrollIntoView();
  // The chooser may be gone or far away, and the keyboard must not lose its place.
  if (chooser.disabled || !byId("explorer").contains(chooser)) byId(view === "walk" ? "walk-heading" : "trace").focus({ preventScroll: true });
}

/** `trace` is `setWord` for the diagram, which has the trace pinned above it and must stay under the pointer. */
function selectState(state, trace = setWord) {
  byId("search").value = `from:s${state}`;
  fillTable();
  if (nearest.states.has(state)) return trace(lettersOf(wayThrough(nearest.states.get(state))), [`Shortest way to s${state}:`]);
  trace([]);
  showHint(`No word reaches s${state}.`);
}

function followAddress() {
  const address = readAddress();
  view = DATA.diagram && ["walk", "diagram"].includes(address.view) ? address.view : firstView;
  byId("word").value = address.text;
  show();
}

function setUpControls() {
  const sample = lettersOf(wayThrough([...nearest.states.values()].slice(0, 12).at(-1)));
  if (sample.length) byId("word").placeholder = `such as ${model.spell(sample)}`;
  byId("word").oninput = () => {
    show();
    if (hasAddress) history.replaceState(null, "", addressOf(byId("word").value, view));
  };
  byId("undo").onclick = () => go(model.parse(byId("word").value).slice(0, -1));
  byId("clear").onclick = () => go([]);
  for (const name of ["walk", "diagram"]) {
    byId(`view-${name}`).onclick = () => {
      view = name;
      show();
      remember();
    };
  }
  if (!DATA.diagram) Object.assign(byId("view-diagram"), { disabled: true, textContent: "Too big to draw whole" });
}

setUpFindings();
setUpControls();
setUpGoals();
setUpWalk();
setUpTable();
if (DATA.curve?.length) byId("curve").append(drawCurve(DATA.curve, DATA.queries ?? 0));
followAddress();
addEventListener("hashchange", () => {
  followAddress();
  byId("trace").scrollIntoView({ block: "nearest" });
});
if (byId("word").value) byId("trace").scrollIntoView({ block: "nearest" });
