// For tasks of numbers: a curve over the whole protein. It uses `$`, `add` and `chosen` of page.js.
const { scales } = JSON.parse($("#data").textContent.trim().split("\n", 1)[0]);
const HEIGHT = 60, TOP = 14;
const curves = document.createElement("div");
$("#tracks").before(curves);

function drawCurves() {
  curves.replaceChildren();
  const width = $("#tracks").clientWidth;
  for (const [task, [low, high, colour]] of Object.entries(scales)) {
    const values = chosen.values[task], step = (width - LEFT) / values.length;
    const svg = add(curves, "svg", { width, height: HEIGHT + 2 * TOP });
    [high, task, low].forEach((text, row) => add(svg, "text", { x: LEFT - 10, y: TOP + 4 + (row * HEIGHT) / 2, class: "name" }, text));
    add(svg, "rect", { x: LEFT, y: TOP, width: width - LEFT, height: HEIGHT, fill: colour, opacity: 0.08 });
    // A long run of X has no numbers, and breaks the curve.
    const steps = values.map((value, i) => value === null ? "" :
      `${(values[i - 1] ?? null) === null ? "M" : "L"}${LEFT + i * step} ${TOP + (HEIGHT * (high - value)) / (high - low)}h${step}`);
    add(svg, "path", { d: steps.join(""), fill: "none", stroke: colour });
  }
}

new MutationObserver(drawCurves).observe($("#tracks"), { childList: true });
drawCurves();
