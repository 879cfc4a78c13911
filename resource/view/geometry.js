// Ellipses and boxes, in the camera's pixels. A box is [left, top, width, height].
export const radians = (degrees) => degrees * Math.PI / 180;
export const boxBetween = (a, b) => [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1])];
const area = (one) => Math.PI * one.major * one.minor;
const least = (items, cost) => items.toSorted((a, b) => cost(a) - cost(b))[0];
const times = (matrix, vector) => matrix.map((row) => row.reduce((sum, value, i) => sum + value * vector[i], 0));

function holds(one, [x, y], slack) {
  const cos = Math.cos(radians(one.axis)), sin = Math.sin(radians(one.axis)), right = x - one.x, up = one.y - y;
  return Math.hypot((right * cos + up * sin) / (one.major + slack), (up * cos - right * sin) / (one.minor + slack)) <= 1;
}

// The index in the priority map of what is at a point, or -1. An earlier stage's object gives what it became.
export function objectAt(picture, point, slack) {
  const within = (objects, margin) => least(objects.filter((one) => holds(one, point, margin)), area);
  const among = (objects) => within(objects, 0) ?? within(objects, slack);
  const hit = among(picture.outlines);
  if (!hit) return picture.objects.indexOf(among(picture.objects));
  const apart = (one) => Math.hypot(one.x - hit.x, one.y - hit.y, one.major - hit.major, one.minor - hit.minor);
  return picture.objects.indexOf(least(picture.objects.filter((one) => holds(one, [hit.x, hit.y], slack)), apart));
}

// The id of the object that a box was drawn round, if there is one.
export function boxedId(picture, [x, y, wide, high]) {
  const fits = (one) => one.x > x && one.x < x + wide && one.y > y && one.y < y + high && area(one) < 2 * wide * high;
  return least(picture.objects.filter((one) => fits(one) && (one.dynamic || area(one) > wide * high / 5)), (one) => -area(one))?.id;
}

// Where a box of one picture lies in a later one: with its object, or else with the camera's turn.
export function carry([x, y, wide, high], id, from, to) {
  const [before, after] = [from, to].map((picture) => picture.objects.find((one) => id && one.id === id));
  if (before && after) return [x + after.x - before.x, y + after.y - before.y, wide, high];
  if (from.run !== to.run) return [x, y, wide, high];
  const [u, v, depth] = times(to.from_scene, times(from.to_scene, [x + wide / 2, y + high / 2, 1]));
  return [u / depth - wide / 2, v / depth - high / 2, wide, high];
}
