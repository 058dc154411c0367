// Draws pictures and frames that Python computed. It holds no mathematics.
//
// `values` is where the sliders are, and `shown` what the figures show. While they differ and no
// frame bridges them, the panel is marked as waiting.
class Player {
  // `frames` is a Map that the caller fills. `report(name, value, label)` is told what the viewer has done, such as
  // where they let go of a slider, and returns that action's number. Where Python is at hand, `print(ending, figure)`
  // promises the file that it makes of a figure's JSON.
  constructor(root, frames, report, print = null) {
    Object.assign(this, { root, frames, report, print, serial: 0, values: {}, shown: {}, unconfirmed: {}, draws: 0 });
    // The pictures of slides that can be turned to at once. Any action but a turn outdates them; `lastChange` is its number.
    Object.assign(this, { ready: new Map(), lastChange: 0 });
    this.sliders = new Map();
    this.charts = new Map();
    this.sliderRow = element("div", { class: "calib-sliders" });
    this.headline = element("p", { class: "calib-headline", "data-readout": "headline" });
    this.grid = element("div", { class: "calib-charts" });
    this.table = element("div", { class: "calib-table" });
    root.classList.add("calib-panel");
    root.replaceChildren(this.sliderRow, this.headline, this.grid, this.table);
    root.addEventListener("toggle", (event) => event.target === root && event.newState === "closed" && this.enlarge(null));
    this.resizes = new ResizeObserver(() => this.refresh());
    // A change of theme sends no event that reaches a component. A notebook detaches cells that are out of view, and sets `isKept`.
    this.themeWatch = setInterval(() => (root.isConnected ? this.refresh() : this.isKept || this.close()), 500);
  }

  close() {
    clearInterval(this.themeWatch);
    this.resizes.disconnect();
    for (const slider of this.sliders.values()) slider.stopSweep();
    for (const chart of this.charts.values()) chart.remove();
    this.charts.clear();
    this.lecture?.close();
    this.closed = true;
  }

  // `serial` is the last action that the picture's sender had seen. An older picture is dropped.
  show(picture, serial = this.serial, wanted = {}) {
    if (serial < this.serial) return;
    if (serial > this.serial) this.forgetSlides(serial);
    this.serial = serial;
    this.unconfirmed = {};
    if (picture.lecture) this.keepReady(picture, serial);
    this.present(picture, wanted);
  }

  // With `wanted`, the sliders start at the stops nearest to those values, and not at the picture's own.
  present(picture, wanted = {}) {
    Object.assign(this, { next: picture, wanted });
    this.schedule();
  }

  // Where no server answers a release: the frame is applied again, now with its axes.
  confirm() {
    Object.assign(this, { unconfirmed: {}, shown: {} });
    this.schedule();
  }

  keepReady(picture, serial) {
    if (serial >= this.lastChange && !picture.lecture.tried) this.ready.set(picture.lecture.slide, structuredClone(picture));
  }

  forgetSlides(serial) {
    this.ready.clear();
    this.lastChange = serial;
  }

  send(name, value, label = "") {
    this.unconfirmed[name] = value;
    this.root.dataset.confirmed = false;
    this.serial = this.report(name, value, label);
    if (name !== "slide" && name !== "hide") this.forgetSlides(this.serial);
  }

  // One action, since the page might refuse the state between two.
  sendTogether(sliders) {
    const [keys, values] = [sliders.map(({ spec }) => spec.key), sliders.map(({ value }) => value)];
    keys.forEach((key, at) => (this.unconfirmed[key] = values[at]));
    if (keys.length === 1) this.send(keys[0], values[0], sliders[0].spec.symbol);
    else if (keys.length) this.send(`move ${keys.join(" ")}`, values.join(" "));
  }

  // One figure fills the window, under its sliders. Escape, or null, puts it back.
  enlarge(chart) {
    this.large = chart;
    for (const each of this.charts.values()) each.showSize(each === chart);
    this.root.classList.toggle("calib-enlarged", Boolean(chart));
    this.root.popover = chart && !this.lecture ? "auto" : null;
    if (this.root.popover) this.root.showPopover();
  }

  // Each refusal has the `name` of what was sent, and a `message`.
  showProblems(refusals) {
    for (const [key, slider] of this.sliders) slider.refuse(refusals.find(({ name }) => name === key));
    this.lecture?.trial.refuse(refusals.find(({ name }) => name === "tried"));
  }

  look() {
    const style = getComputedStyle(this.grid);
    const size = parseFloat(style.fontSize);
    return { ink: style.color, placeholder: this.picture.ink, size, scale: Math.max(1, size / 14), concealed: Boolean(this.lecture?.concealsFigure) };
  }

  refresh() {
    if (!this.picture || this.next) return;
    const look = this.look();
    for (const chart of this.charts.values()) {
      if (JSON.stringify(look) !== JSON.stringify(chart.look)) chart.restyle(look);
      if (chart.resized) chart.whole = true;
      if (chart.whole) this.schedule();
    }
  }

  schedule() {
    this.again = true;
    if (!this.drawing) this.run();
  }

  async run() {
    this.drawing = true;
    try {
      while (this.again && !this.closed) {
        await new Promise(requestAnimationFrame);
        this.again = false;
        await this.draw();
      }
    } finally {
      this.drawing = false;
    }
  }

  async draw() {
    if (this.next) this.load(this.next);
    this.next = null;
    if (!this.picture) return;
    const behind = () => Object.keys(this.values).some((key) => this.values[key] !== this.shown[key]);
    let frame;
    if (behind()) {
      frame = [...this.frames.values()].map((frames) => frames.at(this.picture.base, this.values)).find((found) => found !== undefined);
      if (frame) this.apply(frame);
      else if (this.isHeld && !this.isRefused(this.values) && this.approach()) frame = undefined;
    }
    this.root.dataset.state = !behind() ? "current" : frame === null ? "invalid" : "waiting";
    this.grid.classList.toggle("calib-moving", this.isHeld);
    const drawn = [];
    for (const chart of [...this.charts.values()]) {
      const isNew = !chart.plot.layout;
      if (!this.closed) drawn.push(...[chart.draw(this.isHeld)].filter(Boolean));
      // A first drawing is slow, so each figure is shown before the next is begun.
      if (isNew) await new Promise((shown) => requestAnimationFrame(() => setTimeout(shown)));
    }
    await Promise.all(drawn);
    if (drawn.length || !this.charts.size) this.root.dataset.draws = ++this.draws;
    this.root.dataset.confirmed = !this.next && !Object.keys(this.unconfirmed).length;
    // An answer is received before its picture is drawn, so `confirmed` alone may still speak of the last one.
    if (!this.next) this.root.dataset.serial = this.serial;
    this.root.dataset.live = [...this.sliders.keys()].filter((key) => this.isLive(key)).join(" ");
  }

  // Until a held slider's frames have all come, the nearest coarse one moves the figures, which stay marked as waiting.
  approach() {
    for (const frames of this.frames.values()) {
      const values = frames.nearest(this.values);
      const frame = frames.keys.every((key) => this.sliders.get(key)?.held) && frames.at(this.picture.base, values);
      if (frame) {
        this.apply(frame, values);
        return true;
      }
    }
    return false;
  }

  isLive(key) {
    const { low, high, step } = this.picture.sliders.find((slider) => slider.key === key);
    const isWhole = (frames) => frames.keys.length > 1 || frames.stops[key].length > Math.round((high - low) / step);
    return [...this.frames.values()].some(
      (frames) => key in frames.stops && isWhole(frames) && frames.at(this.picture.base, { ...this.values, [key]: frames.stops[key][0] }) !== undefined,
    );
  }

  refuses(key, value) {
    return this.isRefused({ ...this.values, [key]: value });
  }

  isRefused(values) {
    return [...this.frames.values()].some((frames) => frames.refuses(this.picture.base, values));
  }

  get isHeld() {
    return [...this.sliders.values()].some((slider) => slider.held);
  }

  apply(frame, values = this.values) {
    // Axes stay still under the hand.
    const { isHeld } = this;
    for (const [place, value] of frame) {
      if (place.length === 1) this.write(place[0], value);
      else if (place.length === 3) this.charts.get(place[0]).set(place[1], place[2], value);
      else if (!isHeld) this.charts.get(place[0]).reshape(value);
    }
    this.shown = { ...values };
  }

  write(key, text) {
    this.picture.texts[key] = text;
    if (key === "subject") this.picture.subject = text;
    if (key === "tone") this.headline.dataset.tone = text;
    else if (this.texts.has(key)) setText(this.texts.get(key), text);
    else for (const node of document.querySelectorAll(`[data-mirror="${key}"]`)) setText(node, text);
  }

  load(picture) {
    this.picture = picture;
    this.shown = Object.fromEntries(picture.sliders.map((spec) => [spec.key, spec.value]));
    const make = (key) => new SliderView(key, () => this.moved(key), (value, symbol) => this.send(key, value, symbol), (value) => this.refuses(key, value));
    arrange(this.sliderRow, this.sliders, picture.sliders.map((spec) => spec.key), make, (view) => view.node.remove());
    this.sliderRow.classList.toggle("calib-many", picture.sliders.length > 2);
    this.root.classList.toggle("calib-crowded", picture.sliders.length > 6 || Boolean(picture.table));
    this.values = {};
    for (const spec of picture.sliders) {
      const slider = this.sliders.get(spec.key);
      slider.load(spec);
      // A late reply never moves a slider that is held, or that has been let go since.
      if (slider.value === undefined || !(slider.held || spec.key in this.unconfirmed)) slider.show(spec.value);
      this.values[spec.key] = slider.value;
    }
    const pending = Object.fromEntries(Object.entries(this.wanted).filter(([key]) => this.sliders.has(key)));
    for (const [key, slider] of this.sliders) {
      if (!(key in this.wanted)) continue;
      // Whether a stop is refused can depend on the others, so all count as being where they are wanted.
      this.values = { ...this.values, ...pending };
      delete pending[key];
      slider.show(slider.usableStop(this.wanted[key], false));
      this.values[key] = slider.value;
    }
    if (picture.lecture && !(this.lecture && Object.keys(this.unconfirmed).length)) (this.lecture ??= new Lecture(this)).load(picture.lecture);
    this.lecture?.showFigure(picture);
    this.root.dataset.slide = picture.lecture?.slide ?? "";
    this.loadTable(picture.table);
    this.loadCharts();
    this.loaded?.();
  }

  moved(key) {
    if (this.sliders.has(key)) this.values[key] = this.sliders.get(key).value;
    this.schedule();
  }

  loadCharts() {
    const { charts, texts } = this.picture;
    // The subject already gives the loss's parameters.
    const setting = (spec) => `${spec.symbol} = ${Number((this.shown[spec.key] ?? this.values[spec.key]).toPrecision(6))}`;
    const caption = () => [this.picture.subject, this.picture.sliders.filter((spec) => !/(^|\.)p\./.test(spec.key) && !spec.is_optional).map(setting).join(", ")].filter(Boolean).join("; ");
    const make = (id) => {
      const view = new ChartView(id, caption, this.print);
      view.sizer.onclick = () => this.enlarge(this.large === view ? null : view);
      view.handles = new Handles(view, this);
      this.resizes.observe(view.plot);
      return view;
    };
    arrange(this.grid, this.charts, charts.map((spec) => spec.id), make, (view) => view.remove());
    this.grid.dataset.count = charts.length;
    for (const spec of charts) this.charts.get(spec.id).load(spec, this.look());
    if (this.large && ![...this.charts.values()].includes(this.large)) this.enlarge(null);
    for (const chart of this.charts.values()) chart.handles.refresh();
    this.texts = new Map([...this.root.querySelectorAll("[data-readout]")].map((node) => [node.dataset.readout, node]));
    for (const [key, text] of Object.entries(texts)) this.write(key, text);
  }

  loadTable(table) {
    this.root.classList.toggle("calib-tabled", Boolean(table));
    if (!table) return this.table.replaceChildren();
    const cell = (row, column) => element(column ? "td" : "th", { "data-readout": `cell ${row} ${column}`, ...(column ? {} : { scope: "row" }) });
    const rows = Array.from({ length: table.rows }, (_, row) => element("tr", {}, ...table.header.map((_, column) => cell(row, column))));
    const header = element("tr", {}, ...table.header.map((text) => element("th", { scope: "col" }, text)));
    return this.table.replaceChildren(element("table", {}, element("thead", {}, header), element("tbody", {}, ...rows)));
  }
}

// Makes `views` hold one view per key, in order. One already in place is not touched, so a drag survives.
function arrange(parent, views, keys, make, remove) {
  for (const [key, view] of views) {
    if (keys.includes(key)) continue;
    remove(view);
    views.delete(key);
  }
  keys.forEach((key, index) => {
    if (!views.has(key)) views.set(key, make(key));
    const { node } = views.get(key);
    if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
  });
}
