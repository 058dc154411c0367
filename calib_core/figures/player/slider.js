// A native range input, a box for an exact value, and a button that sweeps the range.
const KEY_REST_MS = 300;
const SWEEP_MS = 6000;
const PLAY = "M4 2l10 6-10 6z";
const PAUSE = "M3 2h4v12H3zM9 2h4v12H9z";

const DIGITS = String.raw`\d+(?:_\d+)*`;
const DECIMAL = new RegExp(`^[-+]?(?:${DIGITS}(?:[.,](?:${DIGITS})?)?|[.,]${DIGITS})(?:[eE][-+]?${DIGITS})?$`);
const THOUSANDS_OR_DECIMALS = /^[-+]?[1-9]\d{0,2},\d{3}(?:[eE][-+]?\d+)?$/;
const GROUPED = /^[-+]?\d{1,3}(?:[.,'’\s]\d{2,3})*[.,'’\s]\d{3}(?:[.,]\d+)?$/;

// The twin of calib_core/_util/numerals.py; one table tests both. Throws a RangeError that names the cause.
function typedNumber(text) {
  const plain = text.replace(/[−–]/g, "-").replace(/\p{Nd}/gu, digitValue).trim();
  if (/^[-+]?inf(inity)?$/i.test(plain)) return plain.startsWith("-") ? -Infinity : Infinity;
  const [top, ...bottom] = plain.replace(/%$/, "").split("/");
  const [dividend, divisor] = [typedDecimal(top.trim()), bottom.length ? typedDecimal(bottom.join("/").trim()) : 1];
  if (divisor === 0) throw new RangeError("it must be a number, and this divides by 0.");
  const value = dividend / divisor / (plain.endsWith("%") ? 100 : 1);
  if (Number.isNaN(value)) throw new RangeError("it must be a number, and these two are too large to divide.");
  return value;
}

function typedDecimal(text) {
  if (THOUSANDS_OR_DECIMALS.test(text)) {
    throw new RangeError(`${text} is ambiguous: with that comma it could be ${text.replace(",", "")} or ${text.replace(",", ".")}. Write one of these.`);
  }
  if (DECIMAL.test(text)) return Number(text.replace(",", ".").replaceAll("_", ""));
  if (GROUPED.test(text)) throw new RangeError("it must be written without thousands separators.");
  throw new RangeError("it must be a number, such as 0.25, 1/4 or 25%.");
}

// Unicode keeps each script's digits in a run from 0 to 9.
function digitValue(digit) {
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0) - before - 1))) before++;
  return before % 10;
}

function rounded(value) {
  return Number(value.toPrecision(12));
}

class SliderView {
  // `moved` is called on every change and when the motion ends, and `settled(value, symbol)` when the viewer lets go of
  // a slider that they moved. `refused` says if a stop gives no figure.
  constructor(key, moved, settled, refused) {
    Object.assign(this, { moved, settled, refused, pointerDown: false, resting: 0, sweep: 0 });
    this.symbol = element("b");
    this.meaning = element("span");
    this.range = element("input", { type: "range" });
    this.box = new TypedText({}, (text) => this.type(text));
    this.play = element("button", { type: "button", class: "calib-play" }, icon(PLAY));
    this.problem = element("small", { role: "alert", "data-problem": key });
    const name = element("div", { class: "calib-slider-name" }, this.symbol, this.meaning);
    this.node = element("div", { class: "calib-slider", "data-slider": key }, name, this.range, this.box.node, this.play, this.problem);

    this.range.addEventListener("pointerdown", () => this.grab());
    this.range.addEventListener("input", () => this.slide());
    this.play.addEventListener("click", () => (this.sweep ? this.pause() : this.startSweep()));
  }

  get held() {
    return Boolean(this.pointerDown || this.resting || this.sweep);
  }

  load(spec) {
    this.spec = spec;
    const name = `${spec.symbol}, ${spec.meaning}`;
    setText(this.symbol, spec.symbol);
    setText(this.meaning, spec.meaning);
    this.range.setAttribute("aria-label", name);
    this.box.node.setAttribute("aria-label", `Exact value of ${spec.symbol}`);
    this.play.setAttribute("aria-label", `Sweep ${spec.symbol}`);
    this.play.title = `Sweep ${spec.symbol}`;
    this.range.dataset.steps = Math.round((spec.high - spec.low) / spec.step);
    // Finer positions let the hand reach a stop between the steps.
    if (!this.held) Object.assign(this.range, { min: spec.low, max: spec.high, step: spec.step / (spec.extra === null ? 1 : 10) });
  }

  // The box shows the value in use, unless it holds typing, or a text that is no number.
  show(value) {
    if (value !== this.value && this.mistyped) this.explain("");
    this.value = value;
    this.range.value = value;
    if (this.mistyped) return;
    const short = Number(value.toPrecision(String(value).includes("e") ? 2 : 10));
    const text = Math.abs(short) >= 1e6 ? short.toExponential() : String(short);
    this.box.show(text);
    // A wider box would move the slider under the hand.
    if (!this.held) this.box.node.style.minWidth = `${Math.min(text.length, 12) + 2}ch`;
  }

  explain(problem) {
    this.mistyped = Boolean(problem);
    setText(this.problem, problem);
  }

  // The server's reason for not taking the last value, or nothing.
  refuse(refusal) {
    if (!this.mistyped) setText(this.problem, refusal ? `${refusal.label} = ${refusal.value} was not applied. ${refusal.message.replace(/^it /, "It ")}` : "");
  }

  // For a drag in a figure: `hold`, then `takeNear` for each move, then `letGo`, which says whether it has moved.
  hold() {
    this.stopSweep();
    Object.assign(this, { pointerDown: true, heldAt: this.value });
  }

  takeNear(value) {
    this.range.value = value;
    this.take(this.range.valueAsNumber);
    return this.value;
  }

  letGo() {
    this.pointerDown = this.slid = this.touched = false;
    this.moved();
    return this.value !== this.heldAt;
  }

  grab() {
    TypedText.commitAll();
    this.stopSweep();
    this.pointerDown = true;
    const listening = new AbortController();
    // A browser may cancel the pointer and go on with a touch drag, so a touch ends by its own events.
    const end = (event) => {
      if (event.type === "pointercancel" && event.pointerType === "touch") return;
      listening.abort();
      this.release();
    };
    for (const type of ["pointerup", "pointercancel", "touchend", "touchcancel", "blur"]) {
      window.addEventListener(type, end, { signal: listening.signal });
    }
  }

  slide() {
    this.stopSweep();
    this.take(this.range.valueAsNumber, !this.pointerDown);
    if (this.pointerDown) return;
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.release(), KEY_REST_MS);
    TypedText.unsent.add(this);
  }

  // Keys that have yet to rest, and a sweep, are settled before whatever the viewer does next.
  commit() {
    this.release();
  }

  take(position, byKey = false) {
    this.slid = this.touched = true;
    this.explain("");
    this.show(this.usableStop(rounded(position), byKey));
    this.moved();
  }

  get stops() {
    const { low, high, step, extra } = this.spec;
    const steps = Array.from({ length: Math.round((high - low) / step) + 1 }, (_, index) => low + index * step);
    return [...steps.map((stop) => (Math.abs(stop) > 1e-9 * step ? rounded(stop) : 0)), ...(extra === null ? [] : [extra])];
  }

  // A key goes on past a stop that gives no figure. A pointer keeps to the side that it came from, so nothing flickers.
  usableStop(wanted, byKey) {
    const { step, gaps, extra, only_stops: onlyStops } = this.spec;
    const usable = (stop) => !gaps.includes(stop) && !this.refused(stop);
    if (!onlyStops && extra === null && usable(wanted)) return wanted;
    const stops = this.stops.filter(usable);
    const beyond = (from) => (stop) => (stop - from) * (wanted - this.value) > 0;
    const distance = (stop) => Math.round((1e6 * Math.abs(stop - wanted)) / step);
    const [onward, past] = [beyond(this.value), beyond(wanted)];
    const candidates = byKey && stops.some(onward) ? stops.filter(onward) : stops;
    return candidates.sort((one, other) => distance(one) - distance(other) || past(one) - past(other))[0] ?? this.value;
  }

  type(text) {
    let value;
    try {
      value = typedNumber(text);
    } catch (error) {
      return this.explain(`${this.spec.symbol}: ${error.message}`);
    }
    const [low, high] = this.spec.limits ?? [this.spec.low, this.spec.high];
    if (!(value >= low && value <= high)) {
      // Left in the box, a number could be taken for the one that the figures show.
      this.explain("");
      this.show(this.value);
      return this.explain(`${this.spec.symbol} = ${text.trim()} was not applied. It must be a number from ${low} to ${high}.`);
    }
    this.explain("");
    Object.assign(this, { slid: false, touched: true });
    this.show(this.spec.only_stops ? this.usableStop(value, false) : value);
    if (this.value !== value) setText(this.problem, `The nearest step to ${text.trim()} is ${this.value}.`);
    this.moved();
    return this.release();
  }

  startSweep() {
    TypedText.commitAll();
    TypedText.unsent.add(this);
    const { low, high, step } = this.spec;
    // A sweep that was paused goes on from there. Any other covers the whole range.
    const start = this.pausedAt === this.value && this.value < high ? this.value : low;
    const began = performance.now();
    this.play.replaceChildren(icon(PAUSE));
    const advance = () => {
      this.range.value = Math.min(high, start + ((performance.now() - began) / SWEEP_MS) * (high - low));
      const position = this.range.valueAsNumber;
      this.take(position);
      if (position > high - step / 2) this.release();
      else this.sweep = requestAnimationFrame(advance);
    };
    advance();
  }

  pause() {
    this.release();
    this.pausedAt = this.value;
  }

  stopSweep() {
    if (!this.sweep) return;
    cancelAnimationFrame(this.sweep);
    this.sweep = 0;
    this.play.replaceChildren(icon(PLAY));
  }

  release() {
    TypedText.unsent.delete(this);
    this.stopSweep();
    clearTimeout(this.resting);
    this.resting = 0;
    this.pointerDown = false;
    // Frames that refuse this stop may have come since it was reached. A typed value goes to the server as it is.
    if (this.slid && this.usableStop(this.value, false) !== this.value) this.take(this.value);
    const { touched } = this;
    this.slid = this.touched = false;
    this.moved();
    if (touched) this.settled(this.value, this.spec.symbol);
  }
}
