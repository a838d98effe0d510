// A word as its own path: a chain of states, with each input above its arrow and the output below.
"use strict";

function statePill(state, onclick, className) {
  const kinds = classes("state", className, model.accepts(state) && (hasLabels ? "labelled" : "accepting"), isDeadEnd(state) && "dead");
  const label = hasLabels ? [" ", symbol(labelOf(state), "tag")] : [];
  const title = hasLabels ? visible(labelOf(state)) : model.accepts(state) ? "accepts" : isDeadEnd(state) ? "dead end" : "";
  return button({ class: kinds, title }, onclick, `s${state}`, ...label);
}

/** `guard` is what the letter had to meet, if that is known. */
function stepArrow(letter, output, className, guard = letter) {
  const answer = output === undefined ? [] : [html("span", { class: "unseen" }, " / "), symbol(output, "output")];
  return html("span", { class: classes("step", className), title: guard === letter ? "" : visible(guard) }, symbol(letter, "input"), ...answer);
}

/** The position of the letter that the model does not know, or after which it accepts nothing; or -1. */
function failingPosition(word, path) {
  if (path.length < word.length) return path.length;
  return answersWords ? path.findIndex(({ from, to }) => isDeadEnd(to) && !isDeadEnd(from)) : -1;
}

/** The path before any failing letter. Its end is the place to ask what else could have come next. */
function soundPart(word, path) {
  const failing = failingPosition(word, path);
  return failing < 0 ? path : path.slice(0, failing);
}

function verdictOf(word, path, failing) {
  const says = (className, verdict, ...reason) => [html("b", { class: className }, verdict), ...reason];
  if (path.length < word.length) return says("refused", model.refusal(word[failing]));
  if (!answersWords) return [];
  if (hasLabels) {
    const reason = failing < 0 ? [] : [` from letter ${failing + 1} on: no word with another label goes on with `, symbol(word[failing], "quoted")];
    return ["labelled ", ...says("output", symbol(labelOf(endOf(path))), ...reason)];
  }
  if (model.accepts(endOf(path))) return says("output", "accepted");
  if (failing >= 0) return says("refused", "rejected", ` at letter ${failing + 1}: no accepted word goes on with `, symbol(word[failing], "quoted"));
  return says("refused", "rejected", isDeadEnd(endOf(path)) ? ", as every word is" : ": it ends too soon");
}

function showTrace(word, path, lead) {
  const violation = violationBy(word);
  const failing = failingPosition(word, path);
  const marked = violation && (failing < 0 || path.length < word.length) ? word.length - 1 : failing;
  const here = soundPart(word, path).length;
  const pill = (length) => statePill(length ? path[length - 1].to : DATA.initial, () => go(word.slice(0, length)), length === here && "here");
  const chain = html("div", { class: "chain" }, pill(0));
  word.forEach((letter, at) => {
    const arrow = stepArrow(letter, violation?.outputs?.[at] ?? path[at]?.output, at === marked ? "failing" : marked >= 0 && at > marked && "moot", path[at]?.input);
    chain.append(html("span", { class: "hop" }, arrow, at < path.length ? pill(at + 1) : ""));
  });
  const caption = violation ? violationCaption(violation, path) : lead;
  const verdict = verdictOf(word, path, failing);
  const heading = joined([caption, verdict].filter((part) => part.length), [" "]).flat();
  byId("trace").replaceChildren(html("p", {}, ...(heading.length ? heading : ["The path from the start:"])), chain);
  const shown = chain.querySelector(".failing") ?? chain.lastChild;
  chain.scrollTop = shown.offsetTop + shown.offsetHeight - chain.clientHeight + 8;
}

function showHint(text) {
  byId("trace").replaceChildren(html("p", { class: "faint" }, text), html("div", { class: "chain" }, statePill(DATA.initial, () => go([]), "here")));
}
