// Explains the label of one trace: its lines, and the questions that decided.

const background = DATA.traces.filter((trace) => trace.background);
const explanation = html("div", { id: "explanation" });
const chooser = html("input", { id: "chooser", list: "names", placeholder: "Its name", "aria-label": `The ${DATA.unit} to explain` });
// A test trace may have the name of a training one.
const hasTests = DATA.traces.some((trace) => trace.part === "test");
const fullName = (trace) => (hasTests && trace.part === "test" ? `${trace.name} (test)` : trace.name);

function asked(question, ...lead) {
  return html("figcaption", {}, lead, html("code", {}, question.text));
}

// The questions on a trace's way through the tree, each with its answer.
function steps(trace) {
  let node = DATA.tree;
  return [...trace.route].map((letter) => {
    const step = { question: node, answer: letter === "y" ? "yes" : "no" };
    node = node[step.answer];
    return step;
  });
}

function reasons(trace, view) {
  const others = background.filter((other) => other !== trace);
  const drawing = ({ region }, among) => region && lineOf(trace, region.line) && chart(view, region.line, [...among, trace], { regions: [region], picked: trace });
  if (!DATA.tree) {
    return trace.reason && html("figure", { class: "deciding" }, asked(trace.reason, html("b", {}, "Most of those trees ended on a question like this: "), `${trace.reason.sentence}.`), drawing(trace.reason, others));
  }
  return steps(trace).map(({ question, answer }, depth, all) => {
    const isLast = depth === all.length - 1;
    const caption = asked(question, isLast && html("b", {}, "The question that decided: "), `${question.sentence}? `, html("b", {}, answer));
    const among = others.filter((other) => other.route.startsWith(trace.route.slice(0, depth)));
    return html("figure", { class: isLast ? "deciding" : "" }, caption, drawing(question, among));
  });
}

function explain(trace, scrolls) {
  chooser.value = fullName(trace);
  const votes = trace.votes?.flatMap((count, index) => (count ? [html("span", { class: "vote" }, chip(DATA.labels[index]), counted(count, "vote"))] : []));
  const signals = (view) => DATA.signals.map((name) => html("figure", {}, html("b", {}, name), chart(view, name, [trace])));
  const charts = (view) => html("div", { class: "grid" }, reasons(trace, view), trace.lines && signals(view));
  explanation.replaceChildren();
  fill(explanation, {}, [
    html("p", {}, "The model labels ", html("b", {}, trace.name), " ", chip(trace.predicted), trace.label !== null && ["The data labels it ", chip(trace.label)]),
    votes && html("p", { id: "votes" }, votes),
    trace.heldOut && html("p", { class: "note warn", id: "held-out" }, "In cross-validation, a model that had not seen it answered ", chip(trace.heldOut.label), "because ", html("code", {}, trace.heldOut.because), ". What follows is the final model, which has learned from it."),
    !trace.lines && faint(`This page has no room for the lines of every ${DATA.unit}. `, marked("`surmise eval MODEL DATA --report` draws those of a smaller file.")),
    trace.lines ? zoomable(trace.samples - 1, charts) : charts(null),
  ]);
  if (scrolls) explanation.parentElement.scrollIntoView();
}

function explainSection() {
  if (!DATA.traces.length) return null;
  const options = DATA.traces.map((trace) => html("option", { value: fullName(trace) }, `labelled ${trace.predicted}${trace.wrong ? ", a mistake" : ""}`));
  const named = (name) => DATA.traces.find((trace) => fullName(trace) === name) ?? DATA.traces.find((trace) => trace.name === name);
  const choose = (isFinal) => {
    const trace = named(chooser.value.trim());
    if (trace && (isFinal || fullName(trace) === chooser.value)) explain(trace);
    else if (isFinal) explanation.replaceChildren(faint(`No ${DATA.unit} on this page has that name.`));
  };
  chooser.addEventListener("input", () => choose(false));
  chooser.addEventListener("change", () => choose(true));
  // The list offers only the names that hold what is typed.
  chooser.addEventListener("focus", () => (chooser.value = ""));
  explain(DATA.traces.find((trace) => trace.wrong) ?? DATA.traces[0]);
  const limit = DATA.traces.length < DATA.cases && html("span", { class: "faint" }, ` ${DATA.traces.length} of ${DATA.cases} are listed.`);
  return section(`Why a ${DATA.unit} got its label`, html("p", {}, html("label", {}, `Choose a ${DATA.unit}: `, chooser), limit), html("datalist", { id: "names" }, options), explanation);
}
