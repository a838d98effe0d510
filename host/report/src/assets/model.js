// The two kinds of automaton behind one interface.
//
// A transition is { from, to, input, output, letter }: `input` is an input or a guard, and `letter`
// is something that takes it. `parse` and `spell` turn a typed word into letters and back.
"use strict";

function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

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

function mealyModel({ inputs, outputs, targets, answers }) {
  const columns = new Map(inputs.map((input, column) => [input, column]));
  const split = nameSplitter(inputs);
  const transition = (from, column) => {
    const [at, input] = [from * inputs.length + column, inputs[column]];
    return { from, to: targets[at], input, output: outputs[answers[at]], letter: input };
  };

  function parse(text, separators) {
    const list = parseJson(text);
    return Array.isArray(list) ? list.map(String) : split(text, separators);
  }

  return {
    stateCount: targets.length / inputs.length,
    headings: ["From", "Input", "Output", "To"],
    leaving: (from) => inputs.map((_, column) => transition(from, column)),
    step: (from, letter) => (columns.has(letter) ? transition(from, columns.get(letter)) : undefined),
    accepts: () => false,
    parse,
    spell(word) {
      const [typed, json] = [word.join(word.some((input) => input.includes(" ")) ? ", " : " "), JSON.stringify(word)];
      return typed === visible(typed) && JSON.stringify(parse(typed)) === json ? typed : json;
    },
    refusal(letter) {
      const like = inputs.filter((input) => input.toLowerCase().startsWith(letter.toLowerCase()));
      const choices = like.length ? like : inputs;
      const listed = choices.slice(0, 12).map(visible).join(", ") + (choices.length > 12 ? ", …" : "");
      return `${JSON.stringify(letter)} is not an input. Try ${listed}`;
    },
  };
}

/** The page can evaluate only ranges. Of any other guard, it knows the one example that was saved. */
function sfaModel({ states, characters: wordsAreText }) {
  const edges = states.flatMap((state) => state.edges);
  const traceable = edges.every((edge) => edge.ranges);
  // Without an example, a guard has to stand for its own letter, and that is no character.
  const characters = wordsAreText && (traceable || edges.every((edge) => edge.example));
  const number = (letter) => (characters ? BigInt(letter.codePointAt(0)) : /^[+-]?\d+$/.test(letter) ? BigInt(letter) : NaN);
  const holds = (edge, letter) => edge.ranges.some(([low, high]) => BigInt(low) <= number(letter) && number(letter) <= BigInt(high));
  const printable = Array.from({ length: 94 }, (_, offset) => String.fromCharCode(33 + offset));
  const favourites = characters ? [..."abcdefghijklmnopqrstuvwxyz0123456789", ...printable, " "] : ["0", "1", "-1"];

  function example(edge) {
    const saved = characters && edge.example ? JSON.parse(edge.example) : edge.example;
    if (!edge.ranges?.length) return saved ?? edge.text;
    const [[least]] = edge.ranges;
    return favourites.find((letter) => holds(edge, letter)) ?? saved ?? (characters ? String.fromCodePoint(Number(least)) : least);
  }

  const transition = (from, edge, letter) => ({ from, to: edge.to, input: edge.text, letter });
  const transitions = [];
  const splitExamples = nameSplitter(traceable ? [] : [...new Set(edges.map(example))]);
  const parse = (text) => {
    if (!characters && !traceable) return splitExamples(text.trim().replace(/^\[(.*)\]$/s, "$1"));
    if (!characters) return text.split(/[\s,[\]]+/).filter(Boolean);
    const quoted = parseJson(text);
    return [...(typeof quoted === "string" ? quoted : text)];
  };

  return {
    stateCount: states.length,
    headings: ["From", "Guard", "To"],
    leaving: (from) => (transitions[from] ??= states[from].edges.map((edge) => transition(from, edge, example(edge)))),
    step(from, letter) {
      const edge = states[from].edges.find((edge) => (traceable ? holds(edge, letter) : example(edge) === letter));
      return edge && transition(from, edge, letter);
    },
    accepts: (state) => states[state].accepting,
    parse,
    spell(word) {
      if (!characters) return `[${word.join(", ")}]`;
      const typed = word.join("");
      return /^"|^ | $|^$/.test(typed) || typed !== visible(typed) ? JSON.stringify(typed) : typed;
    },
    refusal(letter) {
      if (traceable) return `${JSON.stringify(letter)} is outside the alphabet.`;
      return `This page knows one example of each guard, and ${visible(letter)} is not one here. Use \`surmise eval\`.`;
    },
  };
}

const isAcceptor = DATA.kind === "sfa";
const model = (isAcceptor ? sfaModel : mealyModel)(DATA);
