// Lays Plotly's own frame slider over the page, on the figures that one of our sliders moves. Returns its rail's
// place. `window.drawn` counts its redraws.
async (key) => {
  const panel = document.querySelector(".calib-panel");
  const range = panel.querySelector(`[data-slider="${key}"] input[type=range]`);
  const plots = [...panel.querySelectorAll(".calib-plot")];
  const tick = () => new Promise(requestAnimationFrame);
  const stops = Math.round((range.max - range.min) / range.step);
  const moveTo = (stop) => {
    range.value = Number(range.min) + stop * range.step;
    range.dispatchEvent(new Event("input"));
  };

  range.dispatchEvent(new PointerEvent("pointerdown"));

  const snapshot = () =>
    plots.flatMap((plot, at) => structuredClone(plot.data).map((trace) => ({ ...trace, xaxis: `x${at + 1}`, yaxis: `y${at + 1}` })));
  const frames = [];
  for (let stop = 0; stop <= stops; stop++) {
    moveTo(stop);
    await tick();
    await tick();
    frames.push({ name: String(stop), data: snapshot() });
  }
  // Like ours, the baseline's frames carry only the traces that change.
  const differs = (index) => frames.some((frame) => JSON.stringify(frame.data[index]) !== JSON.stringify(frames[0].data[index]));
  const traces = frames[0].data.map((_, index) => index).filter(differs);
  const options = { transition: { duration: 0 }, frame: { duration: 0, redraw: false }, mode: "immediate" };
  const steps = frames.map(({ name }) => ({ label: name, method: "animate", args: [[name], options] }));
  const layout = { showlegend: false, grid: { rows: 1, columns: plots.length, pattern: "independent" }, sliders: [{ steps, transition: { duration: 0 } }] };
  plots.forEach(({ layout: { xaxis, yaxis } }, at) => {
    layout[`xaxis${at ? at + 1 : ""}`] = { range: xaxis.range, type: xaxis.type };
    layout[`yaxis${at ? at + 1 : ""}`] = { range: yaxis.range, type: yaxis.type };
  });
  const other = document.body.appendChild(document.createElement("div"));
  other.style.cssText = "position: fixed; inset: 0 0 250px; z-index: 9999999";
  const changing = frames.map(({ name, data }) => ({ name, traces, data: traces.map((index) => data[index]) }));
  await Plotly.newPlot(other, { data: snapshot(), layout, frames: changing });

  window.drawn = 0;
  other.on("plotly_animatingframe", () => window.drawn++);
  const { x, y, width } = other.querySelector(".slider-rail-touch-rect").getBoundingClientRect();
  return { x: x + 10, y: y + 5, width: width - 20 };
}
