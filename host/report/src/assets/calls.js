// Inputs with arguments, read as `surmise eval` reads them. Such a letter is spelt `WITHDRAW(amount=137)`.
"use strict";

/** Reads `amount=137, to="bob")` or `137, bob)`. Returns the values by name and what follows, or nothing. */
function readArguments(text, names) {
  const given = new Map();
  for (let rest = text; (rest = rest.replace(/^[\s,]+/, "")); ) {
    if (rest.startsWith(")")) return { given, rest: rest.slice(1) };
    const [named = "", name] = rest.match(/^([^=,)"[{]*)=\s*/) ?? [];
    rest = rest.slice(named.length);
    const nested = /^["[{]/.test(rest) ? topLevelParts(rest, /[,)]/)[0] : "";
    const typed = parseJson(nested) === undefined ? rest.match(/^[^,)]*/)[0] : nested;
    given.set(name?.trim() ?? names[given.size] ?? `#${given.size + 1}`, typedValue(typed));
    rest = rest.slice(typed.length);
  }
}

/** Makes letters, and remembers of each its `input` and its `values`, or else the `fault` in it. */
class Calls {
  constructor(signatures) {
    this.signatures = new Map(signatures.map((signature) => [signature.input, signature]));
    this.known = new Map();
  }

  get(letter) {
    return this.known.get(letter);
  }

  /** The letter is `text`, with spaces added while that stands for something else. */
  keep(text, call) {
    let letter = text;
    while (this.known.has(letter) && JSON.stringify(this.get(letter)) !== JSON.stringify(call)) letter += " ";
    this.known.set(letter, call);
    return letter;
  }

  letter(input, values) {
    const named = this.signatures.get(input).names.map((name, place) => `${name}=${values[place]}`);
    return this.keep(values.length ? `${input}(${named.join(", ")})` : input, { input, values });
  }

  /** `typed` stands for the letter if there is a fault in it. */
  checked(input, given, typed) {
    const signature = this.signatures.get(input);
    if (!signature) return this.keep(typed, { fault: unknownInput(input, [...this.signatures.keys()]) });
    const { names, alphabets } = signature;
    const misfit = names.find((name, place) => given?.has(name) && alphabets[place] && !holds(alphabets[place], given.get(name)));
    if (misfit !== undefined) return this.keep(typed, { fault: visible(`${given.get(misfit)} is outside the alphabet of ${misfit}.`) });
    if (given?.size === names.length && names.every((name) => given.has(name))) return this.letter(input, names.map((name) => given.get(name)));
    const form = names.length ? `${input}(${names.map((name) => `${name}=…`).join(", ")})` : `${input}, with no arguments`;
    return this.keep(typed, { fault: visible(`Write it as ${form}.`) });
  }

  /** Reads a letter's JSON form. */
  fromJson(item) {
    if (item.startsWith('"')) return this.checked(JSON.parse(item), new Map(), JSON.parse(item));
    const fields = new Map(item.startsWith("{") ? entriesOf(item) : []);
    const [input, given] = [parseJson(fields.get("input")), fields.get("arguments") ?? "{}"];
    return this.checked(typeof input === "string" ? input : item, given.startsWith("{") ? new Map(entriesOf(given)) : undefined, item);
  }

  toJson(letter) {
    const { input, values } = this.get(letter);
    if (!values?.length) return JSON.stringify(input ?? letter);
    const entries = this.signatures.get(input).names.map((name, place) => `${JSON.stringify(name)}:${values[place]}`);
    return `{"input":${JSON.stringify(input)},"arguments":{${entries.join(",")}}}`;
  }

  /** `standIns` are letters that are typed just as they are. */
  parse(text, standIns, separators = "\\s,") {
    if (Array.isArray(parseJson(text))) return itemsOf(typedValue(text)).map((item) => (standIns.has(parseJson(item)) ? parseJson(item) : this.fromJson(item)));
    const longestFirst = [...this.signatures.keys(), ...standIns].filter(Boolean).sort((a, b) => b.length - a.length);
    const [gap, end] = [new RegExp(`^[${separators}]+`), new RegExp(`^[(${separators}]?$`)];
    const word = [];
    for (let rest = text; (rest = rest.replace(gap, "")); ) {
      const fits = (name) => rest.startsWith(name) && end.test(rest.charAt(name.length));
      const name = longestFirst.find(fits) ?? rest.match(new RegExp(`^[^(${separators}]*`))[0];
      const after = rest.slice(name.length);
      const bare = !after.startsWith("(");
      const read = bare ? { given: new Map(), rest: after } : readArguments(after.slice(1), this.signatures.get(name)?.names ?? []);
      const typed = rest.slice(0, rest.length - (read?.rest.length ?? 0));
      word.push(bare && standIns.has(name) ? name : this.checked(name, read?.given, typed));
      rest = rest.slice(typed.length);
    }
    return word;
  }
}
