// Strings become text nodes, so nothing a user typed is ever read as markup.
function element(tag, attributes = {}, ...children) {
  const node = tag === "svg" || tag === "path"
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Trace names are escaped for Plotly; outside it they are shown as they were typed.
function unescaped(name) {
  return name.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

function icon(path) {
  return element("svg", { viewBox: "0 0 16 16", "aria-hidden": "true", class: "calib-icon" }, element("path", { d: path }));
}
