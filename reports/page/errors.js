// Error against input, as `kerf accuracy` measured it.

const CURVE = { width: 400, height: 180, left: 46, right: 12, top: 10, bottom: 22 };
// Most bins hold tiny or huge inputs, where little happens. A run of empty ones shrinks to this.
const WIDEST_GAP = 6;
const LARGEST_LINEAR = 20;

const toNumber = (text) => Number(String(text).replace(/inf/i, "Infinity"));
const shortNumber = (value) => (Number.isNaN(value) ? "nan"
  : value !== 0 && (Math.abs(value) >= 1e4 || Math.abs(value) < 0.01) ? value.toExponential(0)
    : String(Number(value.toPrecision(3))));

function errorText(row, error) {
  if (!Number.isFinite(error)) return "without bound";
  const scale = error < 1000 ? 1000 : 1;
  return `${Math.ceil(error * scale) / scale}${row.in_ulps ? " ULPs" : ""}`;
}

function pointsOf(row) {
  const points = row.curve.split(",").map((item) => {
    const [bin, input, error, wrong] = item.split(" ");
    return { bin: Number(bin), input, error: toNumber(error), wrong: Number(wrong) };
  }).sort((a, b) => a.bin - b.bin);
  points.forEach((point, index) => {
    const before = points[index - 1];
    point.place = before ? before.place + Math.min(point.bin - before.bin, WIDEST_GAP) : 0;
  });
  return points;
}

// Returns the errors to mark, and each error's height from 0 to 1.
function errorScale(points) {
  const highest = Math.max(0.5, ...points.map((point) => point.error).filter(Number.isFinite));
  if (highest <= LARGEST_LINEAR) {
    const top = highest <= 1 ? 1 : roundUp(highest);
    return [[0, top / 2, top], (error) => Math.min(error / top, 1)];
  }
  const decades = 2 * Math.ceil((Math.log10(highest) + 1) / 2);
  return [[0, decades / 2, decades].map((decade) => Math.min(10 ** (decade - 1), Number.MAX_VALUE)),
    (error) => Math.min(Math.max((Math.log10(error) + 1) / decades, 0), 1)];
}

function curvePlot(row) {
  const { width, height, left, right, top, bottom } = CURVE;
  const points = pointsOf(row);
  const [marks, heightOf] = errorScale(points);
  const step = (width - left - right) / (points.at(-1).place + 1);
  const x = (point) => (left + (point.place + 0.5) * step).toFixed(1);
  const y = (error) => Math.round(height - bottom - heightOf(error) * (height - bottom - top));
  const bars = (own, color, least) => svg("path", {
    d: own.map((point) => `M${x(point)} ${y(0)}V${Math.min(y(point.error), y(0) - least)}`).join(""),
    stroke: color, "stroke-width": Math.min(Math.max(step, least), 8).toFixed(2),
  });
  const labelled = new Set([0, 1, 2, 3, 4].map((quarter) =>
    points.find((point) => point.place >= (quarter * points.at(-1).place) / 4)));
  const caption = html("figcaption", { class: "legend" }, `Worst: ${worstText(row)}`);
  const pointAt = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const place = (((event.clientX - box.left) / box.width) * width - left) / step - 0.5;
    const near = points.reduce((a, b) => (Math.abs(b.place - place) < Math.abs(a.place - place) ? b : a));
    caption.textContent = `${errorText(row, near.error)} at ${near.input}` +
      (near.wrong ? `; ${grouped(near.wrong)} near it outside the contract` : "");
  };
  const name = `${row.target} ${row.kernel}, on ${row.isa}`;
  return html("figure", {},
    html("h3", {}, name),
    svg("svg", {
      viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Error against input of ${name}`,
      pointermove: pointAt,
    },
    marks.map((mark) => [
      svg("line", { class: "grid", x1: left, x2: width - right, y1: y(mark), y2: y(mark) }),
      svg("text", { x: left - 6, y: y(mark) + 4, "text-anchor": "end" }, shortNumber(mark)),
    ]),
    [...labelled].map((point) => svg("text",
      { x: x(point), y: height - 5, "text-anchor": x(point) > width - 2 * left ? "end" : "middle" },
      shortNumber(toNumber(point.input)))),
    bars(points.filter((point) => !point.wrong), "var(--s0)", 0),
    bars(points.filter((point) => point.wrong), "var(--bad)", 2)),
    caption);
}

const worstText = (row) =>
  (row.input ? `${errorText(row, toNumber(row.worst))} at ${row.input}` : row.tried ? "0" : "");

function triedText(row) {
  const inputs = grouped(row.inputs) + (row.exhaustive ? "" : " chosen; not exhaustive");
  if (row.tried < row.inputs) return html("span", { class: "state flaky" }, `only ${row.share} of ${inputs}`);
  return row.exhaustive ? `all ${inputs}` : inputs;
}

function accuracySection() {
  return section("accuracy", "Error against input",
    table([
      ["kernel", (row) => [`${row.target} ${row.kernel} `, html("span", { class: "faint" }, row.params)]],
      ["on", (row) => `${row.isa}, ${row.lane}`],
      ["inputs tried", triedText],
      ["worst error", worstText],
      ["outside the contract", (row) => grouped(row.wrong), "number"],
      ["calls that faulted", (row) => grouped(row.faults), "number"],
    ], report.accuracy),
    html("p", { class: "faint" },
      "Each bar is the largest error among neighbouring inputs, and red if it is outside the " +
      "contract. Inputs run in the order of their values. Stretches without error are shortened."),
    html("div", { class: "plots" }, report.accuracy.filter((row) => row.curve).map(curvePlot)));
}

