// Letters of algebras, and sets of them. A value is its JSON text with no spaces, since a number has 53 bits.
"use strict";

function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|[^]/g;
const NESTING = new Map([["[", 1], ["{", 1], ["]", -1], ["}", -1]]);

/** Cuts text at the separators that stand outside all strings and brackets. */
function topLevelParts(text, separator) {
  const parts = [""];
  let depth = 0;
  for (const [token] of text.matchAll(JSON_TOKEN)) {
    if (depth === 0 && token.length === 1 && separator.test(token)) parts.push("");
    else parts[parts.length - 1] += token;
    depth = Math.max(depth + (NESTING.get(token) ?? 0), 0);
  }
  return parts.filter(Boolean);
}

/** The value that was typed. What is no JSON is a string. */
function typedValue(text) {
  if (parseJson(text) === undefined) return JSON.stringify(text.trim());
  return text.replace(JSON_TOKEN, (token) => (token.length > 1 ? JSON.stringify(JSON.parse(token)) : token.trim()));
}

const itemsOf = (list) => topLevelParts(list.slice(1, -1), /,/);
const listOf = (items) => `[${items.join(",")}]`;
const entriesOf = (object) => itemsOf(object).map((entry) => topLevelParts(entry, /:/)).map(([key, value]) => [JSON.parse(key), value]);

/** An integer's value or a character's code point, or undefined if the value is not of that kind. */
function ordinal(value, characters) {
  if (!characters) return /^(0|-?[1-9]\d*)$/.test(value) ? BigInt(value) : undefined;
  const text = parseJson(value);
  return typeof text === "string" && /^\P{Surrogate}$/u.test(text) ? BigInt(text.codePointAt(0)) : undefined;
}

const PRINTABLE = Array.from({ length: 94 }, (_, offset) => String.fromCharCode(33 + offset));
const FAVOURITE_CHARACTERS = [..."abcdefghijklmnopqrstuvwxyz0123456789", ...PRINTABLE, " "].map((letter) => JSON.stringify(letter));
const favourites = ({ characters }) => (characters ? FAVOURITE_CHARACTERS : ["0", "1", "-1"]);

/** For each form of set: whether it `holds` a value, and its `candidates`, among which are its members. */
const FORMS = {
  ranges: {
    holds({ characters, ranges }, value) {
      const number = ordinal(value, characters);
      return ranges.some(([low, high]) => BigInt(low) <= number && number <= BigInt(high));
    },
    *candidates(set) {
      yield* favourites(set);
      for (const [low, high] of set.ranges) {
        for (let number = BigInt(low); number <= BigInt(high) && (!set.characters || number <= 0x10ffff); number++) {
          if (!set.characters) yield String(number);
          else if (number >= 0) yield JSON.stringify(String.fromCodePoint(Number(number)));
          else break;
        }
      }
    },
  },
  only: { holds: ({ values }, value) => values.includes(value), candidates: ({ values }) => values },
  values: {
    holds: ({ all, listed, negated }, value) => (all ? holds(all, value) : value.startsWith('"')) && listed.includes(value) !== negated,
    candidates({ all, listed, negated }) {
      if (!negated) return listed;
      return all ? FORMS[all.form].candidates(all) : ['"a"', ...listed.map((_, index) => `"a${index}"`)];
    },
  },
  tuples: {
    holds({ blocks }, value) {
      const items = value.startsWith("[") ? itemsOf(value) : null;
      return blocks.some((block) => block.length === items?.length && block.every((set, place) => holds(set, items[place])));
    },
    candidates: ({ blocks }) => blocks.map((block) => block.map(memberOf)).filter((items) => items.every(Boolean)).map(listOf),
  },
};

const holds = (set, value) => FORMS[set.form].holds(set, value);

function memberOf(set) {
  for (const value of FORMS[set.form].candidates(set)) if (holds(set, value)) return value;
}

/** Guards that overlap, as those of a file written by hand may, choose no edge. */
function edgeHolding(edges, value) {
  const holders = edges.filter((edge) => holds(edge.guard, value));
  return holders.length === 1 ? holders[0] : undefined;
}
