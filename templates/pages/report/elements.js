// DOM helpers. User text enters the page only as text nodes and attribute values.

const narrowViewport = matchMedia("(max-width: 46rem)");
const getElement = (id) => document.getElementById(id);
const formatNumber = (count) => count.toLocaleString("en");
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatScore = (score) => score.toFixed(2);
const isPresent = (value) => value !== null && value !== undefined && value !== false && value !== "";

function createElement(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (isPresent(value)) element.setAttribute(name, value);
  }
  for (const child of children.flat(3)) if (isPresent(child)) element.append(child);
  return element;
}

// `counts` holds, by reason, the number of items that a chart omits.
function formatOmissions(counts) {
  const items = Object.entries(counts).flatMap(([reason, count]) => (count ? `${formatNumber(count)} ${reason}` : []));
  return items.length > 0 && `not shown: ${items.join(", ")}`;
}

// Replace the children of `parent`, and move keyboard focus to the new element with the same `data-key`.
function replaceChildrenKeepingFocus(parent, ...children) {
  const key = parent.contains(document.activeElement) && (document.activeElement.dataset.key ?? "");
  parent.replaceChildren(...children.flat().filter(isPresent));
  if (key === false) return;
  const replacement = [...parent.querySelectorAll("[data-key]")].find((element) => element.dataset.key === key);
  (replacement ?? getElement("status")).focus({ preventScroll: true });
}
