// Positions the labels of a photo's boxes so that they don't overlap.

const intersects = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

// Return the position in `bounds` nearest to that of `label` at which it intersects none of `occupiedRects`.
function findFreeRect(label, bounds, occupiedRects) {
  const { width, height } = label;
  const clamp = (value, min, max) => Math.max(min, Math.min(value, max));
  const xs = [label.x, ...occupiedRects.flatMap((rect) => [rect.x + rect.width + 1, rect.x - width - 1])];
  const ys = [label.y, ...occupiedRects.flatMap((rect) => [rect.y + rect.height + 1, rect.y - height - 1])];
  // A vertical shift costs less, because it keeps the label on the left edge of its box.
  const getDistance = (rect) => 2 * Math.abs(rect.x - label.x) + Math.abs(rect.y - label.y);
  const candidates = xs
    .flatMap((x) =>
      ys.map((y) => ({
        x: clamp(x, bounds.left, bounds.right - width),
        y: clamp(y, bounds.top, bounds.bottom - height),
        width,
        height,
      })),
    )
    .sort((a, b) => getDistance(a) - getDistance(b));
  return candidates.find((rect) => !occupiedRects.some((other) => intersects(rect, other))) ?? candidates[0];
}

function positionBoxLabels(photo) {
  const labels = [...photo.querySelectorAll(".box > span")];
  for (const label of labels) label.style.translate = "";
  const [bounds, ...initialRects] = [photo, ...labels].map((element) => element.getBoundingClientRect());
  const occupiedRects = [];
  initialRects.forEach((initialRect, index) => {
    const rect = findFreeRect(initialRect, bounds, occupiedRects);
    occupiedRects.push(rect);
    labels[index].style.translate = `${rect.x - initialRect.x}px ${rect.y - initialRect.y}px`;
  });
}

const photoObserver = new ResizeObserver((entries) => entries.forEach((entry) => positionBoxLabels(entry.target)));
