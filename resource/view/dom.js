// Everything that comes from the robot or the user is set as text, never as markup.
export const $ = (id) => document.getElementById(id);
export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const percent = (share) => `${Math.round(100 * share)}%`;

// Text that is left alone can be selected, and is read aloud only once.
export function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

export function decodeJpeg(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return createImageBitmap(new Blob([bytes], { type: "image/jpeg" }));
}

export function row(table, cells) {
  const line = table.insertRow();
  for (const cell of cells) line.insertCell().append(...[cell].flat());
  return line;
}

export function withSwatch({ text, swatch }) {
  if (!swatch) return text;
  const patch = make("i", { className: "swatch", title: swatch });
  patch.style.background = swatch;
  return [patch, text];
}
