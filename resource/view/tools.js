// The pointer on the picture. A click only explains, unless a button has armed a tool for one use.
import { $, write } from "./dom.js";
import { drawCamera } from "./draw.js";
import { choose, chosenId } from "./explain.js";
import { boxBetween, boxedId, carry, objectAt } from "./geometry.js";
import { attempt, now, post } from "./link.js";

const MIN_BOX_PX = 8, SLIP_PX = 6, SENDING_S = 1, LOOK_MS = 25000;
const camera = $("camera");
let live = null, recallS = 0, tool = "", looks = 0;
let press = null; // the picture is held while a button is down on it
let draft = null; // a box that was drawn too slowly, carried along on the live picture

const pixels = (screenPx) => screenPx * live.size[0] / camera.clientWidth;
const pointer = (event) => [event.offsetX, event.offsetY].map(pixels);

function hint() {
  if (draft) return "That picture is too old by now. Is the box still on the thing?";
  if (tool === "follow") return press ? "Picture held. Release to follow, or outside the picture to cancel." : "Drag a box round the thing to follow.";
  if (tool === "look") return "Click where the head should look for 3 s.";
  if (looks) return "Looking there…";
  return chosenId === null ? "Click an object to see why it wins or loses." : $("verdict").textContent;
}

function redraw() {
  write("hint", live ? hint() : "");
  camera.classList.toggle("armed", Boolean(tool));
  for (const name of ["follow", "look"]) $(name).ariaPressed = tool === name;
  [$("cancel").hidden, $("confirm").hidden] = [!tool, !draft];
  const drawing = press && tool === "follow";
  if (live) drawCamera(drawing ? press.picture : live, chosenId, drawing ? boxBetween(press.from, press.to) : draft?.box);
}

export function disarm() {
  [tool, press, draft] = ["", null, null];
  redraw();
}

// Takes each new picture, or null when there is no fresh one.
export function showPicture(picture, frame) {
  [$("follow").disabled, $("look").disabled] = [!picture, !picture || !frame.head?.enabled];
  if (picture === live) return;
  if (draft && picture) draft.box = carry(draft.box, draft.id, live, picture);
  [live, recallS] = [picture, frame.recall_s];
  if (picture) return redraw();
  if (tool) write("error", `${$(tool).textContent} was cancelled, because the picture stopped being live.`);
  disarm();
}

function follow(picture, box) {
  disarm();
  attempt("Following", post("teach", { stamp_s: picture.stamp_s, box }));
}

async function look(picture, point) {
  looks++;
  disarm();
  await attempt("Looking there", post("look", { stamp_s: picture.stamp_s, point }, LOOK_MS));
  looks--;
}

function release({ picture, from, to }) {
  const box = boxBetween(from, to), [, , wide, high] = box;
  if (to.some((value, i) => value < 0 || value > picture.size[i])) return;
  if (tool !== "follow") {
    if (Math.max(wide, high) > pixels(SLIP_PX)) return;
    return tool ? look(picture, from) : choose(picture, objectAt(picture, from, pixels(SLIP_PX)));
  }
  if (Math.min(wide, high) < pixels(MIN_BOX_PX)) return;
  if (now() - picture.takenS < recallS - SENDING_S) return follow(picture, box);
  const id = boxedId(picture, box);
  draft = { id, box: carry(box, id, picture, live) };
}

camera.onpointerdown = (event) => {
  press = null; // a second finger ends it
  if (live && event.isPrimary && event.button === 0 && !event.ctrlKey) {
    camera.setPointerCapture(event.pointerId);
    [press, draft] = [{ picture: live, from: pointer(event), to: pointer(event) }, null];
  }
  redraw();
};
camera.onpointermove = (event) => {
  if (!press) return;
  if (event.buttons === 1) press.to = pointer(event);
  else press = null; // so does another button
  if (tool) redraw();
};
camera.onpointerup = camera.onpointercancel = (event) => {
  const ended = press;
  press = null;
  if (ended && event.type === "pointerup") release(ended);
  redraw();
};
for (const name of ["follow", "look"]) {
  $(name).onclick = () => {
    [tool, draft] = [tool === name ? "" : name, null];
    redraw();
  };
}
$("confirm").onclick = () => follow(live, draft.box);
$("cancel").onclick = disarm;
