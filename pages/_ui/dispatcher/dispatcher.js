// Numbers the visitor's actions, and sends them until the server has answered them. See navigation/visit.py.
class Dispatcher {
  constructor() {
    // The server has applied the first `answered` actions, which led to `visit`. `queue` holds the rest.
    Object.assign(this, { answered: 0, visit: null, queue: [], listeners: new Set() });
    this.steps = new Steps(this);
    this.app = document.querySelector("[data-test-connection-state]");
    new MutationObserver(() => this.flush()).observe(this.app, { attributeFilter: ["data-test-connection-state"] });
    // A reply may move a button while it is held down. The click then still goes to it.
    window.addEventListener("pointerdown", (event) => {
      if (event.isTrusted) event.target.closest?.("button, summary, .calib-control a, .calib-option")?.setPointerCapture(event.pointerId);
    }, true);
  }

  get connected() {
    return this.app.dataset.testConnectionState === "CONNECTED";
  }

  get refusals() {
    const all = this.visit?.refusals ?? [];
    return all.map(([[page, name, value, label], message, pointer]) => ({ page, name, value, label, message, pointer }));
  }

  // Returns the action's number.
  act(action) {
    TypedText.commitAll();
    const serial = this.add(action);
    this.steps.push(serial);
    return serial;
  }

  add(action) {
    this.queue.push(action);
    this.flush();
    return this.answered + this.queue.length;
  }

  // Every message holds all that is unanswered, so it does not matter which of them arrive.
  flush() {
    document.documentElement.dataset.calibUnanswered = this.queue.length;
    const unknown = this.queue.findIndex((action) => action.page === undefined);
    const actions = this.queue.slice(0, unknown < 0 ? undefined : unknown);
    if (this.connected && this.visit && (actions.length || this.forgotten)) {
      this.send("message", { serial: this.answered, visit: this.visit, actions });
    }
    for (const listener of this.listeners) listener();
  }

  receive({ serial, visit, addresses, more, course }) {
    // Streamlit has dropped the last message, and the server has gone back to the link that the visit began with.
    this.forgotten = serial < this.answered;
    if (this.forgotten) return this.flush();
    const before = this.visit;
    this.queue.splice(0, serial - this.answered);
    Object.assign(this, { answered: serial, visit });
    if (before && before.page !== visit.page) scrollToTop();
    const resolved = this.steps.learn(addresses);
    before ? this.keepWork(before) : this.recallWork(course);
    document.documentElement.dataset.calibUnanswered = this.queue.length;
    if (resolved || more) this.flush();
    else for (const listener of this.listeners) listener();
  }

  keepWork(before) {
    const [was, now] = [before.work, this.visit.work];
    if (Object.keys(was).length && !Object.keys(now).length) this.progress.clear();
    else this.progress.keepChanges(was, now);
  }

  // The address that this leads to replaces the one that was opened.
  recallWork(course) {
    const { root, isPublished } = this.steps;
    this.progress = isPublished ? new Progress(root.replace(/app\/$/, ""), `site ${course}`) : new Progress(root, course);
    const value = String(new URLSearchParams(this.progress.stored ?? {}));
    if (!value) return;
    const serial = this.add({ page: this.visit.page, name: "recall", value });
    if (["lessons", "exercises"].includes(this.visit.page)) this.steps.join(serial);
  }
}

function scrollToTop() {
  document.querySelector("[data-testid=stMain]").scrollTo(0, 0);
}
