// Requests to the robot. None waits for ever, and one that fails says so.
import { $, write } from "./dom.js";

const PATIENCE_MS = 3000;
let robotClock = "0";

export const now = () => performance.now() / 1000;
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function request(path, options, patienceMs) {
  let reply, text;
  try {
    reply = await fetch(path, { ...options, signal: AbortSignal.timeout(patienceMs) });
    text = await reply.text();
  } catch {
    throw new Error("the robot did not answer");
  }
  if (!reply.ok) throw new Error(reply.headers.get("Content-Type")?.includes("json") ? JSON.parse(text).error : text);
  robotClock = reply.headers.get("Robot-Clock") ?? robotClock;
  return JSON.parse(text);
}

export const get = (name, query) => request(`${name}?${new URLSearchParams(query)}`, {}, PATIENCE_MS);

export function post(name, body, patienceMs = PATIENCE_MS) {
  const headers = { "Content-Type": "application/json", "Robot-Clock": robotClock };
  return request(name, { method: "POST", headers, body: JSON.stringify(body) }, patienceMs);
}

// Returns the reply, or nothing after telling the user what failed.
export async function attempt(what, reply) {
  write("error", "");
  try {
    return await reply;
  } catch (error) {
    write("error", `${what} failed: ${error.message}`);
  }
}

$("error").onclick = () => getSelection().isCollapsed && write("error", "");
