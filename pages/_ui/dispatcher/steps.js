// The browser's history. Each action gets an entry at once, so that Back right after it undoes just that action.
// The entry gets its address when the server has answered.
const KEPT_STEPS = 100;

class Steps {
  constructor(dispatcher) {
    // The app's root is a published page's base, or else where Streamlit's own bundle came from.
    this.isPublished = "calibCourse" in document.documentElement.dataset;
    const bundle = () => document.querySelector('script[src*="static/js/"]').src.replace(/(.*)static\/js\/.*/, "$1");
    this.root = new URL(this.isPublished ? document.baseURI : bundle()).pathname;
    this.embedding = [...new URLSearchParams(location.search)].filter(([key]) => key.startsWith("embed"));
    // Entries made before a reload have another id.
    Object.assign(this, { dispatcher, id: Math.random(), current: 0, addresses: new Map([[0, this.located]]), joined: new Map() });
    history.replaceState({ id: this.id, serial: 0 }, "");
    this.left = this.located;
    window.addEventListener("popstate", (event) => this.land(event), true);
  }

  get located() {
    return location.pathname.slice(this.root.length).replace(/\/?(index\.html)?$/, "") + location.search;
  }

  href(address) {
    // On a plain file server, each page is a folder.
    const url = new URL(this.root + (this.isPublished ? address.replace(/^\w+/, "$&/") : address), location.href);
    for (const [key, value] of this.embedding) if (!url.searchParams.has(key, value)) url.searchParams.append(key, value);
    return url.href;
  }

  push(serial) {
    if (this.leaving) return this.join(serial);
    this.current = serial;
    history.pushState({ id: this.id, serial }, "");
  }

  // Typing that Back has interrupted belongs to the entry that was left. An entry of its own would cut off Forward.
  join(serial) {
    this.joined.set(serial, this.current);
    this.addresses.delete(this.current);
  }

  // Only the present entry's address can be written. So those of quick steps are also kept where a reload finds them.
  keep() {
    try {
      sessionStorage.setItem(`calib-steps ${this.id}`, JSON.stringify([...this.addresses].slice(-KEPT_STEPS)));
    } catch {}
  }

  recall(state) {
    try {
      return new Map(JSON.parse(sessionStorage.getItem(`calib-steps ${state.id}`))).get(state.serial);
    } catch {
      return undefined;
    }
  }

  // Takes the address that each action has led to. Returns whether an action was waiting for one.
  learn(addresses) {
    for (const [serial, address] of addresses) if (serial) this.addresses.set(this.joined.get(serial) ?? serial, address);
    this.keep();
    const waiting = this.dispatcher.queue.filter((action) => action.page === undefined && this.addresses.has(action.step));
    for (const action of waiting) Object.assign(action, opening(this.addresses.get(action.step)));
    this.show();
    return waiting.length > 0;
  }

  show() {
    const address = this.addresses.get(this.current);
    if (address === undefined) return;
    const [wanted, present] = [this.href(address), location.href.split("#")[0]];
    if (wanted !== present) history.replaceState(history.state, "", wanted);
    this.left = this.located;
  }

  land(event) {
    event.stopImmediatePropagation(); // Streamlit would run the page again on its own.
    this.leaving = true;
    TypedText.commitAll();
    this.leaving = false;
    const earlier = event.state?.id === this.id ? undefined : this.recall(event.state);
    if (earlier !== undefined) history.replaceState(history.state, "", this.href(earlier));
    const [from, step] = [this.current, event.state?.id === this.id ? event.state.serial : undefined];
    const address = step === undefined ? this.located : this.addresses.get(step);
    const unchanged = !this.dispatcher.queue.length && (address === this.addresses.get(from) || (step === undefined && address === this.left));
    this.current = step;
    this.show();
    this.left = this.located;
    if (!unchanged) return this.dispatcher.add(address === undefined ? { step } : opening(address));
    // An action that left the address as it was, such as a refused one, is no step to go back over.
    if (step !== undefined && from !== undefined && step !== from) history.go(Math.sign(step - from));
  }
}

function opening(address) {
  const [, page, value] = address.match(/^([^?]*?)\/?(?:\?(.*))?$/s);
  return { page, name: "open", value: value ?? "" };
}
