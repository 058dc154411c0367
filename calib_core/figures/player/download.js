// A chart as SVG or PNG for a paper, and its numbers as CSV.
function save(name, url) {
  element("a", { href: url, download: name }).click();
}

// A spreadsheet would run a cell that starts like a formula; the apostrophe keeps it text.
function csvText(text) {
  return `"${(/^[=+\-@\t\r]/.test(text) ? "'" + text : text).replaceAll('"', '""')}"`;
}

// A point that is off the axes is drawn elsewhere. The trace's text lists its true value, which may be "inf".
function trueValues(trace) {
  const drawn = (values) => Array.from(values, (value) => (Number.isFinite(value) ? value : null));
  const values = { x: drawn(trace.x), y: drawn(trace.y) };
  for (const [axis, index, value] of JSON.parse(trace.text || "[]")) values[axis][index] = value;
  return values;
}

function chartCsv({ data, layout }) {
  const heads = ["series", layout.xaxis.title.text, layout.yaxis.title.text];
  const lines = [heads.map((head) => csvText(unescaped(head))).join(",")];
  for (const trace of data.filter((trace) => trace.name && !trace.fill)) {
    const name = csvText(unescaped(trace.name));
    const { x, y } = trueValues(trace);
    x.forEach((_, row) => {
      if (x[row] !== null && y[row] !== null) lines.push(`${name},${x[row]},${y[row]}`);
    });
  }
  return `\ufeff${lines.join("\r\n")}\r\n`;
}

async function download(format, figure, caption) {
  const name = `calib-${figure.id}.${format}`;
  if (format === "csv") {
    const url = URL.createObjectURL(new Blob([chartCsv(figure)], { type: "text/csv" }));
    save(name, url);
    setTimeout(() => URL.revokeObjectURL(url), 60000);
    return;
  }
  const escaped = (text) => element("span", {}, text).innerHTML;
  const layout = {
    ...figure.layout,
    title: { text: escaped(figure.title), subtitle: { text: escaped(caption) }, x: 0.02, xanchor: "left" },
    font: { size: 15, family: "Helvetica, Arial, sans-serif" },
    paper_bgcolor: "white",
    showlegend: true,
    legend: { orientation: "h", y: -0.17, yanchor: "top", traceorder: "normal" },
    margin: { l: 75, r: 20, t: 75, b: 110 },
  };
  const options = { format, width: 680, height: 540, scale: format === "png" ? 3 : 1 };
  save(name, await Plotly.toImage({ data: figure.data, layout }, options));
}
