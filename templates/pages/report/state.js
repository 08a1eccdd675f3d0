// The report data and the UI state. The state is stored in the URL hash, so Back and bookmarks work.

const { incidents, documents, events, ...metadata } = JSON.parse(getElement("data").textContent);
const properNames = new Set(metadata.names);
const uncountedStatuses = metadata.uncountedStatuses;
const isCounted = (item) => !uncountedStatuses.includes(item.status);
const placeRoles = new Set(metadata.placeRoles);
const DEFAULT_VIEW = incidents.length ? "incidents" : "events";
// By state key, the label of each filter that an overview sets.
const OVERVIEW_FILTERS = {
  who: "Participant",
  with: "With",
  where: "Place",
  when: "Published",
  name: "Name",
  place: "Place",
  country: "Country",
  area: "Map area",
  period: "Date",
};
const FILTERS = ["search", "status", "type", "role", "modality", "score", ...Object.keys(OVERVIEW_FILTERS)];

const incidentsById = new Map(incidents.map((incident) => [incident.id, incident]));
for (const incident of incidents) {
  Object.assign(incident, { events: [], consequences: [], cause: incidentsById.get(incident.causeId) });
  incident.statusRank = uncountedStatuses.indexOf(incident.status);
  incident.placeKey = [incident.place, incident.admin1, incident.country].filter(isPresent).join(", ");
}
for (const incident of incidents) incident.cause?.consequences.push(incident);
documents.forEach((doc, index) => Object.assign(doc, { index, events: [], name: doc.title || doc.id }));
events.forEach((event, index) => {
  const doc = documents[event.document];
  Object.assign(event, { index, doc, number: doc.events.push(event) });
  event.partners = event.partners.map((partner) => events[partner]);
  event.incident = incidents[event.incident];
  event.incident?.events.push(event);
});

const rolesByType = new Map(events.map((event) => [event.type, new Set()]));
for (const event of events) for (const { role } of event.arguments) rolesByType.get(event.type).add(role);

let state = {};
// The form control whose uncommitted edit created the current history entry.
let editedControl = null;

function loadStateFromHash() {
  state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  // A hash with other keys but no `view` is a bookmark of the events view.
  state.view ||= Object.keys(state).length ? "events" : DEFAULT_VIEW;
  if (rolesByType.get(state.type)?.has(state.role) === false) delete state.role;
  editedControl = null;
  renderView();
}

function buildHash(changes) {
  return `#${new URLSearchParams(Object.entries({ ...state, ...changes }).filter(([, value]) => isPresent(value)))}`;
}

// Unlike setting location.hash, this is synchronous, and unlike a plain link it works in a notebook's iframe.
function navigateToHash(hash, method = "pushState") {
  history[method](null, "", location.href.split("#")[0] + hash);
  loadStateFromHash();
}

const updateState = (changes) => navigateToHash(buildHash(changes));
const buildIncidentHash = (incident) => buildHash({ incident: incident.id, document: "", event: "" });
const buildEventHash = (event) => buildHash({ document: event.doc.index, event: event.number });
