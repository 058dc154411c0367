// The lecture view's box for a loss that stands in for the slide's own.
class Trial {
  constructor(player) {
    this.player = player;
    const attributes = { "aria-label": "A loss to try", placeholder: "A name or a formula, then Enter" };
    this.box = new TypedText(attributes, (text) => this.send(text), true);
    this.box.node.addEventListener("keydown", (event) => event.key === "Escape" && this.close());
    this.problem = element("small", { role: "alert", "data-problem": "tried" });
    this.node = element("div", { class: "calib-trial", hidden: "" }, this.box.node, this.problem);
  }

  open() {
    this.node.hidden = false;
    this.box.node.focus();
    this.box.node.select();
  }

  close() {
    TypedText.unsent.delete(this.box);
    this.box.node.blur();
    this.node.hidden = true;
  }

  // The keys belong to the slide again at once. A refusal brings the box back.
  send(text) {
    this.close();
    this.player.send("tried", text);
  }

  refuse(refusal) {
    const isNew = refusal && (refusal.value !== this.refused || !this.problem.textContent);
    this.refused = refusal?.value;
    setText(this.problem, refusal?.message ?? "");
    this.box.node.setAttribute("aria-invalid", Boolean(refusal));
    if (isNew) this.open();
  }
}
