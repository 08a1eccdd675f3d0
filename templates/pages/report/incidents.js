// The list of incidents: its filters, its overview and its sortable table.

const MAX_INCIDENT_RANKING_ROWS = 5;
const DEFAULT_SORT = "-date";
const regionNames = new Intl.DisplayNames("en", { type: "region" });
const countryNames = new Map();
const textCollator = new Intl.Collator("en");
// By the `data-sort` of each column, the value by which it is sorted.
const SORT_KEYS = {
  date: (incident) => incident.date,
  type: (incident) => incident.type,
  summary: (incident) => incident.summary,
  place: (incident) => incident.place,
  deaths: (incident) => incident.deaths,
  injuries: (incident) => incident.injuries,
  sources: (incident) => incident.sourceCount,
  score: (incident) => incident.score,
};

function getCountryName(code) {
  // `Intl.DisplayNames` throws for a malformed code.
  if (!countryNames.has(code)) countryNames.set(code, /^[A-Z]{2}$/.test(code) ? regionNames.of(code) : code);
  return countryNames.get(code);
}

function listPlaceNames({ place, admin1, country, precision }) {
  return [...new Set([precision !== "country" && place, admin1, getCountryName(country) ?? place].filter(isPresent))];
}

const formatPlace = (incident) => listPlaceNames(incident).join(", ");

// Return the participants that have a proper name and are not places, as [normalized name, name] pairs.
const getProperNames = (incident) =>
  (incident.properNames ??= incident.participants
    .filter(([role, name]) => !placeRoles.has(role) && properNames.has(name))
    .map(([, name]) => [normalizeName(name), name]));

function isInArea({ longitude, latitude }) {
  const [west, south, east, north] = state.area.split(",").map(Number);
  return longitude >= west && longitude <= east && latitude >= south && latitude <= north;
}

// Apply the filters that the overview of incidents sets. They also select the incidents' events.
const passesIncidentFilters = (incident) =>
  (!state.name || incident?.participants.some(([, name]) => normalizeName(name ?? "") === state.name)) &&
  (!state.place || incident?.placeKey === state.place) &&
  (!state.country || incident?.country === state.country) &&
  (!state.period || incident?.date?.startsWith(state.period)) &&
  (!state.area || (incident && isInArea(incident)));

function getIncidentSearchText(incident) {
  const names = incident.participants.map(([, name]) => name);
  const ownText = normalizeText([incident.summary, incident.date, formatPlace(incident), ...names].join(" "));
  return [ownText, ...incident.events.map((event) => (event.words ??= getEventSearchText(event)))].join(" ");
}

// Return the matching incidents of every status.
function filterIncidents() {
  const terms = getSearchTerms();
  return incidents.filter(
    (incident) =>
      (!state.type || incident.type === state.type) &&
      hasMinScore(incident) &&
      passesIncidentFilters(incident) &&
      incident.events.some(passesEvidenceFilters) &&
      hasTerms(incident, terms, getIncidentSearchText),
  );
}

function getSortOrder() {
  const sort = Object.hasOwn(SORT_KEYS, state.sort?.replace(/^-/, "")) ? state.sort : DEFAULT_SORT;
  return { column: sort.replace(/^-/, ""), sign: sort.startsWith("-") ? -1 : 1 };
}

// Sort by status, then by the selected column. Missing values come last in both directions.
function sortIncidents(items) {
  const { column, sign } = getSortOrder();
  const compareValues = (a, b) => {
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    return sign * (typeof a === "string" ? textCollator.compare(a, b) : a - b);
  };
  const getValue = SORT_KEYS[column];
  return items.sort(
    (a, b) => a.statusRank - b.statusRank || compareValues(getValue(a), getValue(b)) || b.sourceCount - a.sourceCount,
  );
}

function renderSortHeaders() {
  const { column, sign } = getSortOrder();
  for (const header of getElement("incident-table").querySelectorAll("[data-sort]")) {
    const name = header.dataset.sort;
    header.ariaSort = name === column ? (sign > 0 ? "ascending" : "descending") : null;
    const isDescending = name === column ? sign > 0 : header.matches(".number, [data-sort=date]");
    header.firstElementChild.onclick = () => updateState({ sort: isDescending ? `-${name}` : name });
  }
}

// `field` is "deaths" or "injuries". The range follows if the sources disagree.
function renderCasualties(incident, field) {
  const [count, min, max] = [field, `${field}Min`, `${field}Max`].map((key) => incident[key]);
  const range = min < max && createElement("span", { class: "note" }, ` (${formatNumber(min)}–${formatNumber(max)})`);
  return count !== undefined && [formatNumber(count), range];
}

function renderIncidentRow(incident, previousIncident) {
  const renderNumberCell = (label, content) => createElement("td", { class: "number", "data-label": label }, content);
  const [placeName, ...regions] = listPlaceNames(incident);
  const link = createElement("a", { class: "open", href: buildIncidentHash(incident) }, createElement("bdi", {}, incident.summary));
  const causeNote = incident.cause && createElement("div", { class: "note" }, `Counted also in its cause, ${incident.cause.type}`);
  const classes = [
    "incident",
    !isCounted(incident) && "uncounted",
    previousIncident && previousIncident.statusRank !== incident.statusRank && "first-of-status",
    incident.cause && "consequence",
  ];
  return createElement(
    "tr",
    { class: classes.filter(Boolean).join(" ") },
    createElement("td", { class: "date" }, incident.date),
    createElement("td", { class: "type" }, renderStatusBadge(incident), createElement("bdi", {}, incident.type)),
    createElement("td", { class: "summary" }, link, (incident.deaths ?? incident.injuries) !== undefined && causeNote),
    createElement(
      "td",
      { class: "place" },
      placeName && createElement("bdi", {}, placeName),
      regions.length > 0 && [" ", createElement("bdi", { class: "note" }, regions.at(-1))],
    ),
    renderNumberCell("Deaths", renderCasualties(incident, "deaths")),
    renderNumberCell("Injuries", renderCasualties(incident, "injuries")),
    renderNumberCell("Sources", formatNumber(incident.sourceCount)),
    renderNumberCell("Score", formatScore(incident.score)),
  );
}

function renderIncidentOverview(matchingIncidents) {
  const renderIncidentRanking = (filter, heading, getLabels, maxRows = MAX_INCIDENT_RANKING_ROWS) =>
    renderRanking(filter, heading, countItems(matchingIncidents, getLabels), maxRows);
  return [
    renderMap(matchingIncidents),
    renderTimeline(
      matchingIncidents.map((incident) => incident.date),
      { filter: "period", noun: "incident", axisTitle: "Date of the incident" },
    ),
    createElement(
      "div",
      { class: "rankings" },
      renderIncidentRanking("type", "Event types", ({ type }) => [[type, type]], Infinity),
      renderIncidentRanking("name", "Names", getProperNames),
      renderIncidentRanking("place", "Towns", ({ precision, placeKey, place }) => (precision === "town" ? [[placeKey, place]] : [])),
      renderIncidentRanking("country", "Countries", ({ country }) => (country ? [[country, getCountryName(country)]] : [])),
    ),
  ];
}
