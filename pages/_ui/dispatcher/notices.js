// What must be seen wherever the visitor is looking: a refusal whose control is out of sight, and a lost connection.
// A message that has been in view for this long counts as read, even when its control has left the screen.
const READING_MS = 2000;
// A shorter break in the connection is not mentioned, unless something waits to be sent.
const BREAK_MS = 3000;

class Notices {
  constructor(dispatcher) {
    Object.assign(this, { dispatcher, dismissed: new Set() });
    this.node = element("div", { class: "calib-notices" });
    document.body.append(this.node);
    dispatcher.listeners.add(() => setTimeout(() => this.update(), 100));
    // A menu that closes, or a scroll, can take a message out of sight.
    setInterval(() => this.update(), 400);
  }

  update() {
    const { dispatcher } = this;
    const standing = dispatcher.refusals.filter(({ page }) => page === dispatcher.visit.page);
    const texts = standing.map(({ label, message }) => `That change was not applied. ${sentence(label, message)}`);
    this.dismissed = new Set(texts.filter((text) => this.dismissed.has(text)));
    // Once read beside its control, a message need not follow the visitor down the page.
    const unseen = texts.filter((text, at) => {
      const place = [...document.querySelectorAll("[data-problem]")].find((node) => node.dataset.problem === standing[at].name && node.textContent);
      if (place && inView(place)) {
        if (place.seen !== text) Object.assign(place, { seen: text, since: performance.now() });
        if (performance.now() - place.since > READING_MS) this.dismissed.add(text);
      }
      return !(place?.seen === text && place.offsetParent) && !this.dismissed.has(text);
    });
    if (dispatcher.connected) this.connectedAt = performance.now();
    else if (dispatcher.queue.length || performance.now() - this.connectedAt > BREAK_MS) unseen.push("Not connected. What you do will be applied when the connection returns.");
    if (unseen.join() === this.shown) return;
    this.shown = unseen.join();
    this.node.replaceChildren(...unseen.map((text) => this.notice(text)));
  }

  notice(text) {
    const close = element("button", { type: "button", "aria-label": "Dismiss" }, "×");
    close.onclick = () => {
      this.dismissed.add(text);
      close.parentNode.remove();
    };
    return element("div", { role: "alert" }, element("span", {}, text), close);
  }
}

// The server's messages about a bare value start with "it".
function sentence(label, message) {
  if (!label) return message;
  return message.startsWith("it ") ? label + message.slice(2) : `${label}: ${message}`;
}

function inView(node) {
  const { top, bottom, height } = node.getBoundingClientRect();
  return height > 0 && top >= 0 && bottom <= innerHeight;
}
