const $ = (selector) => document.querySelector(selector);
const LINE = 60, SS3_OF_SS8 = "HHHEECCC";

async function load(folder) {
  if (location.protocol === "file:") throw new Error("Serve this folder, as with: python -m http.server");
  // Imported here, so that its absence can be reported.
  const ort = await import("./node_modules/onnxruntime-web/dist/ort.wasm.min.mjs").catch(() => {
    throw new Error("onnxruntime-web is missing. Run npm install first.");
  });
  const read = async (name) => {
    const response = await fetch(`${folder}/${name}`);
    if (!response.ok) throw new Error(`${folder}/${name} is missing. Export a model into ${folder}/ first.`);
    return response;
  };
  const manifest = await (await read("manifest.json")).json();
  if (manifest.decoder === "beam" || manifest.members.length) throw new Error("This page runs one network, with no beam search.");
  if (!manifest.letters[manifest.heads[0]]) throw new Error("This page shows letters, and the model gives numbers.");
  const weights = ["weights.safetensors", "backbone.bin"].filter((name) => name in manifest.checksums);
  const [graph, ...contents] = await Promise.all(["network.onnx", ...weights].map(async (name) => (await read(name)).bytes()));
  const externalData = weights.map((path, i) => ({ path, data: contents[i] }));
  return { ort, manifest, session: await ort.InferenceSession.create(graph, { externalData }) };
}

// Short peptides and repeats such as silk's use only these letters too, and pass.
const isNucleotide = (sequence) => sequence.length >= 25
  && sequence.replace(/[^ACGTUN]/g, "").length >= 0.95 * sequence.length
  && [/A/, /C/, /G/, /[TU]/].every((base) => base.test(sequence));

function readSequence(text) {
  const lines = text.split("\n").map((line) => line.trim()).filter(Boolean);
  const hasHeader = lines[0]?.startsWith(">");
  const rows = lines.slice(hasHeader ? 1 : 0);
  if (rows.some((row) => row.startsWith(">"))) throw new Error("Paste one sequence at a time.");
  const letters = rows.map((row) => row.replace(/[\s\d]/g, ""));
  // Wrapped residues never begin with a shorter line, or change their case after the first.
  const startsWithName = letters.length > 1
    ? letters[0].length < letters[1].length || (/[a-z]/.test(letters[0]) && !/[a-z]/.test(letters[1]))
    : /^[A-Z][a-z]/.test(letters[0] ?? "");
  if (!hasHeader && startsWithName) throw new Error("The first line looks like a name. Put > before it, with the sequence below.");
  const sequence = letters.join("").replace(/\*$/, "").toUpperCase();
  if (!/^[A-Z]+$/.test(sequence)) throw new Error("A sequence is made of letters.");
  if (isNucleotide(sequence)) throw new Error("This looks like DNA or RNA. Translate it first.");
  return sequence;
}

// The first head's likeliest label at each residue, without a profile.
async function predict({ ort, manifest, session }, sequence) {
  const { encoding, margin, heads: [head] } = manifest;
  const ids = [...sequence].map((letter) => encoding.ids[letter]);
  const row = [...Array(margin).fill(encoding.start), ...ids, ...Array(margin).fill(encoding.end)];
  if (row.length > manifest.decoding.window) throw new Error("This protein is too long for one window.");
  const inputs = { [encoding.input]: new ort.Tensor("int32", row, [1, row.length]) };
  if (encoding.default_profile) {
    const profile = row.flatMap((id) => encoding.default_profile[id]);
    inputs.profile = new ort.Tensor("float32", profile, [1, row.length, 20]);
  }
  const { data } = (await session.run(inputs))[head];
  const letters = manifest.letters[head];
  const weight = manifest.rules[head].ss3_weight ?? 0;
  const first = encoding.input === "tokens" ? 1 : 0; // The start mark has a row too.
  return ids.map((_, i) => {
    const odds = data.subarray((first + i) * letters.length, (first + i + 1) * letters.length).map(Math.exp);
    const ofClass = (k) => odds.reduce((sum, p, other) => sum + p * (SS3_OF_SS8[other] === SS3_OF_SS8[k]), 0);
    const scores = odds.map((p, k) => p + weight * ofClass(k));
    return letters[scores.indexOf(Math.max(...scores))];
  }).join("");
}

function show({ manifest }, sequence, labels) {
  $("#key").textContent = manifest.architecture.heads[0].labels.map(({ letters, name }) => `${letters} ${name}`).join(", ");
  const width = String(sequence.length).length;
  for (let at = 0; at < sequence.length; at += LINE) {
    const end = Math.min(at + LINE, sequence.length);
    $("pre").append(`${String(at + 1).padStart(width)} ${sequence.slice(at, end)} ${end}\n`);
    $("pre").append(`${" ".repeat(width)} ${labels.slice(at, end)}\n\n`);
  }
}

async function report(work) {
  try {
    $("[role=status]").textContent = await work();
  } catch (error) {
    $("[role=status]").textContent = error.message;
  }
}

report(async () => {
  const model = await load("model");
  $("form").onsubmit = (event) => {
    event.preventDefault();
    $("pre").textContent = $("#key").textContent = "";
    report(async () => {
      const sequence = readSequence($("textarea").value);
      show(model, sequence, await predict(model, sequence));
      return `${model.manifest.heads[0]} by ${model.manifest.name}, for ${sequence.length} residues`;
    });
  };
  $("button").disabled = false;
  return `${model.manifest.name} is ready`;
});
