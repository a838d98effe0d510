// Draws the diagram, moves it, and lights a path on it.
"use strict";

/** A smooth line from the first point to the last, bent towards those between. */
function wirePath(points) {
  const at = ({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`;
  const midway = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
  const bends = points.slice(1, -1).map((point, i) => `L${at(midway(points[i], point))}Q${at(point)} ${at(midway(point, points[i + 2]))}`);
  return `M${at(points[0])}${bends.join("")}L${at(points.at(-1))}`;
}

const box = (width, height, rx) => svg("rect", { x: -width / 2, y: -height / 2, width, height, rx });
const placed = ({ x, y }, attributes, ...children) => svg("g", { ...attributes, transform: `translate(${x} ${y})` }, ...children);

const textLines = ({ lines }, x, top, anchor) =>
  lines.map(({ inputs, output }, row) =>
    svg("text", { x, y: top + row * LINE_HEIGHT + 12.5, "text-anchor": anchor }, inputs, svg("tspan", { class: "output" }, output)),
  );

function drawNode(node) {
  const { state, label, block, width, height } = node;
  if (state === undefined) return placed(node, {}, svg("circle", { r: 4 }));
  const { accepting, sink } = DATA.diagram.nodes[state];
  const hasText = label.height + block.height > 0;
  const radius = hasText ? 9 : 14;
  return placed(
    node,
    { class: classes("node", accepting && (hasLabels ? "labelled" : "accepting"), sink && "sink"), "data-state": state, tabindex: 0, role: "button" },
    svg("title", {}, [`s${state}`, label.tooltip, block.tooltip].filter(Boolean).join("\n")),
    box(width, height, radius),
    ...(accepting && !hasLabels ? [box(width - 6, height - 6, radius - 3)] : []),
    svg("text", { class: "name", y: hasText ? 19 - height / 2 : 4.5, "text-anchor": "middle" }, `s${state}`),
    svg("g", { class: "tag" }, ...textLines(label, 0, 24 - height / 2, "middle")),
    ...textLines(block, 0, 24 + label.height - height / 2, "middle"),
  );
}

const arrowKey = ({ from, to }) => `${from}-${to}`;
const drawWire = (edge) => svg("path", { class: "wire", "data-arrow": arrowKey(edge), d: wirePath(edge.points) });
const drawLabel = (edge) =>
  placed(
    edge,
    { class: "label", "data-arrow": arrowKey(edge) },
    svg("title", {}, `s${edge.from} → s${edge.to}\n${edge.block.tooltip}`),
    box(edge.width, edge.height, 3),
    ...textLines(edge.block, 0, -edge.block.height / 2, "middle"),
  );

const arrowhead = (id) =>
  svg(
    "marker",
    { id, viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 10, markerHeight: 10, markerUnits: "userSpaceOnUse", orient: "auto" },
    svg("path", { d: "M0,1L10,5L0,9z" }),
  );

const SINKS = hasLabels ? `the sink labelled ${JSON.stringify(DATA.background)} and the arrows into it` : "sinks and the arrows into them";

class DiagramView {
  constructor() {
    this.frame = byId("diagram");
    this.scene = svg("g", {});
    this.frame.append(svg("defs", {}, arrowhead("head"), arrowhead("lit-head")), this.scene);
    this.path = null;
    this.draw(firstLayout(this.room()));
    for (const name of ["loops", "sinks"]) {
      byId(name).checked = this.layout.shown[name];
      byId(name).onchange = () => this.draw(bestLayout({ loops: byId("loops").checked, sinks: byId("sinks").checked }, this.room()));
    }
    byId("sinks").parentElement.hidden = !DATA.diagram.nodes.some((node) => node.sink);
    byId("fit").onclick = () => this.fit();
    byId("zoom-in").onclick = () => this.zoom(1.4);
    byId("zoom-out").onclick = () => this.zoom(1 / 1.4);
    addEventListener("resize", () => this.keepCentre());
    followGestures(this.frame, this);
    this.followStates();
  }

  room() {
    // The frame has no width while it is hidden. Its border takes two pixels.
    return { width: byId("explorer").clientWidth - 2, height: Math.max(innerHeight - 60, 700) };
  }

  isReadable() {
    return this.view.scale >= READABLE;
  }

  draw(layout) {
    this.layout = layout;
    const labelled = layout.edges.filter((edge) => edge.block);
    this.scene.replaceChildren(...layout.edges.map(drawWire), ...labelled.map(drawLabel), ...layout.nodes.map(drawNode));
    const { loops, sinks } = layout.shown;
    const hidden = [!loops && "self-loops", !sinks && DATA.diagram.nodes.some((node) => node.sink) && SINKS].filter(Boolean);
    byId("legend").textContent = [
      hidden.length ? `Hidden: ${hidden.join("; ")}.` : "",
      hasLabels ? "Under a state’s name is its label." : "",
      loops ? `${hasLabels ? "Other lines" : "Lines"} inside a state leave it where it is.` : "",
      answersWords && !hasLabels ? "A double border accepts." : "",
      DATA.partial ? "What a state does not name is unknown, unless it has an “other”." : "“other” is whatever the state does not name, hidden or not.",
      "Drag to pan; pinch, or scroll with Ctrl held, to zoom.",
    ].join(" ");
    this.fit();
    this.light(this.path);
  }

  fit() {
    const [room, { width, height }] = [this.room(), this.layout];
    const scale = Math.min(fitting(this.layout, room), 1.2);
    const frameHeight = Math.max(height * scale, scale < READABLE ? 600 : 160);
    this.width = room.width;
    this.frame.style.height = `${Math.ceil(frameHeight) + 2}px`;
    this.show({ scale, x: (room.width - width * scale) / 2, y: (frameHeight - height * scale) / 2 });
  }

  show(view) {
    this.view = view;
    this.scene.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
  }

  pan(dx, dy) {
    this.show({ ...this.view, x: this.view.x + dx, y: this.view.y + dy });
  }

  keepCentre() {
    const { width } = this.room();
    this.pan((width - this.width) / 2, 0);
    this.width = width;
  }

  /** Pans to a state that is outside the frame. */
  reveal(state) {
    const node = this.layout.nodes.find((node) => node.state === state);
    if (!node) return;
    const { scale, x, y } = this.view;
    const shift = (at, size) => (at < 0 || at > size ? size / 2 - at : 0);
    this.pan(shift(x + node.x * scale, this.frame.clientWidth), shift(y + node.y * scale, this.frame.clientHeight));
  }

  zoom(factor, aroundX = this.frame.clientWidth / 2, aroundY = this.frame.clientHeight / 2) {
    const { scale, x, y } = this.view;
    const bounded = Math.min(Math.max(scale * factor, 0.02), 5) / scale;
    this.show({ scale: scale * bounded, x: aroundX - (aroundX - x) * bounded, y: aroundY - (aroundY - y) * bounded });
  }

  followStates() {
    const { frame } = this;
    const withState = (action) => (event) => {
      const node = event.target.closest("[data-state]");
      if (node) action(Number(node.dataset.state), event);
    };
    frame.onclick = withState((state) => selectState(state));
    frame.onkeyup = withState((state, { key }) => key === "Tab" && this.reveal(state));
    frame.onkeydown = withState((state, event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      selectState(state);
    });
    frame.onpointerover = ({ target }) => {
      const { arrow, state } = target.closest("[data-arrow], [data-state]")?.dataset ?? {};
      this.mark("near", "arrow", (key) => key === arrow || key.startsWith(`${state}-`));
    };
  }

  mark(className, key, test) {
    for (const element of this.scene.querySelectorAll(`[data-${key}]`)) element.classList.toggle(className, test(element.dataset[key]));
  }

  /** `path` is a list of transitions from the initial state, or null. */
  light(path) {
    this.path = path;
    const states = path ? [DATA.initial, ...path.map((step) => step.to)].map(String) : [];
    const [visited, arrows] = [new Set(states), new Set(path?.map(arrowKey))];
    this.mark("lit", "state", (state) => visited.has(state));
    this.mark("last", "state", (state) => state === states.at(-1));
    this.mark("lit", "arrow", (key) => arrows.has(key));
    if (path) this.reveal(endOf(path));
  }
}
