// Ways through the model. A path is a list of transitions from the initial state.
"use strict";

const endOf = (path) => path.at(-1)?.to ?? DATA.initial;
const lettersOf = (path) => path.map((step) => step.letter);

/** The path of a word, up to the first letter that the model does not know. */
function follow(word) {
  const path = [];
  for (const letter of word) {
    const step = model.step(endOf(path), letter);
    if (!step) break;
    path.push(step);
  }
  return path;
}

/** The last transition of a shortest way into each state and to each output or label, nearest first. */
const nearest = { states: new Map([[DATA.initial, null]]), outputs: new Map() };
for (const state of nearest.states.keys()) {
  if (hasLabels && !nearest.outputs.has(labelOf(state))) nearest.outputs.set(labelOf(state), nearest.states.get(state));
  for (const step of model.leaving(state)) {
    if (!nearest.states.has(step.to)) nearest.states.set(step.to, step);
    if (!answersWords && !nearest.outputs.has(step.output)) nearest.outputs.set(step.output, step);
  }
}

/** A shortest path that ends with this transition, which is null for the empty path. */
function wayThrough(last) {
  const path = [];
  for (let step = last; step; step = nearest.states.get(step.from)) path.push(step);
  return path.reverse();
}
