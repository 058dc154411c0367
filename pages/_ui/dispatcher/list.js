// A list to which names are added, picked from suggestions or typed freely.
class ListControl extends Control {
  build() {
    this.items = [];
    this.chips = element("ul");
    this.suggestions = element("div", { role: "listbox", id: `${this.id}-options`, "aria-label": "Suggestions", hidden: "" });
    const roles = { role: "combobox", "aria-autocomplete": "list", "aria-expanded": false, "aria-controls": this.suggestions.id };
    this.box = new TypedText({ id: this.id, "aria-describedby": this.problem.id, ...roles }, (text) => this.add(text));
    const input = this.box.node;
    for (const type of ["click", "input"]) input.addEventListener(type, () => this.suggest());
    input.addEventListener("blur", () => this.close());
    // The box would join the lines of pasted code, which changes what they mean.
    input.addEventListener("paste", (event) => {
      const text = event.clipboardData.getData("text");
      if (!text.trim().includes("\n")) return;
      event.preventDefault();
      this.add(text);
    });
    // Before the box's own listener, which would take Enter for the typed text.
    this.node.addEventListener("keydown", (event) => event.target === input && this.press(event), true);
    // Escape also closes the menu around the box, which would hand over a half-typed name. So this listens first.
    window.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && event.target === input && TypedText.unsent.delete(this.box)) input.value = "";
    }, true);
    // Keeps the focus in the box, which would otherwise hand over a half-typed name.
    this.suggestions.addEventListener("mousedown", (event) => event.preventDefault());
    return [this.heading(), element("div", { class: "calib-field" }, this.chips, input, this.suggestions)];
  }

  show({ value, typed, placeholder, refused }) {
    this.items = [...value];
    this.drawChips();
    this.box.show(typed);
    this.box.node.placeholder = placeholder;
    this.box.node.setAttribute("aria-invalid", refused);
  }

  add(text) {
    TypedText.unsent.delete(this.box);
    this.box.node.value = "";
    this.close();
    if (text.trim() && !this.items.includes(text)) this.items.push(text);
    this.drawChips();
    this.act(text, { name: `add to ${this.spec.name}`, typed: true });
  }

  remove(text) {
    this.box.commit();
    this.items = this.items.filter((item) => item !== text);
    this.drawChips();
    this.act(text, { name: `remove from ${this.spec.name}` });
  }

  // A chip that stays is not made again, so that a press on it survives a reply.
  drawChips() {
    const known = new Map([...this.chips.children].map((chip) => [chip.title, chip]));
    for (const [text, chip] of known) if (!this.items.includes(text)) chip.remove();
    this.items.forEach((text, at) => {
      const chip = known.get(text) ?? this.chip(text);
      if (this.chips.children[at] !== chip) this.chips.insertBefore(chip, this.chips.children[at] ?? null);
      setText(chip.firstChild, this.spec.shown?.[text] ?? text);
    });
  }

  chip(text) {
    const button = element("button", { type: "button", "aria-label": `Remove ${text}` }, "×");
    button.onclick = () => this.remove(text);
    return element("li", { title: text }, element("span"), button);
  }

  suggest() {
    const wanted = this.box.node.value.trim().toLowerCase();
    const names = this.spec.options.filter((name) => name.toLowerCase().includes(wanted) && !this.items.includes(name));
    const option = (name, at) => Object.assign(element("div", { role: "option", id: `${this.id}-${at}` }, name), { onclick: () => this.add(name) });
    this.suggestions.replaceChildren(...names.map(option));
    this.suggestions.hidden = !names.length;
    this.box.node.setAttribute("aria-expanded", names.length > 0);
    this.highlight(-1);
  }

  close() {
    this.suggestions.hidden = true;
    this.box.node.setAttribute("aria-expanded", false);
    this.highlight(-1);
  }

  highlight(at) {
    const options = [...this.suggestions.children];
    this.active = at;
    options.forEach((option, index) => option.setAttribute("aria-selected", index === at));
    if (at < 0) return this.box.node.removeAttribute("aria-activedescendant");
    this.box.node.setAttribute("aria-activedescendant", options[at].id);
    return options[at].scrollIntoView({ block: "nearest" });
  }

  press(event) {
    const way = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (way) {
      if (this.suggestions.hidden) this.suggest();
      const count = this.suggestions.children.length;
      if (count) this.highlight((Math.max(this.active, way > 0 ? -1 : 0) + way + count) % count);
    } else if (event.key === "Enter" && this.active >= 0) this.add(this.suggestions.children[this.active].textContent);
    else if (event.key === "Escape" && !this.suggestions.hidden) this.close();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
}
