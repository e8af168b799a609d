import * as ort from "./node_modules/onnxruntime-web/dist/ort.wasm.min.mjs";

const $ = (selector) => document.querySelector(selector);
const LINE = 60, SS3_OF_SS8 = "HHHEECCC";

async function load(folder) {
  const response = await fetch(`${folder}/manifest.json`);
  if (!response.ok) throw new Error(`Export a model into ${folder}/ first.`);
  const manifest = await response.json();
  if (manifest.decoder === "beam" || manifest.members.length) throw new Error("This page runs one network, with no beam search.");
  const externalData = ["weights.safetensors", "backbone.bin"]
    .filter((path) => path in manifest.checksums)
    .map((path) => ({ path, data: `${folder}/${path}` }));
  return { manifest, session: await ort.InferenceSession.create(`${folder}/network.onnx`, { externalData }) };
}

function readSequence(text) {
  if (text.split(">").length > 2) throw new Error("Paste one sequence at a time.");
  const sequence = text.replace(/^\s*>.*|[\s\d]|\*\s*$/g, "").toUpperCase();
  if (!/^[A-Z]+$/.test(sequence)) throw new Error("A sequence is made of letters.");
  return sequence;
}

// The first head's likeliest label at each residue, without a profile.
async function predict({ manifest, session }, sequence) {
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
    $("pre").textContent = "";
    report(async () => {
      const sequence = readSequence($("textarea").value);
      const labels = await predict(model, sequence);
      for (let at = 0; at < sequence.length; at += LINE) {
        $("pre").append(`${sequence.slice(at, at + LINE)}\n${labels.slice(at, at + LINE)}\n\n`);
      }
      return `${model.manifest.heads[0]} by ${model.manifest.name}, for ${sequence.length} residues`;
    });
  };
  $("button").disabled = false;
  return `${model.manifest.name} is ready`;
});
