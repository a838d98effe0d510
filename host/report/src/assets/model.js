// The kinds of automaton behind one interface.
//
// A transition is { from, to, input, output, letter }: `input` is an input or a guard, and `letter`
// is something that takes it. `parse` and `spell` turn a typed word into letters and back.
// A partial model lacks the transitions that are unknown.
// A labeller is an acceptor of the words whose label is not the background, with a label in each state.
"use strict";

/** Cuts text into names, which may themselves hold separators: the longest that fits is taken. */
function nameSplitter(names) {
  const longestFirst = names.filter(Boolean).sort((a, b) => b.length - a.length);
  return (text, separators = "\\s,") => {
    const [gap, end] = [new RegExp(`^[${separators}]+`), new RegExp(`^[${separators}]?$`)];
    // A mistyped name keeps the commas in its brackets, so that it is refused whole.
    const unknown = new RegExp(`^(\\([^\\s()]*\\)|[^${separators}])+`);
    const word = [];
    for (let rest = text; (rest = rest.replace(gap, "")); rest = rest.slice(word.at(-1).length)) {
      const fits = (name) => rest.startsWith(name) && end.test(rest.charAt(name.length));
      word.push(longestFirst.find(fits) ?? rest.match(unknown)[0]);
    }
    return word;
  };
}

function unknownInput(name, inputs) {
  const like = inputs.filter((input) => input.toLowerCase().startsWith(name.toLowerCase()));
  const choices = like.length ? like : inputs;
  const listed = choices.slice(0, 12).map(visible).join(", ") + (choices.length > 12 ? ", …" : "");
  return `${JSON.stringify(name)} is not an input. Try ${listed}`;
}

const unknownExample = (letter) => `This page knows one example of each guard, and ${visible(letter)} is not one here. Use \`surmise eval\`.`;
const unknownStep = (letter) => `Unknown: nothing says what happens on ${visible(letter)} here.`;
const sameWord = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** A word of inputs as people type it, if that reads back, and otherwise `json`. */
function spellInputs(word, parse, json) {
  const typed = word.join(word.some((input) => input.includes(" ")) ? ", " : " ");
  return typed === visible(typed) && sameWord(parse(typed), word) ? typed : json;
}

function mealyModel({ inputs, outputs, targets, answers }) {
  const columns = new Map(inputs.map((input, column) => [input, column]));
  const split = nameSplitter(inputs);
  const transition = (from, column) => {
    const [at, input] = [from * inputs.length + column, inputs[column]];
    const output = outputs[answers[at]];
    return output === undefined ? undefined : { from, to: targets[at], input, output, letter: input };
  };

  function parse(text, separators) {
    const list = parseJson(text);
    return Array.isArray(list) ? list.map(String) : split(text, separators);
  }

  return {
    stateCount: targets.length / inputs.length,
    headings: ["From", "Input", "Output", "To"],
    noun: "input",
    traceable: true,
    leaving: (from) => inputs.map((_, column) => transition(from, column)).filter(Boolean),
    step: (from, letter) => (columns.has(letter) ? transition(from, columns.get(letter)) : undefined),
    accepts: () => false,
    parse,
    spell: (word) => spellInputs(word, parse, JSON.stringify(word)),
    refusal: (letter) => (columns.has(letter) ? unknownStep(letter) : unknownInput(letter, inputs)),
    unknown: (from) => inputs.filter((_, column) => !transition(from, column)),
  };
}

/** An edge has a `guard` if the page can evaluate it. Of any other, it knows the one example that was saved. */
function symbolicMealyModel({ signatures, states }) {
  const calls = new Calls(signatures);
  // Without an example, a guard has to stand for its own letter.
  const standIns = new Set();
  for (const edge of states.flat()) {
    const member = !edge.example && edge.guard && memberOf(edge.guard);
    const values = member ? itemsOf(member) : edge.example;
    edge.letter = values ? calls.letter(edge.input, values) : calls.keep(edge.text, { input: edge.input });
    if (!values) standIns.add(edge.letter);
  }
  const examples = new Set(states.flat().map((edge) => edge.letter));
  const transition = (from, { to, text, output }, letter) => ({ from, to, input: text, output, letter });
  const parse = (text, separators) => calls.parse(text, standIns, separators);

  function edgeOf(from, letter) {
    const { input, values } = calls.get(letter);
    const edges = states[from].filter((edge) => edge.input === input);
    if (values && edges[0]?.guard) return edgeHolding(edges, listOf(values));
    return edges.find((edge) => edge.letter === letter || (edge.whole && examples.has(letter)));
  }

  return {
    stateCount: states.length,
    headings: ["From", "Input", "Output", "To"],
    noun: "transition",
    traceable: states.flat().every((edge) => edge.guard),
    leaving: (from) => states[from].map((edge) => transition(from, edge, edge.letter)),
    step(from, letter) {
      const edge = edgeOf(from, letter);
      return edge && transition(from, edge, letter);
    },
    accepts: () => false,
    parse,
    spell: (word) => spellInputs(word, parse, listOf(word.map((letter) => calls.toJson(letter)))),
    refusal: (letter) => calls.get(letter).fault ?? unknownExample(letter),
  };
}

/** A letter is a character if words are text, and otherwise a value. Guards are as in `symbolicMealyModel`. */
function sfaModel({ states, characters: wordsAreText }) {
  const edges = states.flatMap((state) => state.edges);
  const traceable = edges.every((edge) => edge.guard);
  const characters = wordsAreText && (traceable || edges.every((edge) => edge.example));

  function example({ guard, example: saved, text }) {
    const isPlain = guard?.form === "ranges" || (guard && characters);
    const favourite = isPlain ? favourites({ characters }).find((value) => holds(guard, value)) : undefined;
    const value = favourite ?? saved ?? (guard && memberOf(guard));
    if (!value) return text;
    return characters ? JSON.parse(value) : value;
  }

  const transition = (from, edge, letter) => ({ from, to: edge.to, input: edge.text, letter });
  const transitions = [];
  const splitExamples = nameSplitter(traceable ? [] : [...new Set(edges.map(example))]);
  const valueOf = (letter) => (characters ? JSON.stringify(letter) : typedValue(letter));

  function parse(text) {
    if (characters) return [...(typeof parseJson(text) === "string" ? parseJson(text) : text)];
    if (!traceable) return splitExamples(text.trim().replace(/^\[(.*)\]$/s, "$1"));
    const parts = topLevelParts(text, /[\s,]/);
    const isList = parts.length === 1 && parts[0].startsWith("[");
    return (isList ? topLevelParts(parts[0].slice(1), /[\s,\]]/) : parts).map(typedValue);
  }

  return {
    stateCount: states.length,
    headings: ["From", "Guard", "To"],
    traceable,
    leaving: (from) => (transitions[from] ??= states[from].edges.map((edge) => transition(from, edge, example(edge)))),
    step(from, letter) {
      const { edges } = states[from];
      const edge = traceable ? edgeHolding(edges, valueOf(letter)) : edges.find((edge) => example(edge) === letter);
      return edge && transition(from, edge, letter);
    },
    accepts: (state) => states[state].accepting,
    parse,
    spell(word) {
      if (!characters) return `[${word.join(", ")}]`;
      const typed = word.join("");
      return /^"|^ | $|^$/.test(typed) || typed !== visible(typed) ? JSON.stringify(typed) : typed;
    },
    refusal: (letter) => (!traceable ? unknownExample(letter) : DATA.partial ? unknownStep(letter) : `${valueOf(letter)} is outside the alphabet.`),
  };
}

/** An acceptor or a labeller answers a whole word, where a Mealy machine answers each letter. */
const answersWords = DATA.kind === "sfa";
const hasLabels = Boolean(DATA.labels);
const labelOf = (state) => DATA.labels?.[state];
const model = { mealy: mealyModel, "symbolic-mealy": symbolicMealyModel, sfa: sfaModel }[DATA.kind](DATA);
