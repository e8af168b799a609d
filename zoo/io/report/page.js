"use strict";
const $ = (selector) => document.querySelector(selector);
const [{ legend, columns }, ...proteins] = $("#data").textContent.trim().split("\n").map((line) => JSON.parse(line));
const PAGE = 100, CELL = 10, LEFT = 100, TRACK = 26, DRAWN_AT_ONCE = 1500;
const isShare = columns.map((_, i) => proteins.some(({ row }) => row[i] > 0 && row[i] < 1));
let shown = proteins, page = 0, chosen = proteins[0], observer;

// Text only ever goes in through textContent, so it cannot become markup.
function add(parent, tag, attributes = {}, text = "") {
  const namespace = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const node = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function drawTable() {
  const rows = shown.slice(page * PAGE, (page + 1) * PAGE);
  $("tbody").replaceChildren();
  for (const protein of rows) {
    const row = add($("tbody"), "tr", { tabindex: 0, title: protein.description, class: protein === chosen ? "chosen" : "" });
    protein.row.forEach((value, i) => add(row, "td", {}, (i && isShare[i] ? value?.toFixed(2) : value) ?? ""));
    row.onclick = () => {
      $(".chosen")?.classList.remove("chosen");
      row.classList.add("chosen");
      chosen = protein;
      drawProtein();
    };
    row.onkeydown = (event) => event.key === "Enter" && row.click();
  }
  $("#count").textContent = rows.length ? `${page * PAGE + 1} to ${page * PAGE + rows.length} of ${shown.length}` : "No match";
  $("#previous").disabled = page === 0;
  $("#next").disabled = (page + 1) * PAGE >= shown.length;
  $(".scroll").scrollTop = 0;
}

function filter() {
  const wanted = $("#search").value.toLowerCase();
  shown = proteins.filter((p) => `${p.row[0]} ${p.description}`.toLowerCase().includes(wanted));
  page = 0;
  drawTable();
}

function sortBy(heading, column) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  $("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  proteins.sort(({ row: { [column]: a } }, { row: { [column]: b } }) =>
    sign * (typeof a === "string" ? compare(a, b) : (a ?? -1) - (b ?? -1)));
  filter();
}

function drawCartoon(svg, task, start, end, y) {
  const labels = chosen.labels[task];
  const shapes = labels.slice(start, end + 1).replace(/[GI]/g, "H").replace(/B/g, "E").replace(/[TS]/g, "C");
  for (const { 0: run, index } of shapes.slice(0, end - start).matchAll(/H+|E+|C+/g)) {
    const x = LEFT + index * CELL, width = run.length * CELL, fill = legend[task][run[0]][1];
    if (run[0] === "H") {
      const turns = [...run].map((_, i) => `q${CELL / 2} ${(start + index + i) % 2 ? 15 : -15} ${CELL} 0`);
      add(svg, "path", { d: `M${x} ${y}${turns.join("")}`, fill: "none", stroke: fill, "stroke-width": 4, "stroke-linecap": "round" });
    } else if (run[0] === "E") {
      const goesOn = shapes[index + run.length] === "E";
      const head = goesOn ? `h${width}v10` : `h${width - CELL}v-4l${CELL} 9l${-CELL} 9v-4`;
      add(svg, "path", { d: `M${x} ${y - 5}${head}H${x}z`, fill });
    } else {
      add(svg, "rect", { x, y: y - 1, width, height: 2, fill });
    }
  }
}

function drawLine(svg, start, end, cartoon, percent) {
  const centres = Array.from({ length: end - start }, (_, i) => LEFT + (i + 0.5) * CELL);
  add(svg, "text", { x: LEFT - 10, y: 12, class: "name" }, start + 1);
  add(svg, "text", { x: centres.map((x) => x - 3.6).join(" "), y: 12 }, chosen.sequence.slice(start, end));
  let y = 16;
  if (cartoon) drawCartoon(svg, cartoon, start, end, (y += TRACK) - TRACK / 2);
  for (const task in legend) {
    y += TRACK;
    add(svg, "text", { x: LEFT - 10, y: y - 7, class: "name" }, task);
    centres.forEach((x, i) => {
      const entry = legend[task][chosen.labels[task][start + i]];
      if (!entry) return;
      const height = ((TRACK - 4) * percent[task].charCodeAt(start + i)) / 100;
      add(svg, "rect", { x: x - CELL / 2, y: y - TRACK + 4, width: CELL - 1, height: TRACK - 4, fill: entry[1], opacity: 0.18 });
      add(svg, "rect", { x: x - CELL / 2, y: y - height, width: CELL - 1, height, fill: entry[1] });
    });
  }
  svg.onmouseleave = () => ($("#tooltip").hidden = true);
  svg.onmousemove = (event) => {
    const position = start + Math.floor((event.clientX - svg.getBoundingClientRect().left - LEFT) / CELL);
    if (position < start || position >= end) return svg.onmouseleave();
    showDetails(position, percent, event);
  };
}

function showDetails(position, percent, event) {
  const tooltip = $("#tooltip");
  const lines = Object.keys(legend).map((task) => {
    const label = chosen.labels[task][position], entry = legend[task][label];
    return entry ? `${task}: ${entry[0]} (${label}), ${percent[task].charCodeAt(position)}%` : `${task}: unknown residues`;
  });
  tooltip.textContent = [`${chosen.sequence[position]}${position + 1}`, ...lines].join("\n");
  tooltip.hidden = false;
  tooltip.style.left = `${Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20)}px`;
  tooltip.style.top = `${Math.min(event.clientY + 14, innerHeight - tooltip.offsetHeight - 4)}px`;
}

function drawProtein() {
  const { row: [id, length, , profile], description, model } = chosen;
  $("h2").textContent = id;
  const facts = `${length} residues, ${model}, ${profile === "yes" ? "with" : "without"} a profile. Bar height is confidence.`;
  $("#about").textContent = description ? `${description} \u2014 ${facts}` : facts;
  const percent = Object.fromEntries(Object.keys(legend).map((task) => [task, atob(chosen.percent[task])]));
  const cartoon = CARTOON_TASKS.find((task) => task in legend);
  const perLine = Math.max(10, 10 * Math.floor(($("#tracks").clientWidth - LEFT) / CELL / 10));
  const size = { width: LEFT + perLine * CELL, height: 16 + TRACK * (Object.keys(legend).length + (cartoon ? 1 : 0)) };

  const draw = (svg) => {
    const start = Number(svg.dataset.start);
    observer.unobserve(svg);
    drawLine(svg, start, Math.min(start + perLine, length), cartoon, percent);
  };

  // Later lines are drawn as they near the screen, so that titin opens as fast as a peptide.
  observer?.disconnect();
  observer = new IntersectionObserver(
    (entries) => entries.forEach((entry) => entry.isIntersecting && draw(entry.target)),
    { rootMargin: "600px" },
  );
  $("#tracks").replaceChildren();
  for (let start = 0; start < length; start += perLine) {
    const svg = add($("#tracks"), "svg", { ...size, "data-start": start });
    if (start < DRAWN_AT_ONCE) draw(svg);
    else observer.observe(svg);
  }
}

for (const task in legend) {
  const line = add($("#legend"), "div");
  add(line, "b", {}, task);
  for (const [name, colour] of new Map(Object.values(legend[task]))) {
    const item = add(line, "span");
    add(item, "i", { style: `background: ${colour}` });
    item.append(name);
  }
}
columns.forEach((name, column) => {
  const heading = add($("thead tr"), "th", { tabindex: 0 }, name);
  heading.onclick = () => sortBy(heading, column);
  heading.onkeydown = (event) => event.key === "Enter" && heading.click();
});
$("#search").oninput = filter;
$("#previous").onclick = () => { page -= 1; drawTable(); };
$("#next").onclick = () => { page += 1; drawTable(); };
$("#proteins").hidden = proteins.length === 1;
onresize = drawProtein;
drawTable();
drawProtein();
