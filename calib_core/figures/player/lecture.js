// The lecture view's bar, words and keys. A presenter's clicker sends PageUp and PageDown.
const MOST_ABOVE_FIGURES = 220; // Letters. A longer question goes beside them.

class Lecture {
  constructor(player) {
    this.player = player;
    const button = (text, hint, action) => Object.assign(element("button", { type: "button", title: hint }, text), { onclick: action });
    this.title = element("h1");
    this.warnings = element("p", { class: "calib-lecture-notes", role: "status" });
    this.formulas = element("div", { class: "calib-formulas" });
    this.question = element("div");
    this.answer = element("div", { class: "calib-answer" });
    this.words = element("div", { class: "calib-words", tabindex: 0, role: "group", "aria-label": "Question" }, this.question, this.answer);
    this.notes = element("aside", { class: "calib-speaker", "aria-label": "Notes", hidden: "" });
    this.showNotes = button("Notes", "N", () => this.switchNotes());
    this.position = element("span");
    this.reveal = button("Reveal", "R", () => this.conceal(false));
    this.hide = button("", "Whether each slide starts with its answers hidden", () => this.switchHiding());
    this.back = button("Back", "PageUp", () => this.turn(-1));
    this.forward = button("Next", "PageDown", () => this.turn(1));
    const exit = button("Exit", "Leave the lecture view", () => player.send("leave lecture", ""));
    const bar = element("div", { class: "calib-bar" }, this.title, this.reveal, this.showNotes, this.hide, this.back, this.position, this.forward, exit);
    this.stage = element("div", { class: "calib-stage" });
    player.root.replaceWith(this.stage);
    this.stage.append(bar, this.words, player.root, this.notes);
    player.root.prepend(this.formulas, this.warnings);
    player.root.classList.add("calib-lecture");
    this.listening = new AbortController();
    const { signal } = this.listening;
    window.addEventListener("keydown", (event) => this.press(event), { capture: true, signal });
    window.addEventListener("resize", () => this.fit(), { signal });
    document.fonts.addEventListener("loadingdone", () => this.fit(), { signal });
  }

  close() {
    this.listening.abort();
  }

  // `spec` is the server's, with the viewer's own turns on top. So a turn counts at once, however slow the reply.
  load(spec) {
    if (spec.slide !== this.spec?.slide || spec.hide !== this.spec.hide || spec.asks !== this.spec.asks) this.conceal(spec.hide || spec.asks);
    this.spec = spec;
    this.write(spec);
    setText(this.title, spec.title);
    setText(this.warnings, spec.warnings);
    setText(this.position, `${spec.slide} / ${spec.count}`);
    setText(this.hide, spec.hide ? "Stop hiding" : "Hide answers");
    this.back.disabled = spec.slide === 1;
    this.forward.disabled = spec.slide === spec.count;
  }

  // The HTML is from course/prose.py, which lets none of an author's own through.
  write({ question, answer, notes, formulas }) {
    const written = JSON.stringify([question, answer, notes, formulas]);
    if (written === this.written) return;
    this.written = written;
    [this.question.innerHTML, this.answer.innerHTML, this.notes.innerHTML] = [question, answer, notes];
    for (const link of this.stage.querySelectorAll("a[href]")) link.target = "_blank";
    this.words.hidden = !question && !answer;
    this.showNotes.hidden = !notes;
    this.stage.classList.toggle("calib-wordy", this.words.textContent.length > MOST_ABOVE_FIGURES || Boolean(this.words.querySelector("li, img")));
    this.formulas.replaceChildren(...formulas.map((latex) => element("span", { class: "math" }, `\\displaystyle ${latex}`)));
    typeset(this.stage);
    this.fit();
  }

  // In type small enough for the formulas to share a line.
  fit() {
    const { formulas } = this;
    for (const size of [1, 0.85, 0.7, 0.6, 0.5]) {
      formulas.style.fontSize = `${size}em`;
      if (formulas.scrollWidth <= formulas.clientWidth && formulas.offsetHeight <= innerHeight / 9) break;
    }
  }

  switchNotes() {
    this.notes.hidden = !this.notes.hidden;
    this.showNotes.setAttribute("aria-pressed", !this.notes.hidden);
  }

  switchHiding() {
    this.load({ ...this.spec, hide: !this.spec.hide });
    this.player.send("hide", Number(this.spec.hide));
  }

  conceal(concealed) {
    this.concealed = concealed;
    this.reveal.hidden = !concealed;
    this.stage.classList.toggle("calib-concealed", concealed);
    if (this.spec) this.player.refresh();
  }

  turn(direction) {
    const slide = this.spec.slide + direction;
    if (slide < 1 || slide > this.spec.count) return;
    for (const slider of this.player.sliders.values()) if (slider.held) slider.release();
    const ready = this.player.ready.get(slide);
    // Until a slide's own words come, the last one's answer must not show as its answer.
    this.load({ ...(ready?.lecture ?? { ...this.spec, answer: "" }), hide: this.spec.hide, slide });
    if (ready) this.player.present(structuredClone(ready));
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
      n: () => this.switchNotes(),
      r: () => this.conceal(!this.concealed),
    };
    const action = pages[event.key] ?? (["text", "textarea"].includes(event.target.type) ? undefined : others[event.key] ?? others[event.key.toLowerCase()]);
    if (!action) return;
    event.preventDefault();
    action();
  }
}
