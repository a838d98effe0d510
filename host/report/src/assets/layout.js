// Places states and arrows. A state's self-loops stand inside its box, where they cross nothing.
"use strict";

const LINE_HEIGHT = 16;
/** Longer labels are cut short; their tooltips and the table have the rest. */
const MOST_LABEL_LINES = 6;
const MOST_LOOP_LINES = 12;
/** Bold text is about this much wider. */
const BOLD = 1.15;
/** The scale at which text is 11 pixels high. */
const READABLE = 0.85;
/** More states than this are never readable at once, so the page opens without trying a layout. */
const MOST_STATES_TRIED = 60;
/** With more arrows than this, one layout takes too long to try several. */
const MOST_ARROWS_TRIED = 90;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "13px system-ui, sans-serif";

const textWidth = (text) => ruler.measureText(text).width;
const lineText = (line) => line.inputs + line.output;

function textBlock(allLines, most) {
  const cut = allLines.length > most;
  const lines = cut ? [...allLines.slice(0, most - 1), { inputs: "…", output: "" }] : allLines;
  const width = Math.max(0, ...lines.map((line) => textWidth(lineText(line))));
  return { lines, width, height: lines.length * LINE_HEIGHT, tooltip: allLines.map(lineText).join("\n") };
}

/** A label of one line is narrower with its output beneath its input. */
function stacked(lines) {
  const [{ inputs, output }] = lines;
  if (lines.length > 1 || !inputs || !output) return lines;
  return [{ inputs: inputs.trimEnd(), output: "" }, { inputs: "", output }];
}

function layOut(shown, direction) {
  const { nodes, initial } = DATA.diagram;
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: direction, nodesep: 18, edgesep: 10, ranksep: 30, marginx: 12, marginy: 10 });
  const drawn = (state) => shown.sinks || !nodes[state].sink;
  graph.setNode("start", { width: 8, height: 8 });
  graph.setEdge("start", `s${initial}`, { weight: 4 });
  nodes.forEach((node, state) => {
    if (!drawn(state)) return;
    const loop = shown.loops && node.arrows.find((arrow) => arrow.to === state);
    const block = textBlock(loop ? loop.lines : [], MOST_LOOP_LINES);
    const label = textBlock(node.label, MOST_LABEL_LINES);
    const textHeight = label.height + block.height;
    const [width, height] = [Math.max(block.width + 20, BOLD * label.width + 20, 46), textHeight + (textHeight ? 32 : 34)];
    graph.setNode(`s${state}`, { state, label, block, width, height });
    for (const { to, lines } of node.arrows.filter((arrow) => arrow.to !== state && drawn(arrow.to))) {
      const block = textBlock(stacked(lines), MOST_LABEL_LINES);
      graph.setEdge(`s${state}`, `s${to}`, { from: state, to, block, width: block.width + 6, height: block.height + 2, labelpos: "c" });
    }
  });
  dagre.layout(graph);
  const { width, height } = graph.graph();
  return { shown, width, height, nodes: graph.nodes().map((id) => graph.node(id)), edges: graph.edges().map((id) => graph.edge(id)) };
}

const isBusy = () => DATA.diagram.nodes.reduce((sum, node) => sum + node.arrows.length, 0) > MOST_ARROWS_TRIED;

/** The scale at which a layout fits the room. Height counts for less, since a page can be scrolled. */
const fitting = (layout, room) => Math.min(room.width / layout.width, (1.5 * room.height) / layout.height);

/** The layout in the direction that fits better. Of two that need no shrinking, the lower. */
function bestLayout(shown, room) {
  if (isBusy()) return layOut(shown, "TB");
  const [across, down] = [layOut(shown, "LR"), layOut(shown, "TB")];
  return fitting(across, room) >= Math.min(0.9, fitting(down, room)) ? across : down;
}

/** Shows as much as can be read without zooming. An acceptor's sink says nothing, and its loops much. */
function firstLayout(room) {
  if (answersWords || isBusy()) return bestLayout({ loops: answersWords, sinks: false }, room);
  let layout;
  for (const [loops, sinks] of [[true, true], [true, false], [false, false]]) {
    layout = bestLayout({ loops, sinks }, room);
    if (fitting(layout, room) >= READABLE) break;
  }
  return layout;
}
