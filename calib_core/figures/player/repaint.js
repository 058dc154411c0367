// Redraws some traces of a plot with new data, leaving its axes alone.
//
// Plotly.animate validates and recalculates the whole figure on every call, which is nine tenths of its
// time. This runs only its last two steps, on the changed traces. They are not public, so it returns
// false whenever they do not apply, and the caller redraws in full.
function repaint(plot, changes) {
  const traces = [...changes.keys()];
  // Plotly holds no drawing state for a trace without points.
  const hasPoints = (index) => plot._fullData?.[index]?.visible === true && changes.get(index).x?.length !== 0;
  const hasSteps = (index) => plot._fullData[index]._module?.calc && plot.calcdata?.[index]?.[0];
  if (!traces.every((index) => hasPoints(index) && hasSteps(index)) || !plot._fullLayout?._basePlotModules?.[0]?.plot) return false;
  for (const [index, change] of changes) {
    const full = plot._fullData[index];
    for (const [attribute, value] of Object.entries(change)) {
      for (const trace of [plot.data[index], full]) assign(trace, attribute, value);
    }
    full._length = full.x.length;
    const points = full._module.calc(plot, full);
    Object.assign(points[0], { trace: full, t: plot.calcdata[index][0].t });
    plot.calcdata[index] = points;
  }
  // Plotly stacks the traces that it is given side by side, so those in between go along to keep the order.
  const [first, last] = [Math.min(...traces), Math.max(...traces)];
  const run = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  plot._fullLayout._basePlotModules[0].plot(plot, run, { duration: 0 });
  return true;
}

function assign(trace, attribute, value) {
  if (attribute === "marker.size") trace.marker.size = value;
  else trace[attribute] = value;
}
