// Builds elements. Text enters the page only as text nodes, so no symbol can become markup.
"use strict";

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const button = (attributes, onclick, ...children) => Object.assign(html("button", attributes, ...children), { onclick });
const classes = (...names) => names.filter(Boolean).join(" ");

const formatNumber = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${formatNumber(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Spells out control characters. */
const visible = (text) => text.replace(/[\0-\x1f]/g, (letter) => JSON.stringify(letter).slice(1, -1));

/** Longer symbols are cut short; their tooltips and the table have the rest. */
const MOST_SYMBOL_LETTERS = 120;

/** An input, output or guard. It shows even if blank, and a line breaks between its parts first. */
function symbol(text, className = "") {
  const whole = visible(text).trim() ? visible(text) : JSON.stringify(text);
  const letters = [...whole];
  if (letters.length <= MOST_SYMBOL_LETTERS) return html("span", { class: className }, ...breakable(whole));
  return html("span", { class: className, title: whole }, ...breakable(`${letters.slice(0, MOST_SYMBOL_LETTERS).join("")}…`));
}

const breakable = (text) => text.split(/(?<=[+|]|__)/).flatMap((part, index) => (index ? [html("wbr", {}), part] : [part]));
const joined = (items, between) => items.flatMap((item, index) => (index ? [between, item] : [item]));
