// The reader view: the full text of one document, and a panel for the selected event.

const SEGMENTS_PER_BLOCK = 200;
const EVIDENCE_MARGIN = 12;
let openDocument = null;

function renderSpan([text, style, annotations]) {
  const spanEvents = annotations.map(([index]) => events[index]);
  const labels = annotations.map(([, label], index) => `${spanEvents[index].number}\u00a0${label}`);
  const attributes = {
    class: style,
    "data-labels": labels.join(", "),
    "data-events": spanEvents.map((event) => event.number).join(" "),
  };
  // A span may belong to several events. Each click selects the next one.
  const onclick = () =>
    updateState({
      event:
        spanEvents[(spanEvents.findLastIndex((event) => event.number === Number(state.event)) + 1) % spanEvents.length]
          .number,
    });
  return createElement("mark", spanEvents.length ? { ...attributes, onclick } : attributes, text);
}

// Split the text into blocks at line breaks, so that the browser lays out only the visible blocks.
function renderFullText(doc) {
  const blocks = [[]];
  for (const segment of doc.text) {
    const splitIndex =
      Array.isArray(segment) || blocks.at(-1).length < SEGMENTS_PER_BLOCK ? 0 : segment.lastIndexOf("\n") + 1;
    if (splitIndex) {
      blocks.at(-1).push(segment.slice(0, splitIndex));
      blocks.push([segment.slice(splitIndex)]);
    } else {
      blocks.at(-1).push(Array.isArray(segment) ? renderSpan(segment) : segment);
    }
  }
  return createElement(
    "div",
    { class: "text", dir: "auto" },
    blocks.map((segments) => createElement("div", {}, segments)),
  );
}

function renderPhotos(doc) {
  const eventsByPhoto = new Map(doc.events.map((event) => [event.photo, event]));
  return doc.photos.map((photo, index) => {
    const event = eventsByPhoto.get(index);
    const link = event && createElement("a", { href: buildEventHash(event) }, `${event.number} ${event.type}`);
    const figure = renderFigure(photo, event, ": ", link ?? "no event");
    figure.dataset.events = event?.number ?? "";
    return figure;
  });
}

function selectAdjacentEvent(step) {
  const count = openDocument.events.length;
  if (count)
    navigateToHash(
      buildHash({ event: (((Number(state.event) || (step > 0 ? 0 : 1)) - 1 + step + count) % count) + 1 }),
      "replaceState",
    );
}

function renderEventPanel(doc, event) {
  if (!doc.events.length) return createElement("p", { class: "note" }, "No events found.");
  const renderButton = (label, step) =>
    createElement("button", { type: "button", "data-key": label, onclick: () => selectAdjacentEvent(step) }, label);
  const positionLabel = event
    ? `Event ${formatNumber(event.number)} of ${formatNumber(doc.events.length)}`
    : formatCount(doc.events.length, "event");
  const navigation = createElement(
    "div",
    { class: "steps" },
    renderButton("Previous", -1),
    createElement("span", {}, positionLabel),
    renderButton("Next", 1),
  );
  return [
    navigation,
    event
      ? [renderHeading(event), renderSummary(event), renderPartnerLinks(event)]
      : createElement("p", { class: "note" }, "Choose a marked word."),
  ].flat();
}

// Return the range of the sentence of `event` in the reader. `mark` is one of the event's marks.
function findSentenceRange(event, mark) {
  const [textElement, sentence, range] = [mark.closest(".text"), getPlainText(event.sentence), new Range()];
  range.setStart(textElement, 0);
  range.setEndBefore(mark);
  const start = textElement.textContent.lastIndexOf(sentence, range.toString().length);
  const end = start + sentence.length;
  const walker = document.createTreeWalker(textElement, NodeFilter.SHOW_TEXT);
  for (let offset = 0; offset < end && walker.nextNode(); offset += walker.currentNode.length) {
    const node = walker.currentNode;
    if (offset <= start) range.setStart(node, Math.min(start - offset, node.length));
    range.setEnd(node, Math.min(end - offset, node.length));
  }
  return range;
}

// Scroll the sentence or photo of `event` into view. On a narrow viewport the panel overlays the text, so it
// shrinks to the height that the evidence leaves.
function revealEvidence(event, element, panel) {
  element.scrollIntoView({ block: "nearest" });
  const getRect = () => (event.sentence ? findSentenceRange(event, element) : element).getBoundingClientRect();
  const { height } = getRect();
  panel.style.setProperty("--free-height", `${innerHeight - height - 3 * EVIDENCE_MARGIN}px`);
  const visibleBottom = innerHeight - (narrowViewport.matches ? panel.offsetHeight : 0) - 2 * EVIDENCE_MARGIN;
  const { top, bottom } = getRect();
  scrollBy(0, Math.min(top - EVIDENCE_MARGIN / 2, Math.max(0, bottom - visibleBottom)));
}

function renderReader(doc) {
  const reader = getElement("reader");
  if (openDocument !== doc) {
    openDocument = doc;
    const backButton = createElement("button", { type: "button", onclick: closeReader }, `← Back to the ${state.incident ? "incident" : "list"}`);
    const origin = [...new Set([doc.title && doc.id, doc.source, doc.date])].filter(isPresent).join(" · ");
    reader.replaceChildren(
      createElement(
        "div",
        {},
        backButton,
        createElement("h2", { tabindex: "-1", dir: "auto" }, doc.name),
        createElement("p", { class: "note" }, origin),
        renderFullText(doc),
        renderPhotos(doc),
      ),
      createElement("aside", { class: "card", "aria-label": "The chosen event", "aria-live": "polite" }),
    );
    loadPhotos(reader);
    highlightTerms();
    reader.querySelector("h2").focus();
  }
  const event = doc.events[state.event - 1];
  replaceChildrenKeepingFocus(reader.querySelector("aside"), renderEventPanel(doc, event));
  if (!reader.contains(document.activeElement)) reader.querySelector("h2").focus({ preventScroll: true });
  for (const element of reader.querySelectorAll(".current")) element.classList.remove("current");
  const eventElements = event ? [...reader.querySelectorAll(`[data-events~="${event.number}"]`)] : [];
  for (const element of eventElements) element.classList.add("current");
  if (eventElements.length) revealEvidence(event, eventElements[0], reader.querySelector("aside"));
}

const closeReader = () => updateState({ document: "", event: "" });
