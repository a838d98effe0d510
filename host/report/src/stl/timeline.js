// Long recordings: a time line of their labels, their alarms, and their lines.

const MOST_ALARMS = 200;
const LEFT = 96;

// The label that is no alarm: one with a healthy name, or else the one that is given for longest.
function quietLabel() {
  const length = (label) => DATA.timelines.flatMap((it) => it.stretches).reduce((sum, it) => sum + (it.label === label ? it.last - it.first + 1 : 0), 0);
  return DATA.healthy ?? DATA.labels.reduce((a, b) => (length(b) > length(a) ? b : a));
}

function timeline(recording, quiet) {
  const alarms = recording.stretches.filter((stretch) => stretch.label !== quiet);
  const given = recording.label === null ? recording.given : [{ first: 0, last: recording.samples - 1, label: recording.label }];
  const rows = [["model", [...recording.stretches.filter((it) => it.label === quiet), ...alarms]], ...(given.length ? [["data", given]] : [])];
  // A window counts time from its own start, so only an envelope's bounds can be drawn. What is shaded is outside them.
  const regions = (DATA.regions ?? []).map((region) => ({ ...region, above: !region.above }));
  const draw = (view) => {
    const names = rows.map(([name], index) => svg("text", { x: LEFT - 8, y: 26 * index + 16, "text-anchor": "end" }, name));
    const strip = frame(view, "Labels", 26 * rows.length + 22, LEFT, names, (x) => rows.map(([, stretches], index) => bars(view, stretches, x, 26 * index, 22, "bar")));
    const inView = alarms.filter(({ first, last }) => first <= view.to && last >= view.from);
    const listed = inView.slice(0, MOST_ALARMS).map(({ first, last, label, because, when }) => {
      const around = Math.max(last - first, 20);
      return row("td", [button(when[0], () => view.zoom(first - around, last + around)), when[1], chip(label), html("code", {}, because)]);
    });
    const more = inView.length > MOST_ALARMS && faint(`Zoom in for the other ${inView.length - MOST_ALARMS}.`);
    const table = inView.length ? html("div", { class: "scroll short" }, html("table", { id: "alarms" }, row("th", ["from", "to", "label", DATA.bounds ? "the first bound that broke" : "what held at first"]), listed), more) : faint("No alarm in this view.");
    const isThinned = recording.lines.some((line) => line.at);
    const lines = recording.lines.map(({ name }) => html("figure", {}, html("b", {}, name), chart(view, name, [recording], { regions, shades: alarms, left: LEFT })));
    return [strip, table, isThinned && faint("The lines are thinned to the highest and lowest sample of each short stretch."), lines];
  };
  return [
    faint(
      DATA.labels.map(chip),
      `${counted(alarms.length, "alarm")}${recording.isCut ? " so far; eval prints the rest" : ""}. `,
      recording.part === "training" && (recording.heldOut ? "These labels are from cross-validation, by a model that had not seen this data. " : "The model has learned from this recording. "),
      recording.date && `Time is in seconds since ${recording.date}.`,
    ),
    zoomable(recording.samples - 1, draw, { width: 1300, height: 150, start: recording.start }),
  ];
}

function timelineSection() {
  if (!DATA.timelines.length) return null;
  const [quiet, shown] = [quietLabel(), html("div", { id: "timeline" })];
  const option = ({ name, part, stretches }) => html("option", {}, `${name}${part === "test" ? " (test)" : ""}: ${counted(stretches.filter((it) => it.label !== quiet).length, "alarm")}`);
  const select = html("select", { id: "recording" }, DATA.timelines.map(option));
  const show = () => {
    shown.replaceChildren();
    fill(shown, {}, timeline(DATA.timelines[select.selectedIndex], quiet));
  };
  select.addEventListener("change", show);
  show();
  const limit = DATA.timelines.length < DATA.recordings && html("span", { class: "faint" }, ` ${DATA.timelines.length} of ${DATA.recordings} are listed.`);
  return section("Time line", html("p", {}, html("label", {}, "Choose a recording: ", select), limit), shown);
}
