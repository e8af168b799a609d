// The page's data, and the helpers that all of its scripts share.
const $ = (selector) => document.querySelector(selector);
const [{ tasks, cartoon, columns }, ...proteins] = $("#data").textContent.trim().split("\n").map((line) => JSON.parse(line));
const NO_VALUE = 0xffff;

const field = (protein, name) => protein.row[columns.findIndex((column) => column.name === name)];
const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

// Text only ever goes in through textContent, so it cannot become markup.
function add(parent, tag, attributes = {}, text = "") {
  const namespace = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const node = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

// A track is a task with one protein's results. Only the chosen protein's are unpacked.
function tracksOf(protein) {
  return tasks.map((task) => {
    if (!task.legend) {
      const steps = new Uint16Array(bytesOf(protein.values[task.name]).buffer);
      return { ...task, shares: Array.from(steps, (step) => (step === NO_VALUE ? NaN : step / (NO_VALUE - 1))) };
    }
    const legend = { ...task.legend, ...protein.legends[task.name] };
    return { ...task, legend, labels: protein.labels[task.name], percent: bytesOf(protein.percent[task.name]) };
  });
}

// To four digits of its range, or empty along a long run of X.
function valueText({ shares, low, high }, position) {
  const decimals = Math.min(20, Math.max(0, 3 - Math.floor(Math.log10(high - low))));
  return Number.isNaN(shares[position]) ? "" : (low + (high - low) * shares[position]).toFixed(decimals);
}

// The letters that a stretch of a track is drawn in. The background of a finding is not drawn.
function lettersIn(track, start, end) {
  const present = new Set(track.labels.slice(start, end));
  return Object.keys(track.legend).filter((letter) => present.has(letter) && !track.legend[letter].isBlank);
}

function summarise(protein) {
  const profile = field(protein, "profile") === "yes" ? "with" : "without";
  const source = `${field(protein, "model")} (zoo ${field(protein, "version")}), ${profile} a profile`;
  const found = protein.findings.join("; ").replace(/(\d)-(?=\d)/g, "$1\u2013") || "no findings";
  return {
    title: field(protein, "id"),
    about: [field(protein, "description"), `${protein.sequence.length.toLocaleString("en")} residues, predicted by ${source}`].filter(Boolean).join(" \u2014 "),
    findings: tasks.some((task) => task.isFinding) ? `${found[0].toUpperCase()}${found.slice(1)}.` : "",
  };
}
