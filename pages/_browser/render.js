// Draws the tree of pages/_host/tree.py. It has the markup of Streamlit's that Calib's styles and scripts rely on.
const LOOKS = ["gap", "wrap", "border", "vertical_alignment", "horizontal_alignment"];

class Renderer {
  // `folded()` is called when the visitor opens or closes something whose content Python must make.
  constructor(root, send, folded) {
    Object.assign(this, { root, send, folded, folds: {}, components: new Map() });
  }

  show(tree) {
    const focused = document.activeElement;
    Object.assign(this, { tree, mounts: [] });
    this.fill(this.root, tree.children);
    for (const [id, node] of this.components) if (!node.isConnected) this.components.delete(id);
    if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
    for (const mount of this.mounts) mount();
    if (window.calibKatex) typeset(this.root);
  }

  // A node that is already in its place is not touched, so typing and dragging go on.
  fill(parent, specs) {
    const known = new Map([...parent.children].map((node) => [node.calibId, node]));
    // A component with a key is the same one wherever it moves.
    const store = (spec) => (spec.kind === "component" && spec.key ? this.components : known);
    const nodes = specs.map((spec) => store(spec).get(spec.id) ?? this.made(spec));
    for (const node of known.values()) if (!nodes.includes(node)) node.remove();
    specs.forEach((spec, at) => {
      store(spec).set(spec.id, nodes[at]);
      if (parent.children[at] !== nodes[at]) parent.insertBefore(nodes[at], parent.children[at] ?? null);
      this.update(nodes[at], spec);
    });
  }

  made(spec) {
    const { kind, id, key, label } = spec;
    const inside = element("div");
    let shown = inside;
    if (kind === "popover" || kind === "expander") {
      const summary = element("summary", { role: "button" }, label);
      const attributes = { class: `calib-${kind}`, "data-testid": kind === "popover" ? "stPopover" : "stExpander" };
      shown = kind === "popover" ? dropDown(attributes, summary, inside) : element("details", attributes, summary, inside);
      shown.open = kind === "expander" && (this.folds[key] ??= spec.expanded);
      this.folds[key] = shown.open;
      new MutationObserver(() => this.toggled(shown, spec)).observe(shown, { attributeFilter: ["open"] });
    }
    const isElement = kind === "html" || kind === "component";
    const node = element("div", { "data-testid": isElement ? "stElementContainer" : "stLayoutWrapper", class: `calib-is-${kind}` }, shown);
    if (key && shown === inside) (isElement ? node : inside).classList.add(`st-key-${key.trim().replace(/[^\w-]/g, "-")}`);
    return Object.assign(node, { calibId: id, inside });
  }

  toggled(details, { kind, key, asks }) {
    this.folds[key] = details.open;
    if (kind === "popover") {
      TypedText.commitAll();
      details.classList.toggle("calib-leftward", details.getBoundingClientRect().left > innerWidth / 2);
    }
    this.show(this.tree);
    if (asks) this.folded();
  }

  update(node, spec) {
    const { kind, width = "stretch" } = spec;
    const { inside } = node;
    node.dataset.width = typeof width === "number" ? "fixed" : width;
    node.style.setProperty("--size", typeof width === "number" ? `${width}px` : spec.share ?? "");
    if (kind === "html") {
      if (node.html !== spec.html) inside.innerHTML = node.html = spec.html;
      node.hidden = spec.html.startsWith("<style>");
    } else if (kind === "component") {
      const data = JSON.stringify(spec.data);
      if (node.data !== data) this.mounts.push(() => COMPONENTS[spec.name]({ data: spec.data, parentElement: inside, setStateValue: this.send }));
      node.data = data;
    } else {
      const isRow = kind === "columns" || Boolean(spec.horizontal);
      inside.dataset.testid = isRow ? "stHorizontalBlock" : "stVerticalBlock";
      inside.classList.toggle("stHorizontalBlock", isRow);
      for (const name of LOOKS) inside.dataset[name] = spec[name] ?? "";
      this.fill(inside, kind === "popover" && !this.folds[spec.key] ? [] : spec.children);
    }
  }
}
