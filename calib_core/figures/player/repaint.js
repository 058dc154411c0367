// How many lengths of an axis a line may run off it before Plotly cuts it short.
const FAR = 19;

// Redraws some traces of a plot with new data, leaving its axes alone.
//
// Plotly.animate validates and recalculates the whole figure on every call, which is nine tenths of its
// time. This runs only its last two steps, on the changed traces, and in place of the last it moves the
// existing shapes where it can. The steps are not public, so it returns false whenever they do not apply,
// and the caller redraws in full. While `isMoving`, clouds of dots are merged; see cloud.js.
function repaint(plot, changes, isMoving) {
  const traces = [...changes.keys()];
  const hasSteps = (index) => plot._fullData?.[index]?._module?.calc && plot.calcdata?.[index]?.[0];
  if (!traces.every(hasSteps) || !plot._fullLayout?._basePlotModules?.[0]?.plot) return false;
  for (const [index, change] of changes) {
    const full = plot._fullData[index];
    for (const [attribute, value] of Object.entries(change)) {
      for (const trace of [plot.data[index], full]) assign(trace, attribute, drawable(value));
    }
    full._length = full.x.length;
    const points = full._module.calc(plot, full);
    Object.assign(points[0], { trace: full, t: plot.calcdata[index][0].t });
    plot.calcdata[index] = points;
  }
  const isReworded = (index) => "text" in changes.get(index) && plot._fullData[index].mode.includes("text");
  const unmoved = traces.filter((index) => isReworded(index) || !move(plot, plot._fullData[index], isMoving));
  if (!unmoved.length) return true;
  // Plotly stacks the traces that it is given side by side, so those in between go along to keep the order.
  const [first, last] = [Math.min(...unmoved), Math.max(...unmoved)];
  const run = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  plot._fullLayout._basePlotModules[0].plot(plot, run, { duration: 0 });
  return true;
}

// Plotly styles every shape anew when it draws, which takes longer than a frame for a few hundred points.
function move(plot, trace, isMoving) {
  const [group, { xaxis, yaxis }] = [plot.querySelector(`.trace${trace.uid}`), plot._fullLayout];
  if (!group || !xaxis?.c2p) return false;
  const places = plot.calcdata[trace.index].map(({ x, y }) => {
    const place = [xaxis.c2p(x), yaxis.c2p(y)];
    return place.every(Number.isFinite) ? place : null;
  });
  if (trace.mode === "markers" && isMoving && isCloud(trace)) return mergeCloud(group, places, trace.marker);
  if (trace.mode === "markers") return moveDots(group, places, trace.marker.size);
  if (trace.mode === "markers+text") return moveLabel(group, places);
  // A browser is slow to dash a line that runs far off the axes, so Plotly must cut that one short.
  const isFar = (place) => place && (Math.abs(place[0]) > FAR * xaxis._length || Math.abs(place[1]) > FAR * yaxis._length);
  return trace.mode === "lines" && !places.some(isFar) && moveLines(group, places);
}

function moveLines(group, places) {
  const stretches = [[]];
  for (const place of places) place ? stretches.at(-1).push(`${place[0]},${place[1]}`) : stretches.push([]);
  const outlines = stretches.filter((stretch) => stretch.length > 1).map((stretch) => `M${stretch.join("L")}`);
  const paths = group.querySelectorAll(".js-line");
  if (paths.length !== outlines.length) return false;
  paths.forEach((path, at) => path.setAttribute("d", outlines[at]));
  group.querySelector(".js-fill")?.setAttribute("d", outlines.map((outline) => `${outline}Z`).join(" "));
  return true;
}

// A dot that Plotly drew holds its radius. Another size is that dot scaled, and a further dot is a copy.
function moveDots(group, places, size) {
  const dots = [...group.querySelectorAll(".point")];
  if (!dots.length || !dots.every((dot) => dot.__data__?.mrc > 0)) return false;
  let used = 0;
  places.forEach((place, at) => {
    if (!place) return;
    const dot = dots[used++] ?? dots[0].parentNode.appendChild(Object.assign(dots[0].cloneNode(), { __data__: dots[0].__data__ }));
    const scale = typeof size === "number" ? "" : `scale(${size[at] / 2 / dot.__data__.mrc})`;
    dot.setAttribute("transform", `translate(${place})${scale}`);
  });
  dots.slice(used).forEach((dot) => dot.remove());
  return true;
}

// Plotly measures a label whenever it draws one, which makes the browser lay out the page in the middle of a frame.
function moveLabel(group, places) {
  const [texts, [place]] = [group.querySelectorAll("text"), places];
  if (places.length !== 1 || !place || texts.length !== 1 || texts[0].querySelector(".line")) return false;
  texts[0].setAttribute("x", place[0]);
  texts[0].setAttribute("y", place[1]);
  return moveDots(group, places, 0);
}

// Plotly holds no drawing state for a trace without points, so such a trace gets a missing one.
function drawable(value) {
  return Array.isArray(value) && !value.length ? [null] : value;
}

function assign(trace, attribute, value) {
  if (attribute === "marker.size") trace.marker.size = value;
  else trace[attribute] = value;
}
