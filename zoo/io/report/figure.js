// A protein as SVG. Every style is an attribute, so that a saved figure needs nothing of the page.
// Each function draws into a group or an svg from its top down, and returns the height that it took.
const LEFT = 104, RIGHT = 16, CELL = 10, INK = "#1c2128", FAINT = "#59626c";
const FONT = "Helvetica, Arial, sans-serif", SMALL = 11;
const SHAPE_OF = { G: "H", I: "H", B: "E", T: "C", S: "C" };
const shapesOf = (labels) => labels.replace(/[GIBTS]/g, (letter) => SHAPE_OF[letter]);

const measurer = document.createElement("canvas").getContext("2d");
function widthOf(text, size = SMALL) {
  measurer.font = `${size}px ${FONT}`;
  return measurer.measureText(text).width;
}

const write = (parent, text, attributes) => add(parent, "text", { "font-family": FONT, "font-size": SMALL, fill: FAINT, ...attributes }, text);
const writeName = (parent, text, y) => write(parent, text.replaceAll("_", " "), { x: LEFT - 10, y, "text-anchor": "end" });
const box = (x, y, width, height) => `M${x.toFixed(2)} ${y.toFixed(2)}h${width.toFixed(2)}v${height.toFixed(2)}h${(-width).toFixed(2)}z`;
const residuesInLine = (width) => Math.max(10, 10 * Math.floor((width - LEFT - RIGHT) / CELL / 10));

// A view is the stretch from `start` to `end`, at `step` pixels a residue.
const xOf = ({ start, step }, position) => LEFT + (position - start) * step;

function drawRuler(parent, view, every, y) {
  const marks = [view.start + 1];
  for (let mark = every * Math.floor(view.start / every + 1); mark <= view.end; mark += every) {
    if ((mark - marks[0]) * view.step > 40) marks.push(mark);
  }
  const centres = marks.map((mark) => xOf(view, mark - 0.5));
  marks.forEach((mark, i) => write(parent, mark, { x: centres[i], y: y + 10, "text-anchor": "middle" }));
  add(parent, "path", { d: centres.map((x) => `M${x} ${y + 12}v4`).join(""), stroke: FAINT });
  return 18;
}

function drawCartoon(parent, track, view, top) {
  const y = top + 11, { start, end, step } = view, outlines = { C: "", H: "", E: "" };
  const shapes = shapesOf(track.labels.slice(start, end + 1));
  let waves = "";
  for (const { 0: run, index } of shapes.slice(0, end - start).matchAll(/H+|E+|C+/g)) {
    const x = xOf(view, start + index), width = run.length * step, head = Math.min(CELL, width / 2);
    if (run[0] === "C") outlines.C += box(x, y - 1, width, 2);
    else if (run[0] === "H" && step < CELL / 2) outlines.H += box(x, y - 6, width, 12);
    else if (run[0] === "H") waves += `M${x} ${y}` + [...run].map((_, i) => `q${step / 2} ${(start + index + i) % 2 ? 14 : -14} ${step} 0`).join("");
    else if (shapes[index + run.length] === "E") outlines.E += box(x, y - 4, width, 8);
    else outlines.E += `M${x} ${y - 4}h${width - head}v-4l${head} 8l${-head} 8v-4H${x}z`;
  }
  writeName(parent, "structure", y + 4);
  for (const [shape, d] of Object.entries(outlines)) if (d) add(parent, "path", { d, fill: track.legend[shape].colour });
  if (waves) add(parent, "path", { d: waves, fill: "none", stroke: track.legend.H.colour, "stroke-width": 3.5, "stroke-linecap": "round" });
  return 24;
}

// For the whole protein: a block for each run. Even a single residue stays visible.
function drawBlocks(parent, track, view, y) {
  const outlines = {};
  for (const { 0: run, index } of track.labels.matchAll(/(.)\1*/g)) {
    outlines[run[0]] = (outlines[run[0]] ?? "") + box(xOf(view, index), y + 2, Math.max(1, run.length * view.step), 12);
  }
  add(parent, "path", { d: box(LEFT, y + 7.5, view.end * view.step, 1), fill: "#d5dae0" });
  // The findings come first among the letters, and are drawn last.
  for (const letter of lettersIn(track, 0, view.end).reverse()) add(parent, "path", { d: outlines[letter], fill: track.legend[letter].colour });
  writeName(parent, track.name, y + 12);
  return 18;
}

// For one line: a bar for each residue, as high as its confidence.
function drawBars(parent, track, view, y) {
  const HEIGHT = 18;
  for (const letter of lettersIn(track, view.start, view.end)) {
    let frames = "", bars = "";
    for (let position = view.start; position < view.end; position++) {
      if (track.labels[position] !== letter) continue;
      const x = xOf(view, position), height = (HEIGHT * track.percent[position]) / 100;
      frames += box(x, y + 2, CELL - 1, HEIGHT);
      bars += box(x, y + 2 + HEIGHT - height, CELL - 1, height);
    }
    add(parent, "path", { d: frames, fill: track.legend[letter].colour, opacity: 0.2 });
    add(parent, "path", { d: bars, fill: track.legend[letter].colour });
  }
  writeName(parent, track.name, y + 15);
  return HEIGHT + 4;
}

function drawCurve(parent, track, view, y) {
  const HEIGHT = 30, { start, end, step } = view;
  // Where residues share a pixel they are averaged, unless they are angles.
  const bin = track.isCircular ? 1 : Math.ceil(1 / step);
  let d = "", isBroken = true;
  for (let position = start; position < end; position += bin) {
    const shares = track.shares.slice(position, Math.min(end, position + bin));
    const share = shares.reduce((sum, own) => sum + own) / shares.length;
    const point = `${xOf(view, position + shares.length / 2).toFixed(1)} ${(y + 4 + HEIGHT * (1 - share)).toFixed(1)}`;
    if (!Number.isNaN(share)) d += `${isBroken ? "M" : "L"}${point}h0`;
    isBroken = Number.isNaN(share);
  }
  add(parent, "path", { d: box(LEFT, y + 4, (end - start) * step, HEIGHT), fill: track.colour, opacity: 0.1 });
  add(parent, "path", { d, fill: "none", stroke: track.colour, "stroke-width": 1.4, "stroke-linecap": "round", "stroke-linejoin": "round", class: "curve" });
  writeName(parent, track.name, y + 17);
  write(parent, `${track.low} to ${track.high}`, { x: LEFT - 10, y: y + 29, "text-anchor": "end", "font-size": 9 });
  return HEIGHT + 8;
}

// A track that has nothing to show in the view takes no room.
function drawTracks(parent, tracks, view, top, drawLetters) {
  let y = top;
  for (const track of tracks) {
    if (!track.legend) y += drawCurve(parent, track, view, y);
    else if (lettersIn(track, view.start, view.end).length) y += drawLetters(parent, track, view, y);
  }
  return y - top;
}

function drawOverview(parent, { sequence, tracks, structure }, width) {
  const view = { start: 0, end: sequence.length, step: Math.min(2 * CELL, (width - LEFT - RIGHT) / sequence.length) };
  const least = Math.max(10, 70 / view.step), power = 10 ** Math.floor(Math.log10(least));
  let y = drawRuler(parent, view, power * [1, 2, 5, 10].find((factor) => power * factor >= least), 0);
  if (structure) y += drawCartoon(parent, structure, view, y);
  y += drawTracks(parent, tracks.filter((track) => track !== structure), view, y, drawBlocks);
  parent.view = view;
  return y + 6;
}

function drawLine(parent, { sequence, tracks, structure }, width, start) {
  const view = { start, end: Math.min(sequence.length, start + residuesInLine(width)), step: CELL };
  const letters = sequence.slice(start, view.end), x = [...letters].map((_, i) => xOf(view, start + i + 0.5)).join(" ");
  let y = drawRuler(parent, view, 10, 0);
  write(parent, letters, { x, y: y + 11, "text-anchor": "middle", "font-family": "Menlo, Consolas, monospace", "font-size": 12, fill: INK });
  y += 15;
  if (structure) y += drawCartoon(parent, structure, view, y);
  y += drawTracks(parent, tracks, view, y, drawBars);
  parent.view = view;
  return y + 12;
}

// Colours recur among tasks, so a track of several has its own row. The others share the last.
function drawLegend(parent, { sequence, tracks }, width, explainsBars = true) {
  const rows = [], rest = [];
  for (const track of tracks.filter((own) => own.legend)) {
    const entries = new Map(lettersIn(track, 0, sequence.length).map((letter) => [track.legend[letter].name, track.legend[letter].colour]));
    // A user's own labels have no names but their letters.
    if (entries.size > 1 || [...entries.keys()].some((name) => name.length === 1)) rows.push([track.name, [...entries]]);
    else rest.push(...entries);
  }
  if (explainsBars && rows.length + rest.length) rest.push(["Bar height is confidence."]);
  let y = -4;
  for (const [title, entries] of rest.length ? [...rows, ["", rest]] : rows) {
    let x = LEFT;
    writeName(parent, title, (y += 17));
    for (const [name, colour] of entries) {
      const needed = 14 + widthOf(name);
      if (x > LEFT && x + needed > width) [x, y] = [LEFT, y + 17];
      if (colour) add(parent, "rect", { x, y: y - 9, width: 10, height: 10, fill: colour });
      write(parent, name, { x: colour ? x + 14 : x, y, fill: colour ? INK : FAINT });
      x += needed + 14;
    }
  }
  return y + 8;
}

function drawParagraph(parent, text, width, size, attributes) {
  const lines = [""];
  for (const word of text.match(/\S{1,60}/g) ?? []) {
    if (lines.at(-1) && widthOf(lines.at(-1) + word, size) > 0.9 * width) lines.push("");
    lines[lines.length - 1] += `${word} `;
  }
  lines.forEach((line, i) => write(parent, line.trim(), { x: 0, y: 1.4 * size * (i + 0.8), "font-size": size, ...attributes }));
  return text ? 1.4 * size * lines.length + 2 : 0;
}

// What draws each line of the sequence.
function linesOf(drawing, width) {
  const count = residuesInLine(width);
  return Array.from({ length: Math.ceil(drawing.sequence.length / count) }, (_, i) => (parent) => drawLine(parent, drawing, width, i * count));
}

function addSvg(parent, width, draw) {
  const svg = add(parent, "svg"), height = Math.ceil(draw(svg));
  for (const [name, value] of Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` })) svg.setAttribute(name, value);
  return svg;
}

// All in one, for saving. Its width is the same in any window.
function wholeFigure(drawing, { title, about, findings }, withSequence) {
  const WIDTH = LEFT + 80 * CELL + RIGHT, MARGIN = 16;
  const parts = [
    (parent) => drawParagraph(parent, title, WIDTH, 16, { fill: INK, "font-weight": "bold" }),
    (parent) => drawParagraph(parent, about, WIDTH, 12),
    (parent) => drawParagraph(parent, findings, WIDTH, 12, { fill: INK }) + 8,
    (parent) => drawOverview(parent, drawing, WIDTH),
    (parent) => drawLegend(parent, withSequence ? drawing : withoutDetail(drawing), WIDTH, withSequence) + 12,
    ...(withSequence ? linesOf(drawing, WIDTH) : []),
  ];
  return addSvg(document.createElement("div"), WIDTH + 2 * MARGIN, (svg) => {
    add(svg, "rect", { width: "100%", height: "100%", fill: "#fff" });
    return parts.reduce((y, draw) => y + draw(add(svg, "g", { transform: `translate(${MARGIN} ${y})` })), MARGIN);
  });
}

// The overview shows only the cartoon's three shapes, so its legend needs no more.
function withoutDetail(drawing) {
  const { structure } = drawing;
  if (!structure) return drawing;
  const labels = shapesOf(structure.labels);
  const legend = { ...structure.legend, H: { ...structure.legend.H, name: "helix" } };
  return { ...drawing, tracks: drawing.tracks.map((track) => (track === structure ? { ...track, name: "structure", labels, legend } : track)) };
}
