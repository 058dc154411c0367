// Drags one slider for a few seconds, a step on every animation frame; then drags Plotly's own frame
// slider over the same figures. Returns the redraws a second of each.
async ([key, seconds]) => {
  const panel = document.querySelector(".calib-panel");
  const range = panel.querySelector(`[data-slider="${key}"] input[type=range]`);
  const plots = [...panel.querySelectorAll(".calib-plot")];
  const tick = () => new Promise(requestAnimationFrame);
  const stops = Math.round((range.max - range.min) / range.step);
  const backAndForth = (step) => Math.abs((step % (2 * stops)) - stops);
  const moveTo = (stop) => {
    range.value = Number(range.min) + stop * range.step;
    range.dispatchEvent(new Event("input"));
  };
  const rate = async (move, count) => {
    const [start, before] = [performance.now(), count()];
    for (let step = 0; performance.now() - start < 1000 * seconds; step++) {
      move(backAndForth(step));
      await tick();
    }
    return (count() - before) / seconds;
  };

  range.dispatchEvent(new PointerEvent("pointerdown"));
  const ours = await rate(moveTo, () => Number(panel.dataset.draws));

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

  let drawn = 0;
  other.on("plotly_animatingframe", () => drawn++);
  const rail = other.querySelector(".slider-rail-touch-rect");
  const box = rail.getBoundingClientRect();
  const mouse = (target, type, stop) =>
    target.dispatchEvent(new MouseEvent(type, { bubbles: true, clientX: box.x + 10 + (stop / stops) * (box.width - 20), clientY: box.y + 5 }));
  mouse(rail, "mousedown", 0);
  return [ours, await rate((stop) => mouse(other, "mousemove", stop), () => drawn)];
}
