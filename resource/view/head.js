// The state, the nodes' warnings, Pause and Resume.
import { $, make, write } from "./dom.js";
import { attempt, post, sleep } from "./link.js";
import { disarm } from "./tools.js";

let pausing = false, listed = "";

// A pause is sent again until the head has confirmed it.
async function pause() {
  disarm();
  if (pausing || $("pause").disabled) return;
  pausing = true;
  const complain = (cause) => write("unpaused", `Pause has not arrived: ${cause}. The head may be moving. Still trying.`);
  const slow = setTimeout(complain, 1000, "no answer yet");
  while (!await post("enable", false).catch((error) => complain(error.message))) await sleep(300);
  clearTimeout(slow);
  write("unpaused", "");
  pausing = false;
}

function listReports(warnings, notes) {
  const count = `${warnings.length} warning${warnings.length > 1 ? "s" : ""}`;
  write("summary", warnings.length ? `${count}: ${warnings.join(" · ")}` : `No warnings${notes.length ? ", but see the notes" : ""}`);
  $("summary").className = warnings.length ? "warning" : "";
  if (listed === (listed = JSON.stringify([warnings, notes]))) return;
  const items = (texts, className) => texts.map((textContent) => make("li", { textContent, className }));
  $("warnings").replaceChildren(...items(warnings, "warning"), ...items(notes, ""));
}

export function showHead({ state, why, head, headless, warnings, notes }) {
  document.body.dataset.state = state;
  document.title = document.hidden ? "tva_gaze" : `${state} · tva_gaze`; // a hidden tab asks nothing
  write("state", state);
  write("why", why);
  $("pause").disabled = Boolean(headless);
  $("pause").classList.toggle("held", head?.enabled === false);
  $("resume").disabled = pausing || !head || (head.enabled && !head.fault);
  $("home").disabled = !head?.enabled;
  listReports(warnings, notes);
}

// On the press already: a finger that slips off the button makes no click.
$("pause").onpointerdown = $("pause").onclick = pause;
$("resume").onclick = () => attempt("Resume", post("enable", true));
$("home").onclick = () => attempt("Home", post("home", null));
for (const kind of ["keydown", "keyup"]) {
  addEventListener(kind, (event) => {
    if (event.key !== "Escape" && (event.key !== " " || event.target === $("words"))) return;
    event.preventDefault(); // or the space bar would also press the button in focus
    if (kind === "keydown") pause();
  }, true);
}
