// A histogram of dates with labelled axes. Each bar is a filter.

const MAX_PERIODS = 62;
const MAX_TICK_INTERVALS = 4;
// A unit is used if one window of MAX_PERIODS holds this share of the dates that are exact enough for it.
const MIN_WINDOW_SHARE = 0.9;
const MILLISECONDS_PER_DAY = 86_400_000;
const formatYear = (year) => String(year).padStart(4, "0");
// From finest to coarsest. A period is an ISO date prefix of `length`, and consecutive periods differ by 1 in index.
const TIME_UNITS = [
  {
    name: "day",
    length: 10,
    getIndex: (period) => Date.parse(period) / MILLISECONDS_PER_DAY,
    getPeriod: (index) => new Date(index * MILLISECONDS_PER_DAY).toISOString().slice(0, 10),
  },
  {
    name: "month",
    length: 7,
    getIndex: (period) => 12 * period.slice(0, 4) + (period.slice(5) - 1),
    getPeriod: (index) => `${formatYear(Math.floor(index / 12))}-${String((index % 12) + 1).padStart(2, "0")}`,
  },
  { name: "year", length: 4, getIndex: Number, getPeriod: formatYear },
];

// Return the longest run of the sorted `indices` that spans at most MAX_PERIODS.
function findDensestWindow(indices) {
  let [bestStart, bestEnd, start] = [0, 0, 0];
  indices.forEach((index, end) => {
    while (index - indices[start] >= MAX_PERIODS) start += 1;
    if (end + 1 - start >= bestEnd - bestStart) [bestStart, bestEnd] = [start, end + 1];
  });
  return indices.slice(bestStart, bestEnd);
}

// Select the finest unit for which `minExactCount` of `dates` are exact enough. Return it with the index of each
// plotted date, and the number of dates that are exact enough.
function selectTimeUnit(dates, minExactCount) {
  for (const unit of TIME_UNITS) {
    const exactDates = dates.filter((date) => date.length >= unit.length);
    const allIndices = Int32Array.from(exactDates, (date) => unit.getIndex(date.slice(0, unit.length))).sort();
    const indices = findDensestWindow(allIndices);
    const isSuitable = exactDates.length >= minExactCount && indices.length >= MIN_WINDOW_SHARE * exactDates.length;
    if (isSuitable || unit === TIME_UNITS.at(-1)) return { unit, indices, exactCount: exactDates.length };
  }
}

function renderDateTicks(periods) {
  const step = Math.ceil((periods.length - 1) / MAX_TICK_INTERVALS) || 1;
  return periods.map((period, index) => {
    const isMinor = periods.length > 2 && index % (2 * step) > 0;
    const attributes = { class: isMinor && "minor", style: `left:${(100 * (index + 0.5)) / periods.length}%` };
    return index % step === 0 && createElement("span", attributes, period);
  });
}

// `values` holds a date or null for each item. `filter` is the state key that a bar sets.
function renderTimeline(values, { filter, noun, axisTitle }) {
  const dates = values
    .map((value) => /^\d{4}(-\d\d){0,2}/.exec(value)?.[0])
    .filter((date) => !Number.isNaN(Date.parse(date)));
  if (!dates.length) return null;
  const { unit, indices, exactCount } = selectTimeUnit(dates, state[filter] ? 1 : dates.length / 2);
  const counts = Array(indices.at(-1) - indices[0] + 1).fill(0);
  for (const index of indices) counts[index - indices[0]] += 1;
  const periods = counts.map((_, offset) => unit.getPeriod(indices[0] + offset));
  // An even maximum makes the middle tick an integer.
  const maxCount = 2 * Math.ceil(Math.max(...counts) / 2);
  const renderColumn = (count, offset) => {
    if (!count) return createElement("span", {});
    const title = `${periods[offset]}: ${formatCount(count, noun)}`;
    return renderFilterButton(filter, { value: periods[offset], count }, maxCount, { title, "aria-label": title });
  };
  const countTicks = [maxCount, maxCount / 2, 0].map((count) => createElement("span", {}, formatNumber(count)));
  const omissions = formatOmissions({
    undated: values.length - dates.length,
    [`without a ${unit.name}`]: dates.length - exactCount,
    "earlier or later": exactCount - indices.length,
  });
  return createElement(
    "section",
    { id: "timeline" },
    createElement("h2", {}, "Timeline ", createElement("span", { class: "note" }, omissions)),
    createElement(
      "div",
      { class: "chart" },
      createElement("div", { class: "y-title" }, `${noun}s`),
      createElement("div", { class: "y-ticks" }, countTicks),
      createElement("div", { class: "periods" }, counts.map(renderColumn)),
      createElement("div", { class: "x-ticks" }, renderDateTicks(periods)),
      createElement("div", { class: "x-title" }, `${axisTitle}, by ${unit.name}`),
    ),
  );
}
