// Why an object won or lost. An explanation is of one moment, so that it holds still.
import { $, percent, row, withSwatch, write } from "./dom.js";
import { attempt, get, now } from "./link.js";

const REST_S = 1.5;
export let chosenId = null; // null until something is clicked; 0 for an object without an id
let subject = "", askedS = -Infinity, turn = 0;

async function explain(picture, index) {
  const mine = ++turn, why = await get("why", { stamp_s: picture.stamp_s, index });
  if (mine !== turn) return;
  write("verdict", `${chosenId === null ? "Object" : "The clicked object"} ${why.id || ""} ${why.verdict}`);
  write("moment", `At ${new Date().toLocaleTimeString()}, for the task “${why.task}”`);
  $("explanation").className = "";
  $("reasons").replaceChildren();
  for (const line of why.lines) {
    const asked = line.evidence === null ? ["", ""] : [percent(line.evidence), percent(line.share)];
    row($("reasons"), [line.title, withSwatch(line), ...asked]).classList.toggle("failed", line.failed);
  }
}

export async function choose(picture, index) {
  chosenId = picture.objects[index]?.id ?? null;
  subject = "";
  if (index >= 0) await attempt("Explaining", explain(picture, index));
}

// Explains the winner until something is clicked, and the same thing anew once the task has changed.
export function keepExplained(picture, task) {
  const index = chosenId === null ? picture.winner : picture.objects.findIndex((one) => chosenId && one.id === chosenId);
  const wanted = `${chosenId ?? picture.objects[index]?.id} ${task.yaml}`;
  if (chosenId !== null) subject ||= wanted;
  if (wanted === subject || now() - askedS < REST_S || now() - task.sinceS < 0.5) return;
  if (index >= 0) {
    [subject, askedS] = [wanted, now()];
    explain(picture, index).catch(() => { subject = "failed"; });
  } else if (chosenId === null) {
    [subject, askedS] = [wanted, now()];
    write("verdict", "Nothing matches. Click an object to see why.");
    write("moment", "");
    $("explanation").className = "blank";
  }
}
