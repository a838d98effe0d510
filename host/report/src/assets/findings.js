// What the run found: its properties and its shortcuts, each with the word that shows it.
"use strict";

const wordOf = (json) => json && model.parse(json);
const properties = (DATA.properties ?? []).map((property) => ({ ...property, word: wordOf(property.word) }));
const violations = properties.filter((property) => !property.holds);
const violationBy = (word) => violations.find((violation) => sameWord(violation.word, word));

/** A violation's outputs are the system's own, which a stopped run's model may not give. */
function violationCaption({ word, outputs }, path) {
  const agrees = !outputs || path.every((step, at) => step.output === outputs[at]);
  const caution = agrees ? "" : " The outputs are the system’s; this model answers differently, so its states may be wrong.";
  const names = violations.filter((violation) => sameWord(violation.word, word)).map(({ name }) => symbol(name, "quoted"));
  return ["The last step violates ", ...joined(names, " and "), `.${caution}`];
}

/** `markOf` gives the class of the step with this letter and position. */
function witness(word, markOf, outputs = follow(word).map((step) => step.output)) {
  const steps = word.map((letter, at) => stepArrow(letter, outputs[at], markOf(letter, at)));
  return html("div", { class: "chain" }, ...steps, button({ class: "follow" }, () => go(word), "Trace"));
}

const finding = (kind, heading, ...more) => html("div", { class: `note finding ${kind}` }, html("p", {}, ...heading), ...more);

function propertyFinding({ name, formula, holds, vacuous, word, outputs }) {
  const heading = (verdict, remark = "") => [html("b", {}, `${verdict}: `), symbol(name), `${remark} `, html("code", { class: "faint" }, formula ?? "")];
  if (!holds) return finding("bad", heading("Violated"), witness(word, (_, at) => at === word.length - 1 && "failing", outputs));
  if (DATA.status !== "exact" && DATA.status !== "tested") return finding("", heading("No violation found so far"));
  if (vacuous) return finding("warn", heading("Holds vacuously", ", whose premise never occurs"));
  return finding("good", heading(DATA.status === "exact" ? "Holds" : "Holds in the model"));
}

function shortcutFinding({ kind, ...words }) {
  const [inputs, word, flow] = [words.inputs, words.word, words.flow].map(wordOf);
  const [earlier, later] = inputs.map((input) => symbol(input, "quoted"));
  const claim = kind === "skipped" ? [earlier, " can be skipped."] : [later, " can come before ", earlier, "."];
  const involved = (letter) => inputs.includes(letter) && "involved";
  const normal = html("details", {}, html("summary", {}, "It ends as this normal flow does"), witness(flow, involved));
  return finding("warn", [html("b", {}, "Shortcut: "), ...claim], witness(word, involved), normal);
}

function setUpFindings() {
  const held = properties.filter((property) => property.holds);
  const none = DATA.shortcuts?.length === 0 ? [finding("", ["No shortcut was found."])] : [];
  const found = [...violations.map(propertyFinding), ...(DATA.shortcuts ?? []).map(shortcutFinding), ...held.map(propertyFinding), ...none];
  if (found.length) byId("findings").append(html("h2", {}, "Findings"), ...found, html("h2", {}, "The model"));
}
