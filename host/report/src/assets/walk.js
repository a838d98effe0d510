// The neighbourhood of the state at the end of the traced word, as a tree. It is text in the page's own
// flow, so it is never scaled: a bigger model or a narrower window just shows fewer steps ahead.
"use strict";

/** No further state is opened if the tree would have more lines than this. */
const MOST_TREE_LINES = 18;
/** Of more inputs than this with one target and one output, the rest are behind a button. */
const MOST_NAMED = 3;
const MOST_FOLD_OUTPUTS = 4;

function grouped(steps, key) {
  const groups = new Map();
  for (const step of steps) (groups.get(step[key]) ?? groups.set(step[key], []).get(step[key])).push(step);
  // What many inputs share is usually an error, so it comes last.
  return [...groups.values()].sort((a, b) => a.length - b.length);
}

/** A state's transitions: those to draw, and the two kinds to fold. An acceptor's loops say too much to fold. */
function sortedExits(state) {
  const exits = { onward: [], staying: [], dying: [] };
  for (const step of model.leaving(state)) {
    if (step.to === state && !answersWords) exits.staying.push(step);
    else if (isDeadEnd(step.to) && !isDeadEnd(state)) exits.dying.push(step);
    else exits.onward.push(step);
  }
  return exits;
}

/**
 * Opens states breadth first, each once. A branch has the `steps` into its `state`, and the words
 * `before` and `after` them.
 */
function growTree(path, levels) {
  const root = { state: endOf(path), after: lettersOf(path), level: 0 };
  const seen = new Set([DATA.initial, ...path.map((step) => step.to)]);
  const open = [root];
  let lines = 0;
  for (const branch of open) {
    const arrows = grouped(sortedExits(branch.state).onward, "to");
    // The first arrow stands on a line that its state already has.
    const added = arrows.reduce((sum, steps) => sum + grouped(steps, "output").length, -1);
    branch.goesOn = arrows.length > 0;
    if (branch !== root && (branch.level === levels || lines + added > MOST_TREE_LINES)) continue;
    lines += Math.max(added, 0);
    branch.children = arrows.map((steps) => {
      const [{ to, letter }] = grouped(steps, "output")[0];
      const child = { state: to, steps, before: branch.after, after: [...branch.after, letter], level: branch.level + 1, repeated: seen.has(to) };
      if (!child.repeated) open.push(child);
      seen.add(to);
      return child;
    });
  }
  return root;
}

/** `a, b / output`, where each input is a button that takes it after `word`. */
function choiceLine(steps, word, most = MOST_NAMED) {
  const named = steps.length > most ? steps.slice(0, most - 1) : steps;
  const choices = named.map((step) => button({ class: "choice" }, () => go([...word, step.letter]), symbol(step.input)));
  const unfold = () => {
    const whole = choiceLine(steps, word, Infinity);
    line.replaceWith(whole);
    whole.querySelectorAll(".choice")[named.length].focus();
  };
  if (named !== steps) choices.push(button({ class: "link rest" }, unfold, `${formatNumber(steps.length - named.length)} more`));
  const answer = answersWords ? [] : [" ", html("span", { class: "output answer" }, "/\u00a0", symbol(steps[0].output))];
  const line = html("div", {}, ...joined(choices, ", "), ...answer);
  return line;
}

function drawBranch(branch) {
  const { state, after, level, children, repeated, goesOn } = branch;
  const pill = statePill(state, () => go(after), level === 0 ? "here" : repeated && "repeated");
  if (!children?.length) return [pill, goesOn ? html("span", { class: "faint goes-on" }, "…") : ""];
  const exit = (child) => {
    const label = html("div", { class: "choices" }, ...grouped(child.steps, "output").map((steps) => choiceLine(steps, child.before)));
    return html("li", {}, html("div", { class: "exit" }, label), ...drawBranch(child));
  };
  return [pill, html("ul", {}, ...children.map(exit))];
}

function drawFold(steps, word, [one, many], open) {
  if (!steps.length) return "";
  const groups = grouped(steps, "output");
  const subject = answersWords ? "Any other letter" : counted(steps.length, model.noun);
  const summary = html("summary", {}, `${subject} ${answersWords || steps.length === 1 ? one : many}`);
  if (hasLabels) summary.append(", where every word is ", symbol(DATA.background, "output"));
  if (!answersWords) {
    const outputs = groups.slice(0, MOST_FOLD_OUTPUTS).map(([step]) => symbol(step.output, "output"));
    summary.append(", answering ", ...joined(outputs, ", "), groups.length > outputs.length ? ", …" : "");
  }
  return html("details", open ? { open: "" } : {}, summary, ...groups.map((group) => choiceLine(group, word, Infinity)));
}

function drawUnknown(state) {
  if (answersWords) return html("p", { class: "faint" }, "Any other letter is unknown here.");
  const inputs = model.unknown(state);
  if (!inputs.length) return "";
  const summary = html("summary", {}, `${counted(inputs.length, "input")} ${inputs.length === 1 ? "is" : "are"} unknown here`);
  return html("details", {}, summary, html("div", {}, ...joined(inputs.map((input) => symbol(input)), ", ")));
}

/** The room for its label in a state's pill. A longer label is cut short; the tooltip has the rest. */
const labelWidth = hasLabels ? Math.min(DATA.labels.reduce((most, label) => Math.max(most, textWidth(visible(label))), 0), 120) : 0;

/** How many steps ahead fit side by side, given the length of a middling label. */
function walkLevels() {
  const lengths = [...nearest.states.values()].filter(Boolean).map(({ input, output = "" }) => input.length + output.length);
  const middling = lengths.sort((a, b) => a - b)[lengths.length >> 1] ?? 0;
  const levelWidth = Math.min(Math.max(130 + 6 * middling, answersWords ? 180 : 280), 440) + labelWidth;
  return Math.max(1, Math.floor((byId("walk").clientWidth - 80) / levelWidth));
}

let walked = { path: [], levels: 0 };

function showWalk(path) {
  const [state, word, levels] = [endOf(path), lettersOf(path), walkLevels()];
  const { onward, staying, dying } = sortedExits(state);
  walked = { path, levels };
  const where = isDeadEnd(state) ? ", a dead end" : state === DATA.initial ? ", the start" : "";
  byId("walk-heading").textContent = `What can happen in s${state}${where}`;
  byId("tree").style.setProperty("--levels", levels);
  byId("tree").replaceChildren(...drawBranch(growTree(path, levels)));
  byId("folds").replaceChildren(
    drawFold(staying, word, [`stays in s${state}`, `stay in s${state}`], !onward.length),
    drawFold(dying, word, ["leads to a dead end", "lead to a dead end"], !onward.length),
    DATA.partial ? drawUnknown(state) : "",
  );
}

function setUpWalk() {
  byId("explorer").style.setProperty("--label", `${Math.ceil(labelWidth)}px`);
  const marks = hasLabels ? "A state shows the label of the words that end there." : "A double border accepts; after a dead end, nothing is accepted.";
  byId("walk-legend").textContent = answersWords
    ? `Click a guard or a state to go there. ${marks} Pale states were met already.`
    : "An arrow reads “input / output”. Click an input or a state to go there. Pale states were met already. Further on, loops and dead ends are left out.";
  addEventListener("resize", () => {
    if (byId("walk").clientWidth && walkLevels() !== walked.levels) showWalk(walked.path);
  });
}
