// The lecture view's bar, words and keys. A presenter's clicker sends PageUp and PageDown.
const MOST_ABOVE_FIGURES = 220; // Letters. A longer question goes beside them.
const MOST_IN_A_NARROW_COLUMN = 320;

class Lecture {
  constructor(player) {
    this.player = player;
    const button = (text, hint, action) => Object.assign(element("button", { type: "button", title: hint }, text), { onclick: action });
    this.title = element("h1");
    this.warnings = element("p", { class: "calib-lecture-notes", role: "status" });
    this.formulas = element("div", { class: "calib-formulas" });
    this.text = element("div", { class: "calib-slide-text" });
    this.question = element("div", { class: "calib-question" });
    this.answer = element("div", { class: "calib-answer" });
    this.words = element("div", { class: "calib-words", tabindex: 0, role: "group", "aria-label": "Words" }, this.text, this.question, this.answer);
    this.notes = element("aside", { class: "calib-speaker", "aria-label": "Notes", hidden: "" });
    this.showNotes = button("Notes", "N", () => this.switchNotes());
    this.trial = new Trial(player);
    this.tryLoss = button("Try a loss", "L", () => this.trial.open());
    this.ownLoss = button("Back to its own loss", "O", () => this.trial.send(""));
    this.position = element("span");
    this.reveal = button("Reveal", "R", () => this.conceal(false));
    this.hide = button("", "Whether each slide starts with its answers hidden", () => this.switchHiding());
    this.back = button("Back", "PageUp", () => this.step(-1));
    this.forward = button("Next", "PageDown", () => this.step(1));
    const exit = button("Exit", "Leave the lecture view", () => player.send("leave lecture", ""));
    const bar = element("div", { class: "calib-bar" }, this.title, this.reveal, this.ownLoss, this.tryLoss, this.showNotes, this.hide, this.back, this.position, this.forward, exit);
    this.stage = element("div", { class: "calib-stage" });
    player.root.replaceWith(this.stage);
    this.stage.append(bar, this.words, player.root, this.notes, this.trial.node);
    player.root.prepend(this.formulas, this.warnings);
    player.root.classList.add("calib-lecture");
    // The next slide's formulas must not depend on the network.
    for (const font of document.fonts) if (/KaTeX_(Main|Math|Size|AMS)/.test(font.family)) font.load().catch(() => {});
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
    const before = this.spec;
    this.spec = spec;
    // A slide that is gone back to is shown whole.
    if (spec.slide !== before?.slide) this.shownSteps = spec.slide === before?.slide - 1 ? Infinity : 1;
    this.conceal(["slide", "hide", "asks"].some((key) => spec[key] !== before?.[key]) ? spec.hide || spec.asks : this.concealed);
    this.write(spec);
    this.showSteps();
    this.tryLoss.hidden = !spec.can_try;
    this.ownLoss.hidden = !spec.tried;
    setText(this.title, spec.title);
    setText(this.warnings, spec.warnings);
    setText(this.position, `${spec.slide} / ${spec.count}`);
    setText(this.hide, spec.hide ? "Stop hiding" : "Hide answers");
  }

  // A short text gives way to a figure that needs the room.
  showFigure({ charts, sliders, texts }) {
    this.stage.classList.toggle("calib-text-alone", !charts.length && !texts.headline);
    this.stage.classList.toggle("calib-brief", this.isBrief && (charts.length > 1 || sliders.length > 2));
    this.fit();
  }

  showSteps() {
    const { slide, count, steps } = this.spec;
    [...this.text.children].forEach((step, at) => step.classList.toggle("calib-to-come", at >= this.shownSteps));
    this.question.classList.toggle("calib-to-come", this.shownSteps < steps.length);
    this.answer.classList.toggle("calib-to-come", this.shownSteps < steps.length);
    this.back.disabled = slide === 1 && Math.min(this.shownSteps, steps.length) < 2;
    this.forward.disabled = slide === count && this.shownSteps >= steps.length;
  }

  // Through the text's steps, and then to another slide.
  step(direction) {
    const wanted = Math.min(this.shownSteps, this.spec.steps.length) + direction;
    if (wanted < 1 || wanted > this.spec.steps.length || !this.spec.steps.length) return this.turn(direction);
    this.shownSteps = wanted;
    return this.showSteps();
  }

  // The HTML is from course/prose.py, which lets none of an author's own through.
  write({ steps, question, answer, notes, formulas }) {
    const written = JSON.stringify([steps, question, answer, notes, formulas]);
    if (written === this.written) return;
    this.written = written;
    [this.question.innerHTML, this.answer.innerHTML, this.notes.innerHTML] = [question, answer, notes];
    this.text.replaceChildren(...steps.map((html) => Object.assign(element("div"), { innerHTML: html })));
    for (const link of this.stage.querySelectorAll("a[href]")) link.target = "_blank";
    this.words.hidden = !question && !answer && !steps.length;
    this.showNotes.hidden = !notes;
    this.isBrief = this.words.textContent.length < MOST_IN_A_NARROW_COLUMN && !this.words.querySelector("div.math, table, img");
    this.stage.classList.toggle("calib-wordy", steps.length > 0 || this.words.textContent.length > MOST_ABOVE_FIGURES || Boolean(this.words.querySelector("li, img")));
    this.formulas.replaceChildren(...formulas.map((latex) => element("span", { class: "math" }, `\\displaystyle ${latex}`)));
    typeset(this.stage);
    this.fit();
  }

  // In type small enough for the words to fit their column, and for the formulas to share a line.
  fit() {
    const { formulas, words } = this;
    for (const size of [1, 0.93, 0.86, 0.8, 0.72, 0.64]) {
      words.style.fontSize = `${size}em`;
      if (words.scrollHeight <= words.clientHeight + 1 && words.scrollWidth <= words.clientWidth) break;
    }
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
    this.concealsFigure = concealed && !this.spec.shows_figure;
    this.reveal.hidden = !concealed;
    this.stage.classList.toggle("calib-concealed", concealed);
    this.stage.classList.toggle("calib-blanked", this.concealsFigure);
    this.player.refresh();
  }

  turn(direction) {
    const slide = this.spec.slide + direction;
    if (slide < 1 || slide > this.spec.count) return;
    for (const slider of this.player.sliders.values()) if (slider.held) slider.release();
    this.trial.close();
    const ready = this.player.ready.get(slide);
    // Until a slide's own words come, the last one's answer must not show as its answer.
    this.load({ ...(ready?.lecture ?? { ...this.spec, answer: "", steps: [], tried: "" }), hide: this.spec.hide, slide });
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
    const pages = { PageDown: () => (this.concealed && this.shownSteps >= this.spec.steps.length ? this.conceal(false) : this.step(1)), PageUp: () => this.step(-1) };
    const charts = [...this.player.charts.values()];
    const others = {
      ArrowDown: () => choose(1),
      ArrowUp: () => choose(-1),
      ArrowRight: () => nudge(1),
      ArrowLeft: () => nudge(-1),
      p: () => current?.play.click(),
      n: () => this.switchNotes(),
      l: () => this.spec.can_try && this.trial.open(),
      o: () => this.spec.tried && this.trial.send(""),
      e: () => this.player.enlarge(charts[charts.indexOf(this.player.large) + 1] ?? null),
      r: () => this.conceal(!this.concealed),
    };
    const action = pages[event.key] ?? (["text", "textarea"].includes(event.target.type) ? undefined : others[event.key] ?? others[event.key.toLowerCase()]);
    if (!action) return;
    event.preventDefault();
    action();
  }
}
