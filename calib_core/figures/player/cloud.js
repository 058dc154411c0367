// Draws a moving cloud of dots as a few paths. A browser styles, lays out and paints each element on its own, which for
// 300 dots takes half a frame.
const LEAST_CLOUD = 40;
// Plotly's symbols: how far each reaches, as a multiple of its radius, and its outline at that reach.
const CLOUD_SYMBOLS = {
  circle: [1, (x, y, r) => `M${x},${y}m${r},0a${r},${r} 0 1,1 -${r},-${r}a${r},${r} 0 0,1 ${r},${r}Z`],
  diamond: [1.3, (x, y, r) => `M${x},${y}m${r},0l-${r},${r}l-${r},-${r}l${r},-${r}Z`],
};

function isCloud({ x, marker }) {
  return x.length >= LEAST_CLOUD && marker.symbol in CLOUD_SYMBOLS && !marker.line.width;
}

// Plotly takes the paths over as ordinary dots when it next draws the trace.
function mergeCloud(group, places, { size, symbol }) {
  const paths = [...group.querySelectorAll(".point")];
  if (!paths.length) return false;
  const [reach, outline] = CLOUD_SYMBOLS[symbol];
  const dots = places.flatMap((place, at) => (place ? { x: place[0], y: place[1], r: Math.round(50 * reach * (size[at] ?? size)) / 100 } : []));
  const sheets = withoutOverlaps(dots);
  sheets.forEach((sheet, at) => {
    const path = paths[at] ?? paths[0].parentNode.appendChild(paths[0].cloneNode());
    path.__data__ = {};
    path.removeAttribute("transform");
    path.setAttribute("d", sheet.map(({ x, y, r }) => outline(x, y, r)).join(""));
  });
  paths.slice(sheets.length).forEach((path) => path.remove());
  return true;
}

// These must be repainted once the motion ends, since a drag on an axis would leave a merged cloud behind.
function mergedTraces(plot) {
  return (plot._fullData ?? []).filter(({ uid }) => plot.querySelector(`.trace${uid} .point:not([transform])`)).map(({ index }) => index);
}

// Translucent dots darken each other only if they are on different paths.
function withoutOverlaps(dots) {
  const sheets = [];
  for (const dot of dots) {
    const isApart = (other) => Math.max(Math.abs(other.x - dot.x), Math.abs(other.y - dot.y)) > other.r + dot.r;
    const sheet = sheets.find((others) => others.every(isApart));
    if (sheet) sheet.push(dot);
    else sheets.push([dot]);
  }
  return sheets;
}
