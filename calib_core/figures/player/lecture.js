// The lecture view's bar and keys. A presenter's clicker sends PageUp and PageDown.
class Lecture {
  constructor(player) {
    this.player = player;
    const button = (text, hint, action) => Object.assign(element("button", { type: "button", title: hint }, text), { onclick: action });
    this.title = element("h1");
    this.notes = element("p", { class: "calib-lecture-notes", role: "status" });
    this.formulas = element("div", { class: "calib-formulas" });
    this.position = element("span");
    this.reveal = button("Reveal", "R", () => this.conceal(false));
    this.hide = button("", "Whether each slide starts with its answers hidden", () => this.switchHiding());
    this.back = button("Back", "PageUp", () => this.turn(-1));
    this.forward = button("Next", "PageDown", () => this.turn(1));
    const exit = button("Exit", "Leave the lecture view", () => player.send("leave lecture", ""));
    player.root.prepend(element("div", { class: "calib-bar" }, this.title, this.reveal, this.hide, this.back, this.position, this.forward, exit), this.formulas, this.notes);
    player.root.classList.add("calib-lecture");
    this.listening = new AbortController();
    window.addEventListener("keydown", (event) => this.press(event), { capture: true, signal: this.listening.signal });
  }

  close() {
    this.listening.abort();
  }

  // `spec` is the server's, with the viewer's own turns on top. So a turn counts at once, however slow the reply.
  load(spec) {
    if (spec.slide !== this.spec?.slide || spec.hide !== this.spec.hide) this.conceal(spec.hide);
    this.spec = spec;
    setText(this.title, spec.title);
    setText(this.notes, spec.notes);
    setText(this.position, `${spec.slide} / ${spec.count}`);
    setText(this.hide, spec.hide ? "Stop hiding" : "Hide answers");
    this.back.disabled = spec.slide === 1;
    this.forward.disabled = spec.slide === spec.count;
  }

  // Copies formulas that the page has typeset, in type small enough for them to share a line.
  typeset(nodes) {
    const shown = JSON.stringify([innerWidth, innerHeight, document.fonts.status, ...nodes.map((node) => node.textContent)]);
    if (shown === this.typesetFor) return;
    this.typesetFor = shown;
    const { formulas } = this;
    formulas.replaceChildren(...nodes.map((node) => node.cloneNode(true)));
    for (const size of [1, 0.85, 0.7, 0.6, 0.5]) {
      formulas.style.fontSize = `${size}em`;
      if (formulas.scrollWidth <= formulas.clientWidth && formulas.offsetHeight <= innerHeight / 9) break;
    }
  }

  switchHiding() {
    this.load({ ...this.spec, hide: !this.spec.hide });
    this.player.send("hide", Number(this.spec.hide));
  }

  conceal(concealed) {
    this.concealed = concealed;
    this.reveal.hidden = !concealed;
    this.player.root.classList.toggle("calib-concealed", concealed);
    if (this.spec) this.player.refresh();
  }

  turn(direction) {
    const slide = this.spec.slide + direction;
    if (slide < 1 || slide > this.spec.count) return;
    for (const slider of this.player.sliders.values()) if (slider.held) slider.release();
    this.load({ ...this.spec, slide });
    this.player.send("slide", slide);
  }

  press(event) {
    if (!this.player.root.isConnected || event.ctrlKey || event.metaKey || event.altKey) return;
    const sliders = [...this.player.sliderRow.children].map((node) => this.player.sliders.get(node.dataset.slider));
    const at = sliders.findIndex((slider) => slider.range === document.activeElement);
    const current = sliders[Math.max(at, 0)];
    const choose = (offset) => sliders[at < 0 ? 0 : (at + offset + sliders.length) % sliders.length]?.range.focus();
    const nudge = (direction) => {
      current?.range.focus();
      current?.range.stepUp(direction);
      current?.slide();
    };
    const pages = { PageDown: () => (this.concealed ? this.conceal(false) : this.turn(1)), PageUp: () => this.turn(-1) };
    const others = {
      ArrowDown: () => choose(1),
      ArrowUp: () => choose(-1),
      ArrowRight: () => nudge(1),
      ArrowLeft: () => nudge(-1),
      p: () => current?.play.click(),
      r: () => this.conceal(!this.concealed),
    };
    const action = pages[event.key] ?? (event.target.type === "text" ? undefined : others[event.key] ?? others[event.key.toLowerCase()]);
    if (!action) return;
    event.preventDefault();
    action();
  }
}
