// The view of one incident: its fields, and all its sentences and photos by source.

const PRECISION_LABELS = { admin1: "province only", country: "country only" };

const renderIncidentLink = (incident, text = incident.summary) =>
  createElement("a", { href: buildIncidentHash(incident) }, createElement("bdi", {}, text));

function renderIncidentFields(incident) {
  const renderValue = (value, ...notes) => {
    const note = notes.filter(isPresent).join("; ");
    return value && [createElement("bdi", {}, value), note && [" ", createElement("bdi", { class: "note" }, note)]];
  };
  const quoteSource = (text) => text && `from “${text}”`;
  const formatParticipant = ([, name, count]) => (count > 1 ? `${name} (${formatNumber(count)})` : name);
  const participantFields = [...Map.groupBy(incident.participants, ([role]) => role)].map(([role, participants]) => [
    role,
    renderValue(participants.map(formatParticipant).join("; ")),
  ]);
  const fields = [
    ["When", renderValue(incident.date, quoteSource(incident.dateText)) ?? "Not stated"],
    ["Where", renderValue(formatPlace(incident), PRECISION_LABELS[incident.precision], quoteSource(incident.placeText)) || "Not located"],
    ...participantFields,
    ["Deaths", renderCasualties(incident, "deaths")],
    ["Injuries", renderCasualties(incident, "injuries")],
    ["Cause", incident.cause && renderIncidentLink(incident.cause)],
    ...incident.consequences.map((consequence) => ["Led to", renderIncidentLink(consequence)]),
    ["Score", formatScore(incident.score)],
    ["Id", incident.id],
  ];
  return createElement(
    "dl",
    { class: "fields" },
    fields
      .filter(([, value]) => isPresent(value))
      .map(([label, value]) => [createElement("dt", {}, label), createElement("dd", {}, value)]),
  );
}

function renderSourceCard([doc, documentEvents]) {
  const link = createElement("a", { class: "open", href: buildEventHash(documentEvents[0]) }, createElement("bdi", {}, doc.name));
  // Events in one sentence are quoted once, with the marks of the first.
  const eventsByEvidence = Map.groupBy(documentEvents, (event) => event.photo ?? getPlainText(event.sentence));
  return createElement(
    "section",
    { class: "card evidence" },
    createElement("h3", {}, link, renderDate(doc)),
    [...eventsByEvidence.values()].map(([event]) => renderEvidence(event)),
  );
}

function renderIncidentDetails(incident) {
  // The sentences of its deaths and injuries are the evidence for its counts.
  const evidenceEvents = [incident, ...incident.consequences].flatMap((item) => item.events);
  const eventsByDocument = Map.groupBy(evidenceEvents, (event) => event.doc);
  const omittedCount = incident.eventCount - incident.events.length;
  const details = getElement("incident-details");
  replaceChildrenKeepingFocus(
    details,
    createElement("button", { type: "button", onclick: closeIncident }, "← Back to the list"),
    createElement("h2", { tabindex: "-1", dir: "auto" }, incident.summary),
    createElement("p", { class: "note" }, renderStatusBadge(incident), createElement("bdi", {}, incident.type)),
    omittedCount > 0 && createElement("p", { class: "warning" }, `This page omits ${formatCount(omittedCount, "event")} of this incident.`),
    createElement(
      "div",
      { class: "columns" },
      renderIncidentFields(incident),
      createElement("div", {}, [...eventsByDocument].map(renderSourceCard)),
    ),
  );
  loadPhotos(details);
  highlightTerms();
  details.querySelector("h2").focus();
}

const closeIncident = () => updateState({ incident: "" });
