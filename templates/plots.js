// Shows the values of the bin or cell under the pointer or the keyboard's cursor.

const data = JSON.parse(document.getElementById("page-data").textContent);
const readout = document.getElementById("readout");
const STEPS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
  Home: [-1e9, 0],
  End: [1e9, 0],
};
let active = null; // the plot, and the position in it

const format = (value, digits = 6) => value.toLocaleString("en", { maximumFractionDigits: digits }).replace("-", "−");
const clamp = (value, size) => Math.max(0, Math.min(size - 1, value));

/** Where each interval starts and the last ends, from 0 to 1. */
function stops(plotData, axis) {
  if (axis && !plotData.cells) return [0, 1];
  const { edges } = plotData.cells ? data.cells[plotData.cells[axis]] : data.bins[plotData.bins];
  return edges.map((edge, at) =>
    plotData.toScale ? (edge - edges[0]) / (edges.at(-1) - edges[0]) : at / (edges.length - 1),
  );
}

function describeBin(plotData, [at]) {
  const lines = [
    `${plotData.bins}: ${data.bins[plotData.bins].labels[at]}`,
    `Observed: ${format(plotData.observed[at])} rows`,
  ];
  if (plotData.expected)
    lines.push(`Expected: ${format(plotData.expected[at], plotData.expected[at] < 100 ? 2 : 0)} rows`);
  if (plotData.kl)
    lines.push(`Contribution to KL: ${format(plotData.kl[at])}`, `Contribution to χ²: ${format(plotData.chi2[at], 2)}`);
  if (plotData.earlier) lines.push(`Previous issue: ${format(plotData.earlier[at])} rows`);
  return lines;
}

function describeCell(plotData, position) {
  const [across, up] = position;
  const rows = plotData.counts[across][up];
  const waived = plotData.waived.includes(across * plotData.counts[0].length + up);
  const state = waived
    ? "Not required"
    : `Required: at least ${format(plotData.least)}, so ${rows < plotData.least ? "uncovered" : "covered"}`;
  const where = plotData.cells.map((name, axis) => `${name}: ${data.cells[name].labels[position[axis]]}`);
  return [where.join(", "), `Observed: ${format(rows)} rows`, state];
}

function clear() {
  for (const cursor of document.querySelectorAll(".cursor")) cursor.remove();
  readout.textContent = "";
  active = null;
}

function drawCursor(plot, [left, top, width, height], [across, up], [x, y]) {
  const cursor = document.createElement("div");
  const shares = {
    left: left + width * across[x],
    width: width * (across[x + 1] - across[x]),
    top: top + height * (1 - up[y + 1]),
    height: height * (up[y + 1] - up[y]),
  };
  cursor.className = "cursor";
  for (const [side, share] of Object.entries(shares)) cursor.style[side] = `${share * 100}%`;
  return plot.appendChild(cursor);
}

function placeReadout() {
  const cursor = active?.plot.querySelector(".cursor")?.getBoundingClientRect();
  if (!cursor) return;
  readout.style.left = "0";
  const room = document.documentElement.clientWidth - readout.offsetWidth - 8;
  const left = cursor.right + 12 > room ? cursor.left - readout.offsetWidth - 12 : cursor.right + 12;
  readout.style.left = `${Math.max(left, 4)}px`;
  readout.style.top = `${Math.max(Math.min(cursor.top, innerHeight - readout.offsetHeight - 4), 4)}px`;
}

function select(plot, wanted) {
  const plotData = data.plots[plot.dataset.plot];
  const axes = [stops(plotData, 0), stops(plotData, 1)];
  const position = wanted.map((at, axis) => clamp(at, axes[axis].length - 1));
  clear();
  active = { plot, position };
  for (const panel of plotData.panels) drawCursor(plot, panel, axes, position);
  readout.textContent = (plotData.cells ? describeCell : describeBin)(plotData, position).join("\n");
  placeReadout();
}

function point(event) {
  const plot = event.target.closest?.("[data-plot]");
  if (!plot) {
    if (active && active.plot !== document.activeElement) clear();
    return;
  }
  const plotData = data.plots[plot.dataset.plot];
  const box = plot.getBoundingClientRect();
  for (const [left, top, width, height] of plotData.panels) {
    const shares = [
      ((event.clientX - box.left) / box.width - left) / width,
      1 - ((event.clientY - box.top) / box.height - top) / height,
    ];
    if (shares.every((share) => share >= 0 && share <= 1)) {
      select(
        plot,
        shares.map((share, axis) => stops(plotData, axis).findLastIndex((stop) => stop <= share)),
      );
    }
  }
}

for (const plot of document.querySelectorAll("[data-plot]")) {
  plot.tabIndex = 0;
  plot.setAttribute("role", "application");
  plot.setAttribute("aria-roledescription", "figure, read with the arrow keys");
}
document.addEventListener("pointermove", point);
document.addEventListener("pointerdown", point);
document.addEventListener("scroll", placeReadout);
document.addEventListener("focusout", ({ target }) => target === active?.plot && clear());
window.addEventListener("hashchange", clear);
document.addEventListener("focusin", ({ target }) => {
  const plotData = data.plots[target.dataset?.plot];
  if (!plotData || active?.plot === target) return;
  const height = plotData.counts?.[0].length ?? 1;
  select(target, [Math.floor(plotData.start / height), plotData.start % height]); // the worst one first
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") clear();
  if (!event.target.dataset?.plot || !(event.key in STEPS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  select(
    event.target,
    (active?.position ?? [0, 0]).map((at, axis) => at + STEPS[event.key][axis]),
  );
});
