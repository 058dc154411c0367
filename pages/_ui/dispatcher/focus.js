// Streamlit makes a control's place anew whenever something appears above it. This keeps the focus, and the typing.
const MOST_WAIT = 2000;

class Focus {
  constructor() {
    // Between its two places a control waits here, unseen, so that no key that is pressed meanwhile is lost.
    this.shelter = element("div", { class: "calib-shelter" });
    document.body.append(this.shelter);
    // It runs before the next key can arrive, and only while a control has the focus.
    this.watcher = new MutationObserver(() => this.rescue());
    window.addEventListener("pointerdown", (event) => (this.isLeft = !this.control?.contains(event.target)), true);
    window.addEventListener("keydown", (event) => (this.isLeft = event.key === "Escape"), true);
    window.addEventListener("focusin", (event) => this.follow(event.target), true);
  }

  follow(target) {
    Object.assign(this, { target, isLeft: false, control: target?.closest?.(".calib-control") });
    if (this.control) this.watcher.observe(document.body, { childList: true, subtree: true });
    else this.watcher.disconnect();
  }

  rescue() {
    const { control, target } = this;
    if (control.isConnected || document.activeElement !== document.body) return;
    const typing = (use) => TypedText.unsent.forEach((box) => control.contains(box.node) && use(box));
    // The visitor has closed the menu that held it.
    if (this.isLeft) return typing((box) => box.commit());
    this.place(control, this.shelter);
    // A control that has gone for good takes its half-typed text with it.
    setTimeout(() => {
      if (control.parentNode !== this.shelter) return;
      if (this.target === target) this.follow(null);
      typing((box) => TypedText.unsent.delete(box));
      control.remove();
    }, MOST_WAIT);
  }

  place(control, parent) {
    const hadFocus = control === this.control && !this.isLeft && [this.target, document.body].includes(document.activeElement);
    parent.append(control);
    if (hadFocus) this.target.focus({ preventScroll: true });
  }
}
