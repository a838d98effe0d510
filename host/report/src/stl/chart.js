// Builds elements and charts. Users' text only ever becomes text nodes.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter((child) => child !== null && child !== undefined && child !== false));
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// The first seven stay distinct under colour blindness (Okabe and Ito).
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];

// A healthy label is blue, wherever it sorts.
const byColour = [...DATA.labels].sort((a, b) => (b === DATA.healthy) - (a === DATA.healthy));

function colour(label) {
  const index = byColour.indexOf(label);
  return index < 0 ? "#777" : (PALETTE[index] ?? `hsl(${index * 137.5} 55% 40%)`);
}

function ticks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor * 8 >= high - low);
  const all = Array.from({ length: 9 }, (_, index) => Number(((Math.ceil(low / step) + index) * step).toPrecision(15)));
  return all.filter((tick) => tick <= high);
}

const chip = (label) => html("span", { class: "chip", style: `border-color: ${colour(label)}` }, label);
const faint = (...text) => html("p", { class: "faint" }, ...text);
const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
const section = (title, ...content) => html("section", {}, html("h2", {}, title), ...content);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const marked = (text) => text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));
const lineOf = (trace, name) => trace.lines?.find((line) => line.name === name);

function button(text, action) {
  const element = html("button", { type: "button" }, text);
  element.addEventListener("click", action);
  return element;
}

// Charts that share a range of samples, up to `last`. `draw(view)` makes them, and again after each zoom.
function zoomable(last, draw, size = {}) {
  const [charts, whole] = [html("div", {}), Math.max(1, last)];
  const view = { width: 640, height: 270, start: 0, ...size };
  view.zoom = (from, to) => {
    const span = Math.min(whole, Math.max(to - from, 4));
    view.from = Math.max(0, Math.min((from + to - span) / 2, whole - span));
    view.to = view.from + span;
    charts.replaceChildren();
    fill(charts, { "data-from": view.from, "data-to": view.to }, [draw(view)]);
  };
  const move = (from, to) => () => view.zoom(view.from + from * (view.to - view.from), view.from + to * (view.to - view.from));
  const controls = [button("Zoom in", move(0.25, 0.75)), button("Zoom out", move(-0.5, 1.5)), button("Earlier", move(-0.5, 0.5)), button("Later", move(0.5, 1.5)), button("All", () => view.zoom(0, whole))];
  view.zoom(0, whole);
  return html("div", { class: "zoomable" }, html("p", { class: "controls faint" }, controls, " or drag across a chart."), charts);
}

// A chart's frame: its axis of time, and zooming by a drag. `draw(x)` makes what lies inside, and `labels` stand to its left.
function frame(view, name, height, left, labels, draw) {
  const [right, bottom] = [view.width - 16, height - 22];
  const x = (sample) => left + ((right - left) * (sample - view.from)) / (view.to - view.from);
  const times = ticks(view.start + view.from * DATA.step, view.start + view.to * DATA.step);
  const fits = Math.ceil((times.length * (Math.max(...times.map((time) => String(time).length)) * 8 + 8)) / (right - left));
  const axis = times.filter((_, index) => index % fits === 0).map((time) => svg("text", { x: x((time - view.start) / DATA.step), y: height - 6, "text-anchor": "middle" }, time));
  const brush = svg("rect", { class: "brush", y: 0, height: bottom, width: 0 });
  const inside = svg("svg", { x: left - 3, width: right - left + 6, height: bottom, viewBox: `${left - 3} 0 ${right - left + 6} ${bottom}` }, draw(x, right));
  const element = svg("svg", { class: "chart", viewBox: `0 0 ${view.width} ${height}`, role: "img", "aria-label": name }, labels, axis, inside, brush);

  let origin = null;
  const place = (event) => ((event.clientX - element.getBoundingClientRect().left) * view.width) / element.getBoundingClientRect().width;
  const sample = (at) => view.from + ((at - left) * (view.to - view.from)) / (right - left);
  element.addEventListener("pointerdown", (event) => (origin = place(event)));
  element.addEventListener("pointermove", (event) => origin !== null && fill(brush, { x: Math.min(origin, place(event)), width: Math.abs(place(event) - origin) }, []));
  for (const type of ["pointerup", "pointerleave"]) {
    element.addEventListener(type, (event) => {
      const ends = [origin ?? place(event), place(event)].sort((a, b) => a - b);
      origin = null;
      fill(brush, { width: 0 }, []);
      if (ends[1] - ends[0] > 6) view.zoom(sample(ends[0]), sample(ends[1]));
    });
  }
  return element;
}

// The points of a line that are in view, and one more on each side.
function visible({ at, values }, view) {
  const sample = (index) => at?.[index] ?? index;
  const isNear = (index) => sample(Math.min(index + 1, values.length - 1)) >= view.from && sample(Math.max(index - 1, 0)) <= view.to;
  return values.flatMap((value, index) => (value !== null && isNear(index) ? [[sample(index), value]] : []));
}

// The line called `name` of some traces, under the windows and thresholds in `regions` and over the stretches in `shades`.
function chart(view, name, traces, { regions = [], shades = [], picked = null, left = 0 } = {}) {
  const drawn = traces.filter((trace) => lineOf(trace, name)).map((trace) => ({ trace, points: visible(lineOf(trace, name), view) }));
  regions = regions.filter((region) => region?.line === name && region.first <= view.to && region.last >= view.from);
  const values = drawn.flatMap(({ points }) => points.map((point) => point[1])).concat(regions.map((region) => region.threshold));
  if (!drawn.length || !values.length) return null;
  const [least, most] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const [margin, top, bottom] = [(most - least || Math.abs(most) || 1) * 0.08, 4, view.height - 22];
  const y = (value) => bottom - ((bottom - top) * (value - least + margin)) / (most - least + 2 * margin);
  const levels = ticks(least - margin, most + margin).filter((_, index) => view.height > 200 || index % 2 === 0);
  left = Math.max(left, 44, ...levels.map((level) => String(level).length * 8 + 12));
  const labels = levels.flatMap((value) => [
    svg("line", { class: "axis", x1: left, x2: view.width - 16, y1: y(value), y2: y(value) }),
    svg("text", { class: "tick", x: left - 8, y: y(value) + 4, "text-anchor": "end" }, value),
  ]);

  const line = ({ trace, points }, x) => {
    const path = (points.length === 1 ? [points[0], points[0]] : points).map(([sample, value]) => `${x(sample).toFixed(1)},${y(value).toFixed(1)}`).join(" ");
    const kind = ["trace", trace.wrong && "wrong", trace === picked && "picked", traces.length === 1 && "alone"].filter(Boolean).join(" ");
    const element = svg("polyline", { class: kind, points: path, stroke: trace.stretches ? "#1d2430" : colour(trace.label ?? trace.predicted) }, svg("title", {}, trace.name));
    if (!trace.stretches) element.addEventListener("click", () => explain(trace, true));
    return element;
  };
  const overlay = ({ first, last, threshold, above }, x, right) => {
    // Only a window of one sample is drawn wider than it is.
    const extra = first === last ? 3 : 0;
    const [from, to, level] = [Math.max(left, x(first)) - extra, Math.min(right, x(last)) + extra, y(threshold)];
    const late = from > (left + right) / 2;
    return [
      svg("rect", { class: "region", x: from, width: to - from, y: above ? top : level, height: above ? level - top : bottom - level }),
      svg("line", { class: "threshold", x1: from, x2: to, y1: level, y2: level }),
      regions.length <= 6 && svg("text", { class: "level", x: late ? to : from, y: Math.max(12, Math.min(bottom - 2, level + (above ? -6 : 15))), "text-anchor": late ? "end" : "start" }, threshold),
    ];
  };
  drawn.sort((a, b) => (a.trace === picked) - (b.trace === picked));
  const element = frame(view, name, view.height, left, labels, (x, right) => [bars(view, shades, x, 0, bottom, "shade"), drawn.map((it) => line(it, x)), regions.map((it) => overlay(it, x, right))]);
  element.classList.toggle("picking", picked !== null);
  return element;
}

// Labelled stretches as bars, none too thin to see.
function bars(view, stretches, x, y, height, kind) {
  return stretches
    .filter(({ first, last, label }) => label !== null && first <= view.to && last >= view.from)
    .map(({ first, last, label, because }) => {
      const [from, to] = [x(Math.max(first - 0.5, view.from - 1)), x(Math.min(last + 0.5, view.to + 1))];
      return svg("rect", { class: kind, x: from, width: Math.max(to - from, 1.5), y, height, fill: colour(label) }, svg("title", {}, because ? `${label}: ${because}` : label));
    });
}
