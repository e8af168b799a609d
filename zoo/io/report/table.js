// The table of proteins. It starts the page.
const PAGE = 100;
let sorted = proteins, shown = proteins, page = 0, order = null;

// The address names the chosen protein, so that a reload or a link finds it again.
const copies = new Map();
for (const protein of proteins) {
  const id = field(protein, "id");
  copies.set(id, (copies.get(id) ?? 0) + 1);
  protein.anchor = `#${encodeURIComponent(id)}${copies.get(id) > 1 ? `/${copies.get(id)}` : ""}`;
  protein.words = `${id} ${field(protein, "description")} ${field(protein, "class") ?? ""}`.toLowerCase();
}
columns.forEach((column, index) => {
  column.index = index;
  column.isText = proteins.some(({ row }) => typeof row[index] === "string");
  column.isEmpty = proteins.every(({ row }) => (row[index] ?? "") === "");
  column.hasFractions = !column.isText && proteins.some(({ row }) => row[index] % 1);
});

const visibleColumns = () => columns.filter((column) => $("#all-columns").checked || (column.isMain && !column.isEmpty)).sort((a, b) => a.rank - b.rank);
const styleOf = (column) => ({ class: column.isText ? "text" : "number" });

function drawHeadings() {
  $("thead tr").replaceChildren();
  for (const column of visibleColumns()) {
    const heading = add($("thead tr"), "th", styleOf(column));
    add(heading, "button", {}, column.heading);
    if (order?.column === column) heading.ariaSort = order.direction;
    heading.addEventListener("click", () => sortBy(heading, column));
  }
}

function drawRows() {
  const rows = shown.slice(page * PAGE, (page + 1) * PAGE), visible = visibleColumns();
  $("tbody").replaceChildren();
  for (const protein of rows) {
    const row = add($("tbody"), "tr", { title: field(protein, "description") });
    for (const column of visible) {
      const value = protein.row[column.index];
      add(row, "td", styleOf(column), (column.hasFractions ? value?.toFixed(2) : value) ?? "");
    }
    row.protein = protein;
    row.addEventListener("click", () => choose(protein));
  }
  markChosen();
  $("#count").textContent = rows.length ? `${page * PAGE + 1} to ${page * PAGE + rows.length} of ${shown.length}` : "No match";
  $("#previous").disabled = page === 0;
  $("#next").disabled = (page + 1) * PAGE >= shown.length;
  $(".scroll").scrollTop = 0;
}

// Tab stops at one row only, and the arrows lead to the others.
function markChosen() {
  const rows = [...$("tbody").children], marked = rows.find((row) => row.protein === chosen);
  for (const row of rows) {
    row.classList.toggle("chosen", row === marked);
    row.tabIndex = row === (marked ?? rows[0]) ? 0 : -1;
  }
}

function choose(protein) {
  if (protein === chosen) return;
  showProtein(protein);
  markChosen();
  history.replaceState(null, "", protein.anchor);
}

function turnTo(number) {
  if (number === page) return;
  page = number;
  drawRows();
}

function moveTo(rank) {
  const within = Math.max(0, Math.min(shown.length - 1, rank));
  turnTo(Math.floor(within / PAGE));
  choose(shown[within]);
  $(".chosen").focus({ preventScroll: true });
  $(".chosen").scrollIntoView({ block: "nearest" });
}

function filter() {
  const wanted = $("#search").value.toLowerCase().split(/\s+/);
  shown = sorted.filter(({ words }) => wanted.every((word) => words.includes(word)));
  page = 0;
  drawRows();
}

// Numbers start with the highest, and empty cells always come last.
function sortBy(heading, column) {
  const isDescending = order?.column === column ? order.direction === "ascending" : !column.isText;
  order = { column, direction: isDescending ? "descending" : "ascending" };
  $("[aria-sort]")?.removeAttribute("aria-sort");
  heading.ariaSort = order.direction;
  const compare = column.isText ? new Intl.Collator(undefined, { numeric: true }).compare : (a, b) => a - b;
  const valueOf = ({ row }) => row[column.index] ?? "";
  sorted = [
    ...sorted.filter((protein) => valueOf(protein) !== "").sort((a, b) => (isDescending ? -1 : 1) * compare(valueOf(a), valueOf(b))),
    ...sorted.filter((protein) => valueOf(protein) === ""),
  ];
  filter();
}

function followAddress() {
  showProtein(proteins.find(({ anchor }) => anchor === location.hash) ?? chosen ?? proteins[0]);
  page = Math.floor(Math.max(0, shown.indexOf(chosen)) / PAGE);
  drawRows();
  if ($(".chosen")) $(".scroll").scrollTop = $(".chosen").offsetTop - $(".scroll").clientHeight / 2;
}

onKeys($("tbody"), () => {
  const rank = shown.indexOf(document.activeElement.protein);
  return { ArrowUp: rank - 1, ArrowDown: rank + 1, Home: 0, End: Infinity, Enter: rank };
}, moveTo);
$("#search").addEventListener("input", filter);
$("#previous").addEventListener("click", () => turnTo(page - 1));
$("#next").addEventListener("click", () => turnTo(page + 1));
$("#save-table").addEventListener("click", () => saveTable(shown));
$("#all-columns").addEventListener("change", () => [drawHeadings, drawRows].forEach((draw) => draw()));
addEventListener("hashchange", followAddress);
$("#proteins").hidden = proteins.length === 1;
drawHeadings();
followAddress();
