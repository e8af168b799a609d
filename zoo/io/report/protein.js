// The chosen protein: its overview, its lines, and a cursor that steps through its residues.
const LONGEST_SAVED_SEQUENCE = 2000;
let chosen, allTracks, drawing, drawnWidth, cursor;

function showProtein(protein) {
  [chosen, allTracks, cursor] = [protein, tracksOf(protein), null];
  const { title, about, findings } = summarise(protein), { length } = protein.sequence;
  [$("h2").textContent, $("#about").textContent, $("#findings").textContent] = [title, about, findings];
  $("#residue").textContent = "Click a residue, or step through them with the arrow keys.";
  Object.assign($("#position"), { max: length, value: "" });
  Object.assign($("#with-sequence"), { disabled: length > LONGEST_SAVED_SEQUENCE, checked: length <= LONGEST_SAVED_SEQUENCE });
  drawProtein();
}

function drawProtein() {
  const tracks = allTracks.filter((track) => track.isMain || $("#all-tracks").checked);
  drawing = { sequence: chosen.sequence, tracks, structure: tracks.find((track) => track.name === cartoon) };
  drawnWidth = $("#tracks").clientWidth;
  const width = Math.max(drawnWidth, 320);
  for (const part of ["#overview", "#legend", "#tracks"]) $(part).replaceChildren();
  addSvg($("#overview"), width, (svg) => drawOverview(svg, drawing, width));
  addSvg($("#legend"), width, (svg) => drawLegend(svg, drawing, width));
  for (const draw of linesOf(drawing, width)) addSvg($("#tracks"), width, draw);
  if (cursor !== null) drawCursor();
}

function drawCursor() {
  document.querySelectorAll(".cursor").forEach((old) => old.remove());
  const line = [...$("#tracks").children].find(({ view }) => cursor < view.end);
  for (const svg of [$("#overview svg"), line]) {
    const [x, width] = [xOf(svg.view, cursor) - 0.5, Math.max(1, svg.view.step)];
    add(svg, "rect", { class: "cursor", x, y: 17, width, height: svg.viewBox.baseVal.height - 24, fill: "none", stroke: INK });
  }
  return line;
}

function goTo(position) {
  cursor = Math.max(0, Math.min(chosen.sequence.length - 1, position));
  const [name, ...details] = detailsAt(cursor, drawing.tracks);
  $("#residue").replaceChildren();
  add($("#residue"), "b", {}, name);
  $("#residue").append(` ${details.join(" \u00b7 ")}`);
  $("#tracks").focus({ preventScroll: true });
  drawCursor().scrollIntoView({ block: "nearest" });
}

function detailsAt(position, tracks) {
  const details = tracks.map((track) => {
    if (!track.legend) return `${track.name}: ${valueText(track, position) || "unknown"}`;
    const label = track.labels[position], entry = track.legend[label];
    return `${track.name}: ${entry ? `${entry.name} (${label}), ${track.percent[position]}%` : "unknown"}`;
  });
  return [`${chosen.sequence[position]}${position + 1}`, ...details];
}

function positionUnder(event) {
  const svg = event.target.closest("svg");
  if (!svg) return null;
  const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const position = svg.view.start + Math.floor((x - LEFT) / svg.view.step);
  return position >= svg.view.start && position < svg.view.end ? position : null;
}

function showTooltip(event) {
  const tooltip = $("#tooltip"), position = positionUnder(event);
  tooltip.hidden = position === null;
  if (tooltip.hidden) return;
  tooltip.textContent = detailsAt(position, allTracks).join("\n");
  tooltip.style.left = `${Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20)}px`;
  tooltip.style.top = `${Math.min(event.clientY + 14, innerHeight - tooltip.offsetHeight - 4)}px`;
}

// Any other key, and any key with a modifier, keeps its usual meaning.
function onKeys(element, moves, move) {
  element.addEventListener("keydown", (event) => {
    const target = moves()[event.key];
    if (target === undefined || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    event.preventDefault();
    move(target);
  });
}

onKeys($("#tracks"), () => {
  const line = $("#tracks svg").view.end, by = (change) => (cursor === null ? 0 : cursor + change);
  return { ArrowLeft: by(-1), ArrowRight: by(1), ArrowUp: by(-line), ArrowDown: by(line), Home: 0, End: Infinity };
}, goTo);
for (const part of [$("#overview"), $("#tracks")]) {
  part.addEventListener("mousemove", showTooltip);
  part.addEventListener("mouseleave", () => ($("#tooltip").hidden = true));
  part.addEventListener("click", (event) => positionUnder(event) !== null && goTo(positionUnder(event)));
}
// Not a form's submit, which a notebook's sandbox blocks.
onKeys($("#position"), () => ({ Enter: $("#position").valueAsNumber }), (number) => $("#position").reportValidity() && goTo(number - 1));
$("#all-tracks").addEventListener("change", drawProtein);
$("#all-tracks").parentElement.hidden = tasks.every((task) => task.isMain);
addEventListener("resize", () => $("#tracks").clientWidth !== drawnWidth && drawProtein());

const figure = () => wholeFigure(drawing, summarise(chosen), $("#with-sequence").checked);
$("#save-svg").addEventListener("click", () => saveSvg(figure(), field(chosen, "id")));
$("#save-png").addEventListener("click", () => savePng(figure(), field(chosen, "id")));
$("#save-residues").addEventListener("click", () => saveResidues(chosen, allTracks));
