// The camera's picture with its marks, and the plot of the gaze.
import { $, percent } from "./dom.js";
import { radians } from "./geometry.js";

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const [TARGET, WINNER, MOVING, STILL, CHOSEN] = ["target", "winner", "moving", "still", "chosen"].map(colour);
const pen = $("camera").getContext("2d", { alpha: false });
let px = 1; // one pixel of the screen, in the camera's

// A dark rim lets a line show on any ground.
function stroke(path, style, width, dashes = []) {
  pen.setLineDash(dashes.map((length) => length * px));
  for (const [ink, extra] of [["#000a", 1.6], [style, 0]]) {
    [pen.strokeStyle, pen.lineWidth] = [ink, (width + extra) * px];
    pen.stroke(path);
  }
}

function ellipse(one, grown = 0) {
  const path = new Path2D();
  path.ellipse(one.x, one.y, one.major + grown * px, one.minor + grown * px, -radians(one.axis), 0, 2 * Math.PI);
  return path;
}

const rectangle = ([x, y, wide, high]) => new Path2D(`M${x} ${y}h${wide}v${high}h${-wide}z`);

function tag(text, x, y, style) {
  const wide = pen.measureText(text).width + 6 * px, high = 17 * px;
  [x, y] = [Math.max(Math.min(x, $("camera").clientWidth * px - wide), 0), Math.max(y, high)];
  pen.fillStyle = style;
  pen.fillRect(x, y - high, wide, high);
  pen.fillStyle = "#000";
  pen.fillText(text, x + 3 * px, y - 4 * px);
}

function arrow({ x, y, direction, energy }) {
  const step = (turn, length) => `${length * px * Math.cos(radians(direction + turn))} ${-length * px * Math.sin(radians(direction + turn))}`;
  stroke(new Path2D(`M${x} ${y}l${step(0, 18 + 40 * energy)}l${step(150, 9)}m${step(-30, 9)}l${step(-150, 9)}`), MOVING, 2);
}

function drawObjects(picture) {
  const objects = picture.stage === "priority" ? picture.objects : picture.outlines;
  const heaviest = Math.max(...objects.map((one) => one.weight));
  for (const one of objects.toReversed()) {
    pen.fillStyle = `rgb(255 255 255 / ${heaviest > 0 ? 0.25 * one.weight / heaviest : 0})`;
    if (one.id !== picture.target?.id) pen.fill(ellipse(one)); // the target stays recognisable
    stroke(ellipse(one), one.dynamic ? MOVING : STILL, one.dynamic ? 2 : 1.5);
    if (one.dynamic) arrow(one);
    if (picture.stage === "dynamic") tag(`${percent(one.energy)} energy, ${Math.round(one.direction)}°`, one.x - one.major, one.y + one.major + 20 * px, MOVING);
  }
}

function drawTarget({ box, coasting, label }, [width]) {
  const [x, y, wide, high] = box.map((value, i) => value + (i < 2 ? -5 : 10) * px), taught = $("taught");
  stroke(rectangle([x, y, wide, high]), TARGET, 3, coasting ? [6, 6] : []);
  tag(["Target", label, coasting && "(hidden)"].filter(Boolean).join(" "), x - 2 * px, y, TARGET);
  if (taught.hidden || !taught.naturalWidth) return;
  const scale = 44 * px / Math.max(taught.naturalWidth, taught.naturalHeight), size = [taught.naturalWidth * scale, taught.naturalHeight * scale];
  const place = [x + wide + 50 * px < width ? x + wide + 6 * px : x - size[0] - 6 * px, y + Math.min(high, 4 * px), ...size];
  pen.drawImage(taught, ...place);
  stroke(rectangle(place), TARGET, 1);
}

export function drawCamera(picture, chosenId, box) {
  const canvas = $("camera"), [width, height] = picture.size, { objects, labels, target } = picture;
  $("screen").style.setProperty("--aspect", width / height);
  const [wide, high] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * Math.min(devicePixelRatio, 2)));
  if (canvas.width !== wide || canvas.height !== high) [canvas.width, canvas.height] = [wide, high];
  px = width / canvas.clientWidth;
  pen.setTransform(wide / width, 0, 0, high / height, 0, 0);
  pen.font = `bold ${12 * px}px system-ui, sans-serif`;
  pen.drawImage(picture.image, 0, 0, width, height);
  drawObjects(picture);
  stroke(new Path2D(`M${width / 2 - 7 * px} ${height / 2}h${14 * px}M${width / 2} ${height / 2 - 7 * px}v${14 * px}`), STILL, 1.5);
  objects.forEach((one, index) => {
    if (labels[index] && one.id !== target?.id) tag(labels[index], one.x - one.minor, one.y - one.minor, STILL);
    if (index === picture.winner) stroke(ellipse(one, 2), WINNER, 2, [5, 4]);
    if (chosenId && one.id === chosenId) stroke(ellipse(one), CHOSEN, 3);
  });
  if (target?.box) drawTarget(target, picture.size);
  if (target?.state === "lost") tag("Target lost", 6 * px, 24 * px, TARGET);
  if (box) stroke(rectangle(box), CHOSEN, 2.5, [8, 4]);
}

export function drawPlot({ gaze, goals }) {
  const { width, height } = $("plot"), pen = $("plot").getContext("2d"), now = gaze.at(-1)?.[0];
  [gaze, goals] = [gaze, goals].map((series) => series.filter(([time]) => time <= now + 1 && time > now - 15));
  const reach = 5 * Math.ceil(Math.max(5, ...[...gaze, ...goals].flatMap(([, ...angles]) => angles.map(Math.abs))) / 5);
  const place = (point, axis) => [width * (1 + (point[0] - now) / 15), height / 2 * (1 - 0.9 * point[axis] / reach)];
  pen.clearRect(0, 0, width, height);
  pen.fillStyle = "#aab3bd";
  pen.font = "14px system-ui, sans-serif";
  pen.fillText(`+${reach}°`, 4, 15);
  pen.fillText(`−${reach}°`, 4, height - 4);
  for (const [axis, ink] of [[1, "#5cc8ff"], [2, "#ffb454"]]) {
    pen.strokeStyle = pen.fillStyle = ink;
    pen.beginPath();
    for (const point of gaze) pen.lineTo(...place(point, axis));
    pen.stroke();
    for (const point of goals) pen.fillRect(...place(point, axis).map((v) => v - 1), 2, 2);
  }
}
