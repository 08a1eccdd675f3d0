// Rendering of event cards (the summary, sentence and photo) and document cards.

const renderScore = (value) => createElement("span", { class: "note score" }, formatScore(value));

// `event.summary` holds literal strings, and a [text, role] pair for each filled slot.
function renderSummary(event) {
  const describeArgument = ({ label, mention, score }) =>
    `${label}${mention ? ` (“${mention}”)` : ""}: score ${formatScore(score)}`;
  const renderSlot = ([text, role]) => {
    const title = event.arguments.filter((argument) => argument.role === role).map(describeArgument).join("\n");
    return createElement("span", { class: "slot", title }, createElement("bdi", {}, text), " ", createElement("small", {}, role));
  };
  return createElement(
    "p",
    { class: "template" },
    event.summary.map((part) => (Array.isArray(part) ? renderSlot(part) : part)),
  );
}

function renderSentence(event) {
  const renderMark = ([text, style, annotations]) =>
    createElement("mark", { class: style, "data-labels": annotations.map(([, label]) => label).join(", ") }, text);
  const segments = event.sentence.map((segment) => (Array.isArray(segment) ? renderMark(segment) : segment));
  return createElement("blockquote", { class: "sentence", dir: "auto" }, segments);
}

function loadPhotos(parent) {
  for (const image of parent.querySelectorAll("img:not([src])")) {
    const urlElement = getElement(`photo-${image.dataset.photo}`);
    // An element without a next sibling may not be fully parsed yet.
    if (urlElement?.nextSibling) image.src = urlElement.textContent;
  }
}

function renderFigure(photo, event, ...captionSuffix) {
  const eventArguments = event?.arguments ?? [];
  const roles = [...new Set(eventArguments.map((argument) => argument.role))];
  const getColourClass = (argument) => `colour-${roles.indexOf(argument.role) % 4}`;
  const renderBox = (argument, index) =>
    argument.box &&
    createElement(
      "span",
      { class: `box ${getColourClass(argument)}`, style: argument.box, title: argument.description },
      createElement("span", {}, index + 1, createElement("bdi", {}, ` ${argument.role}`)),
    );
  const boxes = eventArguments.map(renderBox);
  const createHoverHandler = (index) => (pointerEvent) =>
    boxes[index]?.classList.toggle("pointed", pointerEvent.type === "pointerenter");
  const renderListItem = (argument, index) =>
    createElement(
      "li",
      { onpointerenter: createHoverHandler(index), onpointerleave: createHoverHandler(index) },
      createElement("strong", {}, argument.role),
      " ",
      createElement("bdi", {}, argument.label),
      " ",
      renderScore(argument.score),
      argument.description && createElement("div", { class: "description", dir: "auto" }, argument.description),
    );
  const picture = photo.key
    ? createElement(
        "div",
        { class: "photo", style: `--ratio:${photo.width / photo.height}` },
        createElement("img", { "data-photo": photo.key, alt: photo.caption || photo.name }),
        boxes,
      )
    : createElement(
        "p",
        { class: "warning" },
        photo.width ? "This page has no room for the photo." : "The photo could not be read.",
      );
  if (photo.key && boxes.length) photoObserver.observe(picture);
  const caption = createElement(
    "figcaption",
    {},
    eventArguments.length > 0 && createElement("ol", { class: "boxes" }, eventArguments.map(renderListItem)),
    photo.caption && createElement("p", { dir: "auto" }, photo.caption),
    createElement("p", {}, createElement("bdi", {}, photo.name), captionSuffix),
  );
  return createElement("figure", {}, picture, caption);
}

const renderEvidence = (event) =>
  event.sentence ? renderSentence(event) : renderFigure(event.doc.photos[event.photo], event);

const renderStatusBadge = (item) => !isCounted(item) && [createElement("span", { class: "badge" }, item.status), " "];

function renderHeading(event) {
  const modalityNote = createElement(
    "span",
    { class: "note where" },
    event.sentence ? "in text, score " : "in a photo, score ",
    renderScore(event.score),
  );
  return createElement("h3", {}, renderStatusBadge(event), createElement("bdi", {}, event.type), " ", modalityNote);
}

function renderPartnerLinks(event) {
  const renderLink = (partner) => [
    " ",
    createElement(
      "a",
      { href: buildEventHash(partner) },
      partner.sentence ? `sentence, event ${partner.number}` : `photo, event ${partner.number}`,
    ),
  ];
  return (
    event.partners.length > 0 &&
    createElement("p", { class: "note partners" }, "Same event:", event.partners.map(renderLink))
  );
}

const renderDate = (doc) => doc.date && createElement("time", { class: "note" }, ` ${doc.date.slice(0, 10)}`);

function renderEventCard(event) {
  const source = createElement(
    "a",
    { class: "open", href: buildEventHash(event) },
    createElement("bdi", {}, event.doc.name),
  );
  const incidentLink = event.incident && [" · ", renderIncidentLink(event.incident, "its incident")];
  return createElement(
    "section",
    { class: isCounted(event) ? "card event" : "card event uncounted" },
    createElement(
      "div",
      {},
      renderHeading(event),
      renderSummary(event),
      createElement("p", { class: "source" }, source, renderDate(event.doc), incidentLink),
      renderPartnerLinks(event),
    ),
    createElement("div", { class: "evidence" }, renderEvidence(event), event.partners.slice(0, 1).map(renderEvidence)),
  );
}

function renderDocumentCard(doc) {
  const link = createElement(
    "a",
    { class: "open", href: buildHash({ document: doc.index }) },
    createElement("bdi", {}, doc.name),
  );
  const eventCount = doc.events.filter(isCounted).length;
  const counts = [
    formatCount(eventCount, "event"),
    eventCount < doc.events.length && `${formatNumber(doc.events.length - eventCount)} not counted as happened`,
    doc.photos.length && formatCount(doc.photos.length, "photo"),
  ];
  return createElement(
    "section",
    { class: "card document" },
    createElement(
      "h3",
      {},
      link,
      renderDate(doc),
      createElement("span", { class: "note" }, ` · ${counts.filter(Boolean).join(", ")}`),
    ),
    createElement("p", { class: "note excerpt", dir: "auto" }, getPlainText(doc.text.slice(0, 60)).slice(0, 400)),
  );
}
