// Filtering, searching and sorting of events and documents.

const MAX_HIGHLIGHTS = 1000;
const normalizeText = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’ʼʻ]/g, "'").replace(/\s+/g, " ").toLowerCase();
const getPlainText = (segments = []) =>
  segments.map((segment) => (Array.isArray(segment) ? segment[0] : segment)).join("");
// A leading article is ignored, so that "the rebels" and "Rebels" are one participant.
const normalizeName = (name) => normalizeText(name).replace(/^(the|an?) (?=.)/, "");
const getNormalizedName = (argument) => (argument.normalizedName ??= normalizeName(argument.label));
const getSearchTerms = () =>
  [...normalizeText(state.search ?? "").matchAll(/["“]([^"”]+)["”]?|[^\s"“”]+/g)].map((match) => match[1] ?? match[0]);

// The role filter applies to either location or participant arguments: filtering by Attacker keeps all locations.
function filterArguments(event, isLocation) {
  const role = placeRoles.has(state.role) === isLocation && state.role;
  return event.arguments.filter(
    (argument) => placeRoles.has(argument.role) === isLocation && (!role || argument.role === role),
  );
}

const getOtherParticipants = (event) =>
  event.arguments.filter((argument) => !placeRoles.has(argument.role) && getNormalizedName(argument) !== state.who);

function getEventSearchText(event) {
  const photo = event.doc.photos[event.photo];
  const argumentTexts = event.arguments.flatMap((argument) => [argument.label, argument.mention, argument.description]);
  const eventTexts = [event.type, getPlainText(event.sentence), photo?.name, photo?.caption, ...argumentTexts];
  return normalizeText(eventTexts.join(" "));
}

function getDocumentSearchText(doc) {
  const photos = doc.photos.flatMap((photo) => [photo.name, photo.caption]);
  return normalizeText([doc.id, doc.title, getPlainText(doc.text), ...photos].join(" "));
}

// Match only at the start of a word: "arrest" matches "arrested", but "men" doesn't match "government".
function findTermIndex(text, term, startIndex = 0) {
  let index = text.indexOf(term, startIndex);
  while (index > 0 && /^[\p{L}\p{N}]{2}/u.test(text.slice(index - 1, index + 1))) index = text.indexOf(term, index + 1);
  return index;
}

const hasTerms = (item, terms, getSearchText) =>
  terms.every((term) => findTermIndex((item.words ??= getSearchText(item)), term) >= 0);
const isInPeriod = (doc) => !state.when || (doc.date ?? "").startsWith(state.when);

// The filter compares the score as it is displayed.
const hasMinScore = (item) => !state.score || Number(formatScore(item.score)) >= Number(state.score);

const matchesStatus = (item) =>
  state.status ? state.status === "all" || item.status === state.status : isCounted(item);

// Apply the filters that an incident passes if any of its events does.
function passesEvidenceFilters(event) {
  const hasArgument = (name, isLocation) =>
    !name || filterArguments(event, isLocation).some((argument) => getNormalizedName(argument) === name);
  return (
    (!state.modality || event.modality === state.modality) &&
    (!state.role || event.arguments.some((argument) => argument.role === state.role)) &&
    hasArgument(state.who, false) &&
    hasArgument(state.where, true) &&
    (!state.with || getOtherParticipants(event).some((argument) => getNormalizedName(argument) === state.with)) &&
    isInPeriod(event.doc)
  );
}

// Apply every filter except the status and the search.
const passesFilters = (event) =>
  (!state.type || event.type === state.type) &&
  hasMinScore(event) &&
  passesEvidenceFilters(event) &&
  passesIncidentFilters(event.incident);

// Return the matching events of every status.
function filterEvents() {
  const terms = getSearchTerms();
  return events.filter((event) => passesFilters(event) && hasTerms(event, terms, getEventSearchText));
}

// Search the full text of each document, including sentences without events.
function filterDocuments() {
  const terms = getSearchTerms();
  const ignoredFilters = ["search", "when", state.status === "all" && "status"];
  const needsEvent = FILTERS.some((name) => state[name] && !ignoredFilters.includes(name));
  const matchesFilters = (doc) =>
    needsEvent ? doc.events.some((event) => matchesStatus(event) && passesFilters(event)) : isInPeriod(doc);
  return documents.filter((doc) => matchesFilters(doc) && hasTerms(doc, terms, getDocumentSearchText));
}

function highlightTerms() {
  const [terms, ranges] = [getSearchTerms(), []];
  const walker = document.createTreeWalker(
    getElement("browser").hidden ? document.querySelector("main > :not([hidden])") : resultList.container,
    NodeFilter.SHOW_TEXT,
  );
  while (terms.length && ranges.length < MAX_HIGHLIGHTS && walker.nextNode()) {
    const node = walker.currentNode;
    if (!node.parentElement.closest("bdi, [dir]")) continue;
    // Normalize one character at a time, so that offsets are preserved.
    const text = node.data.replace(/[^ -~]/g, (character) => normalizeText(character)[0] ?? character).toLowerCase();
    for (const term of terms) {
      for (
        let index = findTermIndex(text, term);
        index >= 0 && ranges.length < MAX_HIGHLIGHTS;
        index = findTermIndex(text, term, index + term.length)
      ) {
        ranges.push(
          new StaticRange({
            startContainer: node,
            startOffset: index,
            endContainer: node,
            endOffset: index + term.length,
          }),
        );
      }
    }
  }
  CSS.highlights?.set("found", new Highlight(...ranges));
}

function sortItems(items) {
  if (state.order === "score") {
    const getScore = (item) =>
      item.score ?? item.events.reduce((maxScore, event) => Math.max(maxScore, event.score), 0);
    return items.sort((a, b) => getScore(b) - getScore(a));
  }
  const sign = { oldest: 1, newest: -1 }[state.order];
  const getDate = (item) => (item.doc ?? item).date ?? "";
  const compareDates = (a, b) => !a - !b || sign * ((a > b) - (a < b));
  return sign ? items.sort((a, b) => compareDates(getDate(a), getDate(b))) : items;
}
