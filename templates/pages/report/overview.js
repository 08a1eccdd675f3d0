// Counts of the matching events. Each bar is also a filter.

const MAX_NAMES = 8;
// Pronouns are excluded from the counts, because their referent differs between sentences.
const PRONOUNS =
  /^(i|me|my|we|us|our|you|your|he|him|his|she|her|it|its|they|them|their|who|whom|which|that|this|these|those|there|here|where|\w+sel(f|ves))$/;
const isPronoun = (argument) => PRONOUNS.test(getNormalizedName(argument)) && !/^[A-Z]{2,}$/.test(argument.label);

// `getLabels` returns an item's [value, label] pairs. An item counts once for each value.
function countItems(items, getLabels) {
  const rows = new Map();
  for (const item of items) {
    for (const [value, label] of new Map(getLabels(item))) {
      if (!rows.has(value)) rows.set(value, { value, label, count: 0 });
      rows.get(value).count += 1;
    }
  }
  return rows;
}

function renderFilterButton(filter, row, maxCount, attributes, ...children) {
  const isPressed = state[filter] === row.value;
  const onclick = () => updateState({ [filter]: isPressed ? "" : row.value });
  const buttonAttributes = {
    type: "button",
    "aria-pressed": String(isPressed),
    "data-key": `${filter} ${row.value}`,
    onclick,
  };
  return createElement(
    "button",
    { ...buttonAttributes, ...attributes, style: `--share:${(100 * row.count) / maxCount}%` },
    children,
  );
}

function renderRanking(filter, heading, counts, maxRows) {
  // Of equal counts, names precede descriptions.
  const rows = [...counts.values()]
    .sort((a, b) => b.count - a.count || properNames.has(b.label) - properNames.has(a.label))
    .slice(0, maxRows);
  const renderBar = (row) =>
    renderFilterButton(
      filter,
      row,
      rows[0].count,
      { title: row.label },
      createElement("bdi", {}, row.label),
      " ",
      createElement("span", {}, formatNumber(row.count)),
    );
  const bars = rows.length ? rows.map(renderBar) : createElement("p", { class: "note" }, "None");
  return createElement(
    "section",
    { class: "ranking", id: `by-${filter}` },
    createElement("h2", {}, heading),
    createElement("div", {}, bars),
  );
}

// Return the original spelling of the normalized `name`.
function getDisplayName(name) {
  const hasName = (argument) => getNormalizedName(argument) === name;
  return events.find((event) => event.arguments.some(hasName))?.arguments.find(hasName).label ?? name;
}

function renderEventOverview(matchingEvents) {
  // Only text events have names: a box has just a class label, such as "person".
  const textEvents = matchingEvents.filter((event) => event.sentence);
  const countNames = (selectArguments) =>
    countItems(textEvents, (event) =>
      selectArguments(event)
        .filter((argument) => !isPronoun(argument))
        .map((argument) => [getNormalizedName(argument), argument.label]),
    );
  const formatHeading = (title, isLocation) =>
    state.role && placeRoles.has(state.role) === isLocation ? `${title}: ${state.role}` : title;
  return [
    renderRanking(
      "type",
      "Event types",
      countItems(matchingEvents, (event) => [[event.type, event.type]]),
    ),
    state.who
      ? renderRanking("with", `Involved with ${getDisplayName(state.who)}`, countNames(getOtherParticipants), MAX_NAMES)
      : renderRanking(
          "who",
          formatHeading("Main participants", false),
          countNames((event) => filterArguments(event, false)),
          MAX_NAMES,
        ),
    renderRanking(
      "where",
      formatHeading("Main places", true),
      countNames((event) => filterArguments(event, true)),
      MAX_NAMES,
    ),
    renderTimeline(
      matchingEvents.map((event) => event.doc.date),
      { filter: "when", noun: "event", axisTitle: "Date of the document" },
    ),
  ];
}
