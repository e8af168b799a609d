// Files for the reader to keep.
const PNG_SCALE = 3;

function download(blob, name, extension) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = `${name.replace(/[^\w.-]|^[.-]/g, "_").slice(0, 120) || "protein"}.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// A field that a spreadsheet does not take for a formula.
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = value.trim().replace(/^[=+@-]/, "'$&");
  return text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text;
}

const saveTsv = (rows, name) => download(new Blob(rows.map((row) => `${row.join("\t")}\n`), { type: "text/tab-separated-values" }), name, "tsv");
const markupOf = (svg) => new XMLSerializer().serializeToString(svg);
const saveSvg = (svg, name) => download(new Blob([markupOf(svg)], { type: "image/svg+xml" }), name, "svg");

async function savePng(svg, name) {
  const image = new Image(), canvas = document.createElement("canvas");
  image.src = `data:image/svg+xml,${encodeURIComponent(markupOf(svg))}`;
  await image.decode();
  // Browsers refuse a canvas of more than 16,384 pixels a side.
  const scale = Math.min(PNG_SCALE, 16_000 / image.height);
  [canvas.width, canvas.height] = [scale * image.width, scale * image.height];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(blob, name, "png"));
}

function saveTable(shown) {
  saveTsv([columns.map((column) => column.name), ...shown.map((protein) => protein.row.map(cell))], "proteins");
}

function saveResidues(protein, tracks) {
  const fixed = (name) => [name, () => cell(field(protein, name))];
  const table = [fixed("id"), ["position", (i) => i + 1], ["residue", (i) => protein.sequence[i]]];
  for (const track of tracks) {
    const { name, legend, labels, percent, finding } = track;
    const share = (i, own) => (labels[i] in legend ? (own / 100).toFixed(2) : "");
    table.push([name, legend ? (i) => labels[i] : (i) => valueText(track, i)]);
    if (legend) table.push([`${name}_confidence`, (i) => share(i, percent[i])]);
    if (finding) table.push([`${name}_probability`, (i) => share(i, labels[i] === finding ? percent[i] : 100 - percent[i])]);
  }
  table.push(...["profile", "model", "version"].map(fixed));
  const rows = Array.from(protein.sequence, (_, i) => table.map(([, text]) => text(i)));
  saveTsv([table.map(([name]) => name), ...rows], field(protein, "id"));
}
