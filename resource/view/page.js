// Everything that comes from the robot or the user is set as text, never as markup.
const $ = (id) => document.getElementById(id);
const camera = $("camera");
let shown = {}, picture = null, selected = -1, drag = null, listed = "", head = null, status = null;

async function act(name, body) {
  try {
    const reply = await fetch(name, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
    $("error").textContent = (await reply.json()).error ?? "";
  } catch {
    $("error").textContent = "The robot did not answer.";
  }
}

function row(table, cells) {
  const line = table.insertRow();
  for (const cell of cells) line.insertCell().append(cell);
  return line;
}

function drawCamera() {
  if (!picture) return;
  [camera.width, camera.height] = [picture.width, picture.height];
  const pen = camera.getContext("2d"), scale = camera.width / shown.size[0];
  const heaviest = Math.max(...shown.objects.map((one) => one.weight));
  pen.drawImage(picture, 0, 0);
  pen.scale(scale, scale);
  shown.objects.forEach((one, index) => {
    const share = heaviest ? one.weight / heaviest : 0.25, winner = index === shown.winner;
    pen.beginPath();
    pen.ellipse(one.x, one.y, one.major, one.minor, -one.axis * Math.PI / 180, 0, 2 * Math.PI);
    pen.fillStyle = `rgb(255 255 255 / ${0.35 * share})`;
    pen.strokeStyle = winner ? "#3f3" : one.id === selected ? "#f4f" : `rgb(255 ${one.dynamic ? "210 0" : "255 255"} / ${0.35 + 0.65 * share})`;
    pen.lineWidth = (winner || one.id === selected ? 3 : 1) / scale;
    if (heaviest) pen.fill();
    pen.stroke();
  });
  pen.strokeStyle = "#fff";
  pen.lineWidth = 1 / scale;
  const [x, y] = shown.size.map((side) => side / 2), arm = 7 / scale;
  pen.stroke(new Path2D(`M${x - arm} ${y}h${2 * arm}M${x} ${y - arm}v${2 * arm}`));
  if (drag) pen.strokeRect(...box());
}

function drawPlot(gaze, goals) {
  const { width, height } = $("plot"), pen = $("plot").getContext("2d"), now = gaze.at(-1)?.[0];
  [gaze, goals] = [gaze, goals].map((series) => series.filter(([time]) => time <= now + 1 && time > now - 15));
  const reach = 5 * Math.ceil(Math.max(5, ...[...gaze, ...goals].flatMap(([, ...angles]) => angles.map(Math.abs))) / 5);
  const place = (point, axis) => [width * (1 + (point[0] - now) / 15), height / 2 * (1 - 0.9 * point[axis] / reach)];
  pen.clearRect(0, 0, width, height);
  pen.fillStyle = "#9aa4af";
  pen.fillText(`+${reach}°`, 4, 12);
  pen.fillText(`−${reach}°`, 4, height - 4);
  for (const [axis, colour] of [[1, "#5cc8ff"], [2, "#ffb454"]]) {
    pen.strokeStyle = pen.fillStyle = colour;
    pen.beginPath();
    for (const point of gaze) pen.lineTo(...place(point, axis));
    pen.stroke();
    goals.forEach((point, index) => index % 4 || pen.fillRect(...place(point, axis).map((v) => v - 1), 3, 3));
  }
}

function listTask(task) {
  $("name").textContent = task.name;
  $("entries").replaceChildren();
  for (const entry of task.features) {
    const flank = ["mean", "at_least", "at_most"].find((key) => key in entry);
    const slider = Object.assign(document.createElement("input"), {
      type: "range", min: 0, max: Math.max(5, entry.pertinence), step: 0.1, value: entry.pertinence, ariaLabel: `Pertinence of ${entry.feature}`,
    });
    slider.onchange = () => {
      entry.pertinence = Number(slider.value);
      act("task", JSON.stringify(task));
    };
    row($("entries"), [`${entry.feature} ${{ mean: "≈", at_least: "≥", at_most: "≤" }[flank]} ${[entry[flank]].flat().join(", ")}`, slider, entry.pertinence]);
  }
}

function explain(why) {
  $("verdict").textContent = why ? `Object ${why.id} ${why.verdict}` : "";
  $("reasons").replaceChildren();
  for (const { feature, value, evidence, share, failed } of why?.reasons ?? []) {
    const asked = evidence === null ? ["", ""] : [evidence.toFixed(2), `${Math.round(100 * share)}%`];
    row($("reasons"), [feature, value, ...asked]).classList.toggle("failed", failed);
  }
}

async function update() {
  const frame = await (await fetch(`frame?stage=${$("stage").value}&selected=${selected}`)).json();
  ({ head, status } = frame);
  const { rate, latency, lost } = frame.figures;
  $("state").textContent = frame.jpeg ? status?.state : "waiting for images";
  $("figures").textContent = rate ? `${rate.toFixed(0)} Hz · ${latency.toFixed(0)} ms from capture · ${Math.round(100 * lost)}% of frames lost` : "";
  $("fault").textContent = head?.fault ?? "";
  $("pause").disabled = !head;
  $("pause").textContent = head?.enabled === false ? "Resume head" : "Pause head";
  $("pause").classList.toggle("paused", head?.enabled === false);
  if (status && document.activeElement !== $("behaviour")) $("behaviour").value = status.behaviour;
  if (status && status.task_yaml !== listed) {
    listed = status.task_yaml;
    listTask(frame.task);
  }
  drawPlot(frame.gaze, frame.goals);
  if (!frame.jpeg) return;
  const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${frame.jpeg}` });
  await image.decode();
  if (drag) return;
  [shown, picture] = [frame, image];
  drawCamera();
  explain(frame.why);
}

const pointer = (event) => [event.offsetX, event.offsetY].map((v) => v * shown.size[0] / camera.clientWidth);
const box = () => [0, 1].map((i) => Math.min(drag.from[i], drag.to[i])).concat([0, 1].map((i) => Math.abs(drag.from[i] - drag.to[i])));

camera.onpointerdown = (event) => {
  if (!picture) return;
  camera.setPointerCapture(event.pointerId);
  drag = { from: pointer(event), to: pointer(event) };
};
camera.onpointermove = (event) => {
  if (!drag) return;
  drag.to = pointer(event);
  drawCamera();
};
camera.onpointercancel = () => { drag = null; };
camera.onpointerup = () => {
  if (!drag) return;
  const [x, y, wide, high] = box(), apart = (one) => Math.hypot(one.x - x, one.y - y);
  if (Math.max(wide, high) > shown.size[0] / 100) {
    act("teach", { serial: shown.serial, box: [x, y, wide, high] });
    selected = -1;
  } else {
    selected = shown.objects.filter((one) => apart(one) < one.major + 5).sort((a, b) => apart(a) - apart(b))[0]?.id || -1;
  }
  drag = null;
};
$("form").onsubmit = (event) => {
  event.preventDefault();
  act("task", $("words").value);
};
$("behaviour").onchange = () => act("behaviour", $("behaviour").value);
$("pause").onclick = () => act("enable", $("pause").classList.contains("paused"));
$("save").onclick = () => {
  const href = URL.createObjectURL(new Blob([listed], { type: "application/yaml" }));
  Object.assign(document.createElement("a"), { href, download: "task.yaml" }).click();
};

for (;;) {
  const pause = new Promise((resolve) => setTimeout(resolve, 80));
  if (!document.hidden && !drag) await update().catch(() => { $("state").textContent = "no connection"; });
  await pause;
}
