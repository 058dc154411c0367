// One figure: its title, key, plot and read-outs.
const MOVING = ["x", "y", "size"];
const DASHES = { dot: "2 3", dash: "6 3", dashdot: "6 2 2 2", longdash: "9 3", longdashdot: "9 2 2 2" };
const MARKS = { circle: "M7 6a4 4 0 1 0 8 0a4 4 0 1 0-8 0", diamond: "M6 6l5-5 5 5-5 5z", square: "M7 2h8v8H7z" };
const ENLARGE = "M2 2h5v1.6H3.6V7H2zM14 14H9v-1.6h3.4V9H14z";
const SHRINK = "M3 4.1L4.1 3 8 6.9 11.9 3 13 4.1 9.1 8l3.9 3.9-1.1 1.1L8 9.1 4.1 13 3 11.9 6.9 8z";

// See `markers` in chart.py.
const isMarker = (trace) => trace.legendgroup === "marker";

function swatch(trace) {
  const shape = trace.fill
    ? { d: "M0 1H22V11H0Z", fill: trace.fillcolor }
    : trace.mode === "markers"
      ? { d: MARKS[trace.marker.symbol] ?? MARKS.circle, fill: trace.marker.symbol?.endsWith("open") ? "none" : trace.marker.color, stroke: trace.marker.color }
      : { d: "M0 6H22", stroke: trace.line.color, "stroke-width": trace.line.width, "stroke-dasharray": DASHES[trace.line.dash] ?? "none" };
  return element("svg", { viewBox: "0 0 22 12", "aria-hidden": "true" }, element("path", shape));
}

class ChartView {
  constructor(id, caption, print) {
    this.title = element("h2");
    this.key = element("ul", { class: "calib-key" });
    this.plot = element("div", { class: "calib-plot", role: "img" });
    this.readouts = element("div", { class: "calib-readouts" });
    this.opener = element("summary", { title: "Download" }, icon("M7 2h2v6h3l-4 4-4-4h3zM3 13h10v1.5H3z"));
    const menu = dropDown({ class: "calib-download" }, this.opener);
    const status = element("small", { role: "status" });
    const formats = [...(print ? ["pdf", "tex"] : []), "svg", "png", "csv"].map((format) => {
      const button = element("button", { type: "button" }, format === "tex" ? "pgfplots" : format.toUpperCase());
      button.onclick = () => {
        menu.open = false;
        setText(status, "Saving…");
        download(format, this.current(), caption(), print).then(() => "", (error) => error.message).then((text) => setText(status, text));
      };
      return button;
    });
    this.marked = element("input", { type: "checkbox", checked: "" });
    this.marking = element("label", {}, this.marked, "With the slider’s marker");
    menu.append(element("div", {}, element("span", {}, ...formats), this.marking));
    this.sizer = element("button", { type: "button", class: "calib-sizer" });
    const head = element("div", { class: "calib-chart-head" }, this.title, status, this.sizer, menu);
    this.node = element("figure", { class: "calib-chart", "data-chart": id }, head, this.key, this.plot, this.readouts);
    this.changes = new Map();
  }

  showSize(isLarge = this.node.matches(".calib-large")) {
    this.node.classList.toggle("calib-large", isLarge);
    this.sizer.title = isLarge ? "Back to all figures" : "Enlarge";
    this.sizer.setAttribute("aria-label", isLarge ? this.sizer.title : `Enlarge ${this.spec.title}`);
    this.sizer.replaceChildren(icon(isLarge ? SHRINK : ENLARGE));
  }

  // The figure as drawn, with the viewer's zoom and in its own colours.
  current() {
    const axis = (name) => ({ ...this.spec.layout[name], range: [...this.plot.layout[name].range] });
    const layout = { ...this.spec.layout, xaxis: axis("xaxis"), yaxis: axis("yaxis") };
    return structuredClone({ ...this.spec, layout, data: this.spec.data.filter((trace) => this.marked.checked || !isMarker(trace)) });
  }

  // Takes a whole figure. `look` holds the page's text colour and type size.
  load(spec, look) {
    this.shape = null;
    const outline = JSON.stringify([look, spec], (key, value) => (MOVING.includes(key) && Array.isArray(value) ? 0 : value));
    if (outline === this.outline) {
      // Only the data differs, as after most releases of a slider, so the quick way of drawing will do.
      spec.data.forEach((trace, index) => {
        for (const attribute of ["x", "y"]) this.set(index, attribute, trace[attribute]);
        if (Array.isArray(trace.marker?.size)) this.set(index, "marker.size", trace.marker.size);
        for (const attribute of ["text", "name"]) if (trace[attribute] !== undefined) this.set(index, attribute, trace[attribute]);
      });
      return;
    }
    Object.assign(this, { spec: structuredClone(spec), look, outline, whole: true });
    this.changes.clear();
    setText(this.title, spec.title);
    this.showSize();
    this.marking.hidden = !spec.data.some(isMarker);
    this.plot.setAttribute("aria-label", `${spec.title}. ${spec.description}`);
    this.opener.setAttribute("aria-label", `Download ${spec.title}`);
    this.entries = spec.data.map((trace) =>
      trace.showlegend && !this.withheld(trace) ? element("li", { title: unescaped(trace.name) }, swatch(this.styled(trace)), element("span", {}, unescaped(trace.name))) : null,
    );
    this.key.replaceChildren(...this.entries.filter(Boolean));
    this.readouts.replaceChildren(
      ...spec.readouts.map(([key, label]) => element("span", {}, element("span", { title: label }, label), " = ", element("b", { "data-readout": key }))),
    );
  }

  // The same figure in another theme, type size or state of hiding.
  restyle(look) {
    const readouts = [...this.readouts.children];
    this.load(this.spec, look);
    this.readouts.replaceChildren(...readouts);
  }

  // Takes all but the data from a frame, where no server will send a new picture. See `_shape` in payload.py.
  reshape(shape) {
    if (shape === this.shape) return;
    const { data, axes, ...words } = JSON.parse(shape);
    const traces = data.map((style, index) => {
      const { x, y, text, marker } = this.spec.data[index];
      return { ...style, x, y, ...(text === undefined ? {} : { text }), ...(marker ? { marker: { size: marker.size, ...style.marker } } : {}) };
    });
    this.spec = { ...this.spec, ...words, data: traces, layout: { ...this.spec.layout, ...axes } };
    this.outline = null;
    this.restyle(this.look);
    this.shape = shape;
  }

  withheld(trace) {
    return this.look.concealed && trace.meta === "answer";
  }

  styled(trace) {
    const inked = (part) => part && { ...part, color: part.color === this.look.placeholder ? this.look.ink : part.color };
    const copy = this.withheld(trace) ? { ...trace, opacity: 0, hoverinfo: "skip" } : { ...trace };
    Object.assign(copy, { x: drawable(trace.x), y: drawable(trace.y) });
    for (const part of ["line", "marker", "textfont"]) if (trace[part]) copy[part] = inked(trace[part]);
    if (copy.line) copy.line.width *= this.look.scale;
    if (typeof copy.marker?.size === "number") copy.marker.size *= this.look.scale;
    return copy;
  }

  set(index, attribute, value) {
    const trace = this.spec.data[index];
    const old = attribute === "marker.size" ? trace.marker.size : trace[attribute];
    const same = (item, at) => item === old[at] || (item !== item && !Number.isFinite(old[at]));
    if (old === value || (typeof value !== "string" && old.length === value.length && value.every(same))) return;
    const copy = typeof value === "string" ? value : Array.from(value);
    assign(trace, attribute, copy);
    if (attribute === "name" && this.entries[index]) this.entries[index].title = this.entries[index].lastChild.textContent = unescaped(copy);
    this.changes.set(index, { ...this.changes.get(index), [attribute]: copy });
  }

  draw(isMoving) {
    const toSeparate = isMoving ? [] : mergedTraces(this.plot);
    const changes = new Map([...toSeparate.map((index) => [index, {}]), ...this.changes]);
    this.changes.clear();
    this.entries.forEach((entry, index) => entry && (entry.hidden = this.spec.data[index].x.length === 0));
    if (!this.whole && !changes.size) return false;
    return (!this.whole && repaint(this.plot, changes, isMoving)) || this.drawWhole();
  }

  drawWhole() {
    this.whole = false;
    const { ink, size } = this.look;
    const layout = {
      ...structuredClone(this.spec.layout),
      font: { color: ink, size },
      margin: { l: 4 * size, r: 8, t: 0.75 * size, b: 3.3 * size },
      width: this.plot.clientWidth,
      height: this.plot.clientHeight,
      // The viewer's zoom lasts until the axes change. On a touch screen, a drag scrolls the page.
      uirevision: JSON.stringify([this.spec.layout.xaxis, this.spec.layout.yaxis]),
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    };
    if (!layout.xaxis.visible) layout.margin = { l: 4, r: 4, t: 4, b: 4 };
    for (const axis of [layout.xaxis, layout.yaxis]) axis.title.font = { size };
    // Named rows are ranked, which is an answer too.
    if (layout.yaxis.ticktext) layout.yaxis.showticklabels = !this.look.concealed;
    const config = { displayModeBar: false, doubleClick: "reset", showTips: false };
    return Plotly.react(this.plot, this.spec.data.map((trace) => this.styled(trace)), layout, config);
  }

  get resized() {
    const { layout, clientWidth, clientHeight } = this.plot;
    return Boolean(layout) && clientWidth > 0 && (layout.width !== clientWidth || layout.height !== clientHeight);
  }

  remove() {
    Plotly.purge(this.plot);
    this.node.remove();
  }
}
