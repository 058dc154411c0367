// The pages' controls. Each shows the visitor's own last entry until the server has answered it.
class Control {
  constructor(dispatcher, spec) {
    Object.assign(this, { dispatcher, spec, serial: 0 });
    this.id = `calib-control-${++Control.count}`;
    this.problem = element("small", { role: "alert", id: `${this.id}-problem`, class: "calib-problem" });
    this.node = element("div", { class: `calib-control calib-${spec.kind}` });
    this.node.append(...this.build(), this.problem);
  }

  static count = 0;

  act(value, { name = this.spec.name, typed = false } = {}) {
    this.serial = this.dispatcher.act({ page: this.spec.page, name, value, label: this.spec.short ?? this.spec.label, typed });
  }

  load(spec) {
    this.spec = spec;
    if (this.caption) setText(this.caption, spec.label);
    if (spec.serial >= this.serial) this.show(spec);
    this.showProblem();
  }

  get refusal() {
    const names = this.spec.problems ?? [this.spec.name];
    return this.dispatcher.refusals.find(({ page, name }) => page === this.spec.page && names.includes(name));
  }

  showProblem() {
    const { refusal } = this;
    this.problem.dataset.problem = refusal?.name ?? "";
    setText(this.problem, refusal ? sentence(refusal.label, refusal.message) : "");
  }

  // The label above a field, with its help.
  heading() {
    this.caption = element("label", { for: this.id });
    return element("div", { class: this.spec.hidden_label ? "calib-unseen" : "calib-label" }, this.caption, ...this.help());
  }

  help() {
    if (!this.spec.help) return [];
    return [dropDown({ class: "calib-help" }, element("summary", { "aria-label": "Help" }, "?"), element("p", {}, this.spec.help))];
  }

  // Whether a part of the spec differs from when this was last asked. What is rebuilt needlessly loses its focus.
  changed(part) {
    const [before, now] = [this.built, JSON.stringify(part)];
    this.built = now;
    return now !== before;
  }
}

class TextControl extends Control {
  build() {
    this.box = new TypedText({ id: this.id, "aria-describedby": this.problem.id }, (text) => this.act(text, { typed: true }), this.spec.takes_lines);
    for (const type of ["input", "click", "blur"]) this.box.node.addEventListener(type, () => this.fit(type !== "blur"));
    this.box.node.addEventListener("keydown", ({ key }) => this.fit(!["Enter", "Escape", "Tab"].includes(key)));
    return [this.heading(), this.box.node];
  }

  // Pasted code shows its first lines, and opens over the page while it is edited.
  fit(isOpen = this.isOpen) {
    const { node } = this.box;
    const lines = node.value.split("\n").length;
    node.style.setProperty("--lines", lines);
    node.className = lines < 2 ? "" : isOpen ? "calib-lines calib-open" : "calib-lines";
    if (this.isOpen && !isOpen && lines > 1) node.scrollTo(0, 0);
    this.isOpen = isOpen;
  }

  show({ value, placeholder, refused }) {
    this.box.show(value);
    this.fit();
    this.box.node.placeholder = placeholder;
    this.box.node.setAttribute("aria-invalid", refused);
  }
}

// A refusal with its pointer, across the page, for a box that is too narrow to hold it.
class ProblemControl extends Control {
  build() {
    return [];
  }

  show() {}

  showProblem() {
    const { refusal } = this;
    if (!this.changed(refusal ?? null)) return;
    this.problem.className = refusal ? "calib-message calib-error" : "calib-problem";
    this.problem.dataset.problem = refusal?.name ?? "";
    const pointer = refusal?.pointer ? [element("pre", {}, refusal.pointer)] : [];
    this.problem.replaceChildren(...(refusal ? [refusal.message.startsWith("it ") ? sentence("The formula", refusal.message) : refusal.message, ...pointer] : []));
  }
}

class SelectControl extends Control {
  build() {
    this.select = element("select", { id: this.id });
    this.select.onchange = () => this.act(this.select.value);
    this.node.classList.add(`calib-${this.spec.look}`);
    return [this.heading(), this.select];
  }

  show({ options, value }) {
    if (this.changed(options)) {
      this.select.replaceChildren();
      for (const [key, text, group] of options) {
        if (group && this.select.lastChild?.label !== group) this.select.append(element("optgroup", { label: group }));
        (group ? this.select.lastChild : this.select).append(element("option", { value: key }, text));
      }
    }
    this.select.value = value;
  }
}

class SwitchControl extends Control {
  build() {
    this.input = element("input", { type: "checkbox", role: "switch" });
    this.input.onchange = () => this.act(this.input.checked ? "1" : "0");
    this.caption = element("span");
    return [element("div", { class: "calib-label" }, element("label", { class: "calib-option" }, this.input, this.caption), ...this.help())];
  }

  show({ value, disabled }) {
    Object.assign(this.input, { checked: value, disabled });
  }
}

// Options side by side: radio buttons, or check boxes where `value` is a list.
class OptionsControl extends Control {
  build() {
    this.several = Array.isArray(this.spec.value);
    this.group = element("div", { role: this.several ? "group" : "radiogroup", "aria-label": this.spec.label });
    return [this.group];
  }

  show({ options, value, name, page }) {
    if (this.changed(options)) {
      this.inputs = options.map(([key]) => element("input", { type: this.several ? "checkbox" : "radio", name: `${page}/${name}`, value: key }));
      for (const input of this.inputs) {
        input.onchange = () => this.act(input.value, this.several ? { name: `${input.checked ? "add to" : "remove from"} ${name}` } : {});
      }
      this.group.replaceChildren(...options.map(([, text], at) => element("label", { class: "calib-option" }, this.inputs[at], element("span", {}, text))));
    }
    for (const input of this.inputs) input.checked = [value].flat().includes(input.value);
  }
}

// One radio button of a group, for a choice whose text Streamlit typesets beside it.
class ChoiceControl extends Control {
  build() {
    this.input = element("input", { type: "radio", name: this.spec.name });
    this.input.onchange = () => ChoiceControl.picked.set(this.spec.name, this.dispatcher.act({ page: this.spec.page, name: this.spec.name, value: this.spec.value }));
    return [element("label", { class: "calib-option" }, this.input)];
  }

  static picked = new Map();

  show({ name, label, checked, serial }) {
    this.input.setAttribute("aria-label", label);
    if (serial >= (ChoiceControl.picked.get(name) ?? 0)) this.input.checked = checked;
  }
}

// Whether it is left over from before the figures that are on the screen. See shell.css.
const isOutdated = (node) => node.closest("[data-calib-drawn] [data-stale=true]");

class ButtonControl extends Control {
  build() {
    this.caption = element("button", { type: "button" });
    this.caption.onclick = (event) => {
      // The second half of a double click is not for a button that a reply has put under the pointer.
      if (isOutdated(this.node) || (event.detail > 1 && ButtonControl.last !== this)) return;
      ButtonControl.last = this;
      this.act(this.spec.value);
      if (this.spec.brings) this.bring(this.spec.brings, this.serial);
    };
    return [this.caption];
  }

  // Gives up when the visitor does something else, or when the container does not come.
  bring(key, serial, framesLeft = 120) {
    const { answered, queue } = this.dispatcher;
    if (answered + queue.length > serial || !framesLeft) return;
    const target = answered === serial && document.querySelector(`.st-key-${key}`);
    if (target?.innerText) target.scrollIntoView({ block: target.offsetHeight > innerHeight / 2 ? "start" : "nearest" });
    else requestAnimationFrame(() => this.bring(key, serial, framesLeft - (answered === serial)));
  }

  show({ look, disabled }) {
    Object.assign(this.caption, { className: `calib-${look}`, disabled });
  }
}

class MenuControl extends Control {
  build() {
    this.caption = element("summary", { role: "button" });
    this.items = element("div");
    this.menu = dropDown({ class: "calib-drop" }, this.caption, this.items);
    this.caption.addEventListener("click", () => this.items.classList.toggle("calib-leftward", this.caption.getBoundingClientRect().left > innerWidth / 2));
    return [this.menu];
  }

  show({ options, value }) {
    if (!this.changed([options, value])) return;
    const item = ([key, text]) => {
      const button = element("button", { type: "button", "aria-current": key === value }, text);
      button.onclick = () => {
        this.menu.open = false;
        this.act(key);
      };
      return button;
    };
    this.items.replaceChildren(...options.map(item));
  }
}

// A real link, so that it can be opened in another tab. A plain click is an action like any other.
function pageLink(dispatcher, text, address, action) {
  const link = element("a", { href: dispatcher.steps.href(address) }, text);
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    link.closest("details")?.removeAttribute("open");
    dispatcher.act(action());
  };
  return link;
}

class LinkControl extends Control {
  build() {
    return [(this.link = pageLink(this.dispatcher, "", "", () => this.action))];
  }

  show({ label, to, query }) {
    this.action = { page: to, name: query === null ? "go" : "open", value: query ?? "" };
    setText(this.link, label);
    this.link.href = this.dispatcher.steps.href(query ? `${to}?${query}` : to);
  }
}

// The bar of pages. On a narrow screen the style sheet shows it as a menu.
class NavControl extends Control {
  build() {
    const { options } = this.spec;
    const link = ([page, title]) => Object.assign(pageLink(this.dispatcher, title, page, () => ({ page, name: "go" })), { page });
    const menu = (caption, pages) => dropDown({ class: "calib-drop" }, caption, element("div", {}, ...pages.map(link)));
    const summary = (text) => element("summary", { role: "button" }, text);
    const within = (name) => options.filter(([, , group]) => group === name);
    const groups = [...new Set(options.map(([, , group]) => group))].filter(Boolean);
    const bar = element("div", { class: "calib-pages" }, ...within("").map(link), ...groups.map((name) => menu(summary(name), within(name))));
    return [element("nav", { "aria-label": "Pages" }, bar, menu((this.caption = summary("")), options))];
  }

  show({ value }) {
    for (const link of this.node.querySelectorAll("a")) link.setAttribute("aria-current", link.page === value && "page");
    for (const menu of this.node.querySelectorAll("details")) menu.classList.toggle("calib-here", Boolean(menu.querySelector("[aria-current=page]")));
  }
}
