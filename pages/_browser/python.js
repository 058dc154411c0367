// The page's end of the worker: it shows how far Python has loaded, and ends a worker that has stopped answering.
// Python stops itself at its own limit wherever it can. This is for where it cannot.
const MOST_SILENT_MS = 30000;

class Python {
  // `request()` gives what to ask. `on` has a function for each kind of reply, and `unable`.
  constructor(runtime, request, on) {
    Object.assign(this, { runtime, request, on, number: 0, bar: document.getElementById("loading") });
    this.start();
  }

  start() {
    this.isReady = false;
    this.showLoading("Starting Python. What you enter meanwhile will be answered.", 0);
    this.worker = new Worker(this.runtime.worker, { type: "module" });
    this.worker.onmessage = ({ data }) => this.receive(data);
    this.worker.onerror = () => this.receive({ kind: "failed" });
    this.worker.postMessage({ ...this.runtime, root: document.baseURI });
  }

  ask(more = {}) {
    document.body.dataset.testScriptState = "running";
    this.worker.postMessage({ ...this.request(), ...more, number: ++this.number });
  }

  showLoading(text, share) {
    this.bar.hidden = !text;
    if (text) setText(this.bar.firstChild, text);
    share === undefined ? this.bar.lastChild.removeAttribute("value") : (this.bar.lastChild.value = share);
  }

  receive({ kind, content }) {
    clearTimeout(this.alarm);
    if (kind === "failed") return this.isReady ? this.restart() : this.giveUp(content);
    if (kind === "loading") this.bar.lastChild.value = content;
    if (kind === "ready") this.isReady = true;
    if (kind === "began") this.isAnswered = false;
    if (kind === "tree") this.isAnswered = true;
    if (kind === "tree" || kind === "fetching") this.showLoading(content === true && "Fetching a part that is needed for the first time.");
    if (kind === "ended" && content === this.number) document.body.dataset.testScriptState = "notRunning";
    if (!["loading", "ready", "ended"].includes(kind) && content !== true) this.alarm = setTimeout(() => this.restart(), MOST_SILENT_MS);
    this.on[kind]?.(content);
  }

  // What was not answered is refused, and so stays in its box. Work that nobody waited for is given up.
  restart() {
    const [overran, isStuck] = [!this.isAnswered, this.restartedAt === this.number && !this.isAnswered];
    if (isStuck) return this.giveUp("The page could not be drawn.");
    this.worker.terminate();
    if (!overran) this.on.abandoned();
    this.start();
    this.ask({ overran, hurried: true });
    this.restartedAt = this.number;
  }

  giveUp(cause) {
    this.worker.terminate();
    this.showLoading("");
    this.on.unable(cause);
  }
}
