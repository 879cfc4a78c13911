// The task and the behaviour: shown as the robot has them, whoever changed them.
import { $, decodeJpeg, make, row, withSwatch, write } from "./dom.js";
import { attempt, get, now, post, sleep } from "./link.js";

const ECHO_S = 0.7; // until the frames show a change of our own
const MAX_UNDO = 50, MAX_FILE_BYTES = 500000;
export let task = null;
const earlier = [];
let sliders = [], sending = Promise.resolve(), waiting = 0, editedS = -Infinity;

// Changes go out one at a time, in order. One that fails takes those behind it along.
function change(what, name, body) {
  waiting++;
  const sent = (waiting > 1 ? sending : Promise.resolve()).then(() => post(name, body));
  sending = sent.then((reply) => (name === "task" && adopt(reply), reply)).finally(() => {
    waiting--;
    editedS = now();
  });
  return attempt(what, sending);
}

function slide() {
  const features = task.content.features.map((entry, i) => ({ ...entry, pertinence: sliders[i].moved ?? entry.pertinence }));
  change("Changing the pertinence", "task", JSON.stringify({ ...task.content, features }));
}

function listEntries() {
  $("entries").replaceChildren();
  sliders = task.lines.map((line, i) => {
    const { pertinence } = task.content.features[i], output = make("output", { value: pertinence });
    const slider = make("input", { type: "range", max: Math.max(5, pertinence), step: 0.1, value: pertinence, ariaLabel: `Pertinence of ${line.title}` });
    const entry = { slider, output, moved: null };
    slider.oninput = () => { [output.value, entry.moved, editedS] = [slider.value, Number(slider.value), now()]; };
    slider.onchange = slide;
    row($("entries"), [line.title, withSwatch(line), slider, output]);
    return entry;
  });
}

async function showTaught(appearance) {
  $("taught").hidden = true;
  if (!appearance) return;
  const whole = await decodeJpeg(appearance.jpeg), [x, y, width, height] = appearance.box;
  const cut = make("canvas", { width, height });
  cut.getContext("2d").drawImage(whole, -x, -y);
  if (appearance === task.content.appearance) Object.assign($("taught"), { src: cut.toDataURL(), hidden: false });
}

function adopt(next) {
  if (next.yaml === task?.yaml) return;
  const before = task;
  if (next.yaml === earlier.at(-1)?.yaml) earlier.pop();
  else if (before) earlier.push(before);
  earlier.splice(0, earlier.length - MAX_UNDO);
  task = { ...next, sinceS: now() };
  write("name", task.content.name);
  write("undo", earlier.length ? `Undo: back to ${earlier.at(-1).content.name}` : "Undo");
  $("undo").disabled = !earlier.length;
  if (JSON.stringify(task.lines) !== JSON.stringify(before?.lines)) listEntries();
  showTaught(task.content.appearance);
}

export function showTask(frame) {
  if (!frame.task || waiting || now() - editedS < ECHO_S) return;
  adopt(frame.task);
  sliders.forEach((entry, i) => {
    if (entry.slider.matches(":active")) return;
    const { pertinence } = task.content.features[i];
    entry.slider.max = Math.max(entry.slider.max, pertinence);
    [entry.slider.value, entry.output.value, entry.moved] = [pertinence, pertinence, null];
  });
  if ($("behaviour").value !== frame.behaviour) $("behaviour").value = frame.behaviour;
  write("meaning", $("behaviour").selectedOptions[0]?.title ?? "");
}

async function replace(what, text) {
  const done = await change(what, "task", text);
  if (done) listEntries();
  return done;
}

async function readFile(file) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`a task file has at most ${MAX_FILE_BYTES / 1000} kB`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  return { text: new TextDecoder({ 255: "utf-16le", 254: "utf-16be" }[bytes[0]]).decode(bytes) };
}

$("form").onsubmit = async (event) => {
  event.preventDefault();
  const text = $("words").value;
  if (await replace("Setting the task", text) && $("words").value === text) $("words").value = "";
};
$("undo").onclick = (event) => event.detail > 1 || replace("Undo", earlier.at(-1).yaml);
$("behaviour").onchange = () => change("Setting the behaviour", "behaviour", $("behaviour").value);
$("save").onclick = async () => {
  await sending.catch(() => {});
  const saved = $("words").value.trim() ? await attempt("Saving", post("read", $("words").value)) : task;
  if (saved) make("a", { href: URL.createObjectURL(new Blob([saved.yaml], { type: "application/yaml" })), download: "task.yaml" }).click();
};
$("load").onclick = () => $("file").click();
$("file").onchange = async () => {
  const [file] = $("file").files, what = `Loading ${file.name}`, read = await attempt(what, readFile(file));
  $("file").value = "";
  if (read && await replace(what, read.text)) $("words").value = "";
};

async function listWords() {
  let groups;
  while (!(groups = await get("words").catch(() => null))) await sleep(1000);
  const add = (word) => () => { $("words").value = `${$("words").value} ${word}`.trim(); };
  for (const [title, words] of Object.entries(groups)) {
    row($("vocabulary"), [title, words.map((word) => make("button", { textContent: word, onclick: add(word) }))]);
  }
}
listWords();
