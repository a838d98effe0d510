// Places worth going to, nearest first: each output of a Mealy machine, each label, or each accepting state.
"use strict";

/** Past the first number there is a filter, and past the second it is needed. */
const MOST_GOALS_UNFILTERED = 24;
const MOST_GOALS_LISTED = 300;

const goalsAreStates = answersWords && !hasLabels;

/** A goal has a `name`, and the `last` transition of a shortest way to it. */
function listGoals() {
  if (!goalsAreStates) return [...nearest.outputs].map(([name, last]) => ({ name, last }));
  const accepting = [...nearest.states].filter(([state]) => model.accepts(state));
  return accepting.slice(0, MOST_GOALS_LISTED).map(([, last]) => ({ name: model.spell(lettersOf(wayThrough(last))), last }));
}

function goalItem({ name, last }) {
  const path = wayThrough(last);
  const lead = ["Shortest way to ", goalsAreStates ? `s${endOf(path)}` : symbol(name, "output"), ":"];
  const length = html("span", { class: "length" }, counted(path.length, answersWords ? "letter" : "step"));
  return html("li", {}, button({ class: "goal" }, () => go(lettersOf(path), lead), symbol(name, "output"), length));
}

function setUpGoals() {
  const [goals, filter] = [listGoals(), byId("goal-filter")];
  byId("goals-heading").textContent = goalsAreStates ? "Shortest accepted words" : `Shortest way to ${hasLabels ? "a label" : "an output"}`;
  filter.hidden = goals.length <= MOST_GOALS_UNFILTERED;
  filter.oninput = () => {
    const matches = goals.filter(({ name }) => visible(name).toLowerCase().includes(filter.value.toLowerCase()));
    const unlisted = matches.length - MOST_GOALS_LISTED;
    const remark = unlisted > 0 ? `${formatNumber(unlisted)} more; filter to see them` : matches.length ? "" : "None";
    byId("goal-list").replaceChildren(...matches.slice(0, MOST_GOALS_LISTED).map(goalItem), remark && html("li", { class: "faint" }, remark));
  };
  filter.oninput();
}
