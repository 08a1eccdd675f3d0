// Renders the view that the URL hash specifies, and registers the event listeners.

const PAGE_SIZE = 40;
const CLOSED_DETAILS = { incident: "", document: "", event: "" };
const form = getElement("filters");
// `cards` holds the element of each rendered item.
const resultList = { hash: null, items: [], cards: [], container: null, renderCard: null, openedLink: null };
let cardCountBeforePrint = null;

// Append the cards of the next `count` items, and return the first of them.
function renderNextPage(count = PAGE_SIZE) {
  const { items, cards, container, renderCard } = resultList;
  const startIndex = cards.length;
  for (const item of items.slice(startIndex, startIndex + count))
    cards.push(container.appendChild(renderCard(item, items[cards.length - 1])));
  loadPhotos(container);
  highlightTerms();
  getElement("more").hidden = cards.length === items.length;
  return cards[startIndex];
}

function truncateList(cardCount) {
  for (const card of resultList.cards.splice(cardCount)) card.remove();
  getElement("more").hidden = resultList.cards.length === resultList.items.length;
}

function handleBeforePrint() {
  if (getElement("browser").hidden) return;
  cardCountBeforePrint ??= resultList.cards.length;
  renderNextPage(Infinity);
  // `photoObserver` doesn't run before the browser prints.
  resultList.container.querySelectorAll(".photo").forEach(positionBoxLabels);
}

function handleAfterPrint() {
  if (cardCountBeforePrint !== null) truncateList(cardCountBeforePrint);
  cardCountBeforePrint = null;
}

// Replace the options of the select `control`, except its first, with the sorted `names`.
function setOptions(control, names) {
  const sortedNames = [...new Set(names)].sort();
  if (String(sortedNames) === String([...control.options].slice(1).map((option) => option.value))) return;
  control.replaceChildren(control.options[0], ...sortedNames.map((name) => new Option(name, name)));
}

function renderFilters() {
  setOptions(form.elements.role, rolesByType.get(state.type) ?? [...rolesByType.values()].flatMap((roles) => [...roles]));
  for (const control of form.elements) {
    const value = state[control.name] ?? (control.type === "range" ? "0" : "");
    if (control.value !== value) control.value = value;
  }
  getElement("least").textContent = formatScore(Number(form.elements.score.value));
  const renderClearButton = (label, names) =>
    createElement(
      "button",
      { type: "button", onclick: () => updateState(Object.fromEntries(names.map((name) => [name, ""]))) },
      label,
    );
  const formatChip = (name, value) => {
    if (name === "area") return "zoom out";
    if (name === "country") return getCountryName(value);
    return ["who", "with", "where", "name"].includes(name) ? getDisplayName(value) : value;
  };
  const chips = Object.entries(OVERVIEW_FILTERS)
    .filter(([name]) => state[name])
    .map(([name, label]) =>
      renderClearButton(`${label}: ${formatChip(name, state[name])} ×`, name === "who" ? [name, "with"] : [name]),
    );
  replaceChildrenKeepingFocus(
    getElement("chosen"),
    chips,
    FILTERS.some((name) => state[name]) && renderClearButton("Clear filters", FILTERS),
  );
}

// Offer the `matchingItems` that the default status filter hides, with one button for each status.
function renderUncountedButtons(matchingItems) {
  const counts = countItems(state.status ? [] : matchingItems, (item) => [[item.status]]);
  const renderButton = (status) =>
    createElement(
      "button",
      { type: "button", onclick: () => updateState({ status }) },
      `${formatNumber(counts.get(status).count)} ${status}`,
    );
  const buttons = uncountedStatuses.filter((status) => counts.has(status)).map(renderButton);
  const heading = buttons.length > 0 && createElement("span", { class: "note" }, "Not counted as happened:");
  replaceChildrenKeepingFocus(getElement("uncounted"), heading, buttons);
}

// `filter` returns the matching items of every status. A document has no status of its own.
const LIST_VIEWS = new Map(
  Object.entries({
    incidents: {
      noun: "incident",
      allItems: incidents,
      filter: filterIncidents,
      sort: sortIncidents,
      renderCard: renderIncidentRow,
      renderOverview: renderIncidentOverview,
    },
    events: {
      noun: "event",
      allItems: events,
      filter: filterEvents,
      sort: sortItems,
      renderCard: renderEventCard,
      renderOverview: renderEventOverview,
    },
    documents: { noun: "document", allItems: documents, filter: filterDocuments, sort: sortItems, renderCard: renderDocumentCard },
  }),
);

function renderList() {
  const view = LIST_VIEWS.get(state.view) ?? LIST_VIEWS.get("events");
  const [isIncidentView, hasStatus] = [view.noun === "incident", view.noun !== "document"];
  const selectByStatus = (items) => (hasStatus ? items.filter(matchesStatus) : items);
  const matchingItems = view.filter();
  const items = view.sort(selectByStatus(matchingItems));
  const totalCount = selectByStatus(view.allItems).length;
  const noun = hasStatus && uncountedStatuses.includes(state.status) ? `${state.status} ${view.noun}` : view.noun;
  const countPrefix = items.length < totalCount ? `${formatNumber(items.length)} of ` : "";
  getElement("status").textContent = countPrefix + formatCount(totalCount, noun);
  getElement("summary").hidden = !view.renderOverview || !events.length;
  if (view.renderOverview) replaceChildrenKeepingFocus(getElement("overview"), view.renderOverview(items));
  renderUncountedButtons(hasStatus ? matchingItems : []);
  renderFilters();
  getElement("results").hidden = isIncidentView && items.length > 0;
  getElement("incident-table").hidden = !getElement("results").hidden;
  getElement("ordering").hidden = isIncidentView;
  if (isIncidentView) renderSortHeaders();
  truncateList(0);
  const container = getElement(isIncidentView ? "incident-rows" : "results");
  Object.assign(resultList, { items, container, renderCard: view.renderCard });
  renderNextPage();
}

function renderView() {
  const [doc, incident] = [documents[parseInt(state.document)], incidentsById.get(state.incident)];
  const listId = state.view === "problems" ? "problems" : "browser";
  const visibleId = doc ? "reader" : incident ? "incident-details" : listId;
  const wasDetailView = !getElement("reader").hidden || !getElement("incident-details").hidden;
  for (const element of document.querySelectorAll("main > *")) element.hidden = element.id !== visibleId;
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.href = buildHash({ view: tab.dataset.view, ...CLOSED_DETAILS });
    tab.ariaCurrent = visibleId === listId && tab.dataset.view === state.view ? "page" : null;
  }
  getElement("incident-details").replaceChildren();
  if (doc) return renderReader(doc);
  openDocument = null;
  getElement("reader").replaceChildren();
  if (incident) return renderIncidentDetails(incident);
  if (visibleId === "browser" && resultList.hash !== buildHash({})) {
    resultList.hash = buildHash({});
    renderList();
  }
  if (!wasDetailView) return;
  highlightTerms();
  (resultList.openedLink?.isConnected ? resultList.openedLink : getElement("status")).focus();
}

function moveListFocus(step) {
  const { cards } = resultList;
  const index = cards.findIndex((card) => card.contains(document.activeElement));
  const target = index < 0 ? cards[0] : (cards[index + step] ?? (step > 0 ? renderNextPage() : null));
  target?.querySelector(".open").focus({ preventScroll: true });
  target?.scrollIntoView({ block: "nearest" });
}

function handleKeydown(keyEvent) {
  if (keyEvent.ctrlKey || keyEvent.metaKey || keyEvent.altKey || keyEvent.target.matches("#search, select")) return;
  const step = { j: 1, k: -1 }[keyEvent.key];
  if (step) (openDocument ? selectAdjacentEvent : moveListFocus)(step);
  else if (keyEvent.key === "Escape" && openDocument) closeReader();
  else if (keyEvent.key === "Escape" && state.incident) closeIncident();
  else if (keyEvent.key === "/") {
    if (getElement("browser").hidden)
      updateState({ ...CLOSED_DETAILS, view: state.view === "problems" ? DEFAULT_VIEW : state.view });
    form.elements.search.select();
    form.elements.search.focus();
  } else return;
  keyEvent.preventDefault();
}

function handleLinkClick(clickEvent) {
  const link = clickEvent.target.closest("a");
  if (!link || clickEvent.ctrlKey || clickEvent.metaKey || clickEvent.shiftKey) return;
  clickEvent.preventDefault();
  if (resultList.container?.contains(link)) resultList.openedLink = link;
  navigateToHash(link.getAttribute("href"));
}

// An edit adds one history entry. Further keystrokes or slider moves replace it until the edit is committed.
function handleInput({ target }) {
  const value = target.type === "range" && target.value === "0" ? "" : target.value;
  navigateToHash(buildHash({ [target.name]: value }), target === editedControl ? "replaceState" : "pushState");
  editedControl = target;
}

setOptions(form.elements.type, rolesByType.keys());
// Collapse the overview on narrow viewports, where it would push the events out of view.
getElement("summary").open = !narrowViewport.matches;
if (incidents.length) getElement("incident-count").textContent = formatNumber(incidents.filter(isCounted).length);
getElement("event-count").textContent = formatNumber(events.filter(isCounted).length);
getElement("document-count").textContent = formatNumber(documents.length);
getElement("more").onclick = () => renderNextPage().querySelector(".open").focus();
getElement("skip").onclick = () => moveListFocus(1);
form.onsubmit = (submitEvent) => {
  submitEvent.preventDefault();
  moveListFocus(1);
};
addEventListener("input", handleInput);
addEventListener("change", () => (editedControl = null));
addEventListener("beforeprint", handleBeforePrint);
addEventListener("afterprint", handleAfterPrint);
addEventListener("click", handleLinkClick);
addEventListener("keydown", handleKeydown);
addEventListener("popstate", loadStateFromHash);
addEventListener("load", () => loadPhotos(document));
loadStateFromHash();
