// Keeps the word and the view in the address: report.html#word=USER+QUIT&view=walk
"use strict";

/** A page in a notebook's frame has none, and may not touch the history. */
const hasAddress = location.protocol !== "about:";

/** In an address `+` is a space. Someone who writes a link by hand may also mean the `+` of an input. */
function linkedWord(hash) {
  const text = new URLSearchParams(hash).get("word") ?? "";
  const isKnown = (word) => follow(word).length === word.length;
  if (!answersWords && !isKnown(model.parse(text))) {
    const word = model.parse(new URLSearchParams(hash.replaceAll("+", "%2B")).get("word"), "\\s,+");
    if (isKnown(word)) return model.spell(word);
  }
  // A text field would drop a line break.
  return text === visible(text) ? text : model.spell(model.parse(text));
}

function readAddress() {
  const hash = location.hash.slice(1);
  return { text: linkedWord(hash), view: new URLSearchParams(hash).get("view") };
}

const addressOf = (text, view) => `#${new URLSearchParams(text ? { word: text, view } : { view })}`;
