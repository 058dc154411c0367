// Strings become text nodes, so nothing a user typed is ever read as markup.
function element(tag, attributes = {}, ...children) {
  const node = tag === "svg" || tag === "path"
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// A text node that is kept needs no new style or box, which counts at 60 changes a second.
function setText(node, text) {
  if (node.textContent === text) return;
  if (text && node.firstChild instanceof Text && node.firstChild === node.lastChild) node.firstChild.data = text;
  else node.textContent = text;
}

function scriptAt(src) {
  return new Promise((onload, onerror) => document.head.append(Object.assign(element("script", { src }), { onload, onerror })));
}

// Typesets the formulas that course/prose.py has marked. KaTeX follows no link and loads no image unless it is told to.
function typeset(root) {
  for (const node of root.querySelectorAll(".math:not([data-typeset])")) {
    node.dataset.typeset = "";
    window.calibKatex.render(node.textContent, node, { displayMode: node.tagName === "DIV", throwOnError: false, strict: false, maxSize: 20 });
  }
}

// Trace names are escaped for Plotly; outside it they are shown as they were typed.
function unescaped(name) {
  return name.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

function icon(path) {
  return element("svg", { viewBox: "0 0 16 16", "aria-hidden": "true", class: "calib-icon" }, element("path", { d: path }));
}

// A <details> that drops a menu. Escape, or a press or the focus going elsewhere, closes it.
function dropDown(attributes, summary, ...content) {
  const details = element("details", attributes, summary, ...content);
  let listening;
  const closeFromOutside = (event) => details.contains(event.target) || (details.open = false);
  const closeByKey = (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    details.open = false;
    summary.focus();
  };
  // Not on "toggle", which comes later, so that a quick Escape could miss it.
  new MutationObserver(() => {
    listening?.abort();
    if (!details.open) return;
    listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    for (const type of ["pointerdown", "keyup"]) window.addEventListener(type, closeFromOutside, options);
    window.addEventListener("keydown", closeByKey, options);
  }).observe(details, { attributeFilter: ["open"] });
  return details;
}

// A text box that hands over what was typed in it on Enter, on leaving it, or when `commit` is called.
class TypedText {
  // Boxes with typing that has not been handed over. On a touch screen, a tap elsewhere need not leave the box.
  static unsent = (window.calibUnsent ??= new Set());

  constructor(attributes, entered, takesLines = false) {
    this.entered = entered;
    this.node = element(takesLines ? "textarea" : "input", { ...(takesLines ? { rows: 1, wrap: "off" } : { type: "text" }), autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: "false", ...attributes });
    this.node.addEventListener("input", () => TypedText.unsent.add(this));
    this.node.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing || (takesLines && event.shiftKey)) return;
      if (takesLines) event.preventDefault();
      // A text may have been refused only because the server was busy, so Enter tries it again.
      if (this.node.getAttribute("aria-invalid") === "true") TypedText.unsent.add(this);
      this.commit();
    });
    // Going to another window is not leaving the box, and neither is a redraw that moves it or takes it away.
    const hasLeft = () => this.node.isConnected && document.activeElement !== this.node;
    this.node.addEventListener("blur", (event) => (event.relatedTarget ? this.commit() : setTimeout(() => hasLeft() && this.commit())));
  }

  static commitAll() {
    for (const box of [...TypedText.unsent]) box.node.isConnected ? box.commit() : TypedText.unsent.delete(box);
  }

  commit() {
    if (TypedText.unsent.delete(this)) this.entered(this.node.value);
  }

  // Never overwrites typing. A selection of all the text stays one, since the next key is meant to replace it.
  show(text) {
    const { node } = this;
    if (TypedText.unsent.has(this) || node.value === text) return;
    const allSelected = document.activeElement === node && node.selectionEnd - node.selectionStart === node.value.length;
    node.value = text;
    if (allSelected) node.select();
  }
}
