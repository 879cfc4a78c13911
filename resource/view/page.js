// Asks for frames, and shows each only while it is fresh.
import { $, decodeJpeg, percent, write } from "./dom.js";
import { drawPlot } from "./draw.js";
import { keepExplained } from "./explain.js";
import { showHead } from "./head.js";
import { get, now, sleep } from "./link.js";
import { showTask, task } from "./task.js";
import { showPicture } from "./tools.js";

const FRESH_S = 1.5, PERIOD_MS = 80;
const DISCONNECTED = {
  state: "disconnected",
  why: "No answer from the robot: the launch has ended, or the link is down. The head may still be moving.",
  warnings: ["nothing is known of the nodes"],
  notes: [],
};
let frame = { ...DISCONNECTED, state: "connecting", why: "" }, askedS = now();

function describeTarget(picture) {
  if (!picture) return "Target unknown: no live picture";
  const { id, state, coasting, label } = picture.target ?? {};
  if (state === "lost") return "Target lost";
  if (!id) return state === "swept" ? "No target: nothing within reach matches" : "No target";
  return `Target: ${label || "object"} ${id}, ${coasting || !picture.target.box ? "out of sight" : "in view"}`;
}

// On a timer too, since a stalled link gives no event. A frame is as old as the request for it.
function show() {
  const current = now() - askedS < FRESH_S ? frame : DISCONNECTED, picture = current.picture ?? null;
  const { rate_hz, delay_ms, lost } = picture?.figures ?? {};
  showHead(current);
  showPicture(picture, current);
  $("cover").hidden = Boolean(picture);
  $("plot").style.opacity = picture ? 1 : 0.25;
  write("cover", `Not live: ${current.state}`);
  write("target", describeTarget(picture));
  $("target").classList.toggle("failed", picture?.target?.state === "lost");
  write("figures", rate_hz ? `${rate_hz.toFixed(0)} Hz · ${delay_ms.toFixed(0)} ms from capture · ${percent(lost)} of frames lost` : "");
}

async function update() {
  const startS = now(), next = await get("frame", { stage: $("stage").value }), { picture } = next;
  if (picture) {
    picture.takenS = startS - picture.age_s;
    picture.image = await decodeJpeg(picture.jpeg);
  }
  [frame, askedS] = [next, startS];
  showTask(frame);
  show();
  if (picture) drawPlot(picture);
  if (picture && task) keepExplained(picture, task);
}

setInterval(show, 100);
document.onvisibilitychange = show;
for (;;) {
  const rest = sleep(PERIOD_MS);
  if (!document.hidden) await update().catch(console.warn);
  await rest;
}
