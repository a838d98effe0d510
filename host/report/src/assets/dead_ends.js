// The states after which nothing of interest can happen. No name of an output is taken for an error.
"use strict";

/** For each state, the other states that have an arrow into it. */
function listSources() {
  const sources = Array.from({ length: model.stateCount }, () => new Set());
  for (let from = 0; from < model.stateCount; from++) {
    for (const { to } of model.leaving(from)) if (to !== from) sources[to].add(from);
  }
  return sources;
}

/** An acceptor's dead ends are the states from which no word is accepted; a labeller's, those with only its background ahead. */
function hopelessStates(sources) {
  const states = [...sources.keys()];
  const hopeful = new Set(states.filter(model.accepts));
  for (const state of hopeful) for (const from of sources[state]) hopeful.add(from);
  return states.filter((state) => !hopeful.has(state));
}

/** The states that `start` leads to, or none if they give more than `most` outputs between them. */
function quietRegion(start, most) {
  const [region, outputs] = [new Set([start]), new Set()];
  for (const state of region) {
    for (const { to, output } of model.leaving(state)) {
      region.add(to);
      if (outputs.add(output).size > most) return [];
    }
  }
  return [...region];
}

/**
 * A Mealy machine's are its sinks. But a closed connection is often a few states with a few errors, so a
 * quiet region counts too if many states fall into it. What lies behind a login has few ways in.
 */
function closedStates(sources) {
  const mostOutputs = Math.min(5, nearest.outputs.size / 4);
  const manyStates = Math.max(4, model.stateCount / 5);
  return sources.flatMap((from, state) => {
    if (model.leaving(state).every(({ to }) => to === state)) return state === DATA.initial ? [] : [state];
    return from.size >= manyStates ? quietRegion(state, mostOutputs) : [];
  });
}

// What is unknown may lead anywhere.
const deadEnds = new Set(DATA.partial ? [] : (answersWords ? hopelessStates : closedStates)(listSources()));
const isDeadEnd = (state) => deadEnds.has(state);
