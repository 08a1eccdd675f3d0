// An equirectangular map of the matching incidents, drawn from the embedded country outlines. Each marker is a filter.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const MAP_ASPECT_RATIO = 1.3;
// The minimum height of the map in degrees, without and with an area filter.
const [MIN_MAP_DEGREES, MIN_AREA_DEGREES] = [9, 0.02];
// In pixels. Nearer places share a marker.
const [MIN_MARKER_DIAMETER, MAX_MARKER_DIAMETER] = [24, 36];
const [MAP_LABEL_HEIGHT, MAP_CHARACTER_WIDTH, MAX_MAP_LABELS] = [16, 7.5, 30];
let countryOutlines = null;

// Return the rings of a TopoJSON `geometry` as [longitude, latitude] lists, continuous across the antimeridian.
function decodeRings(geometry, arcs) {
  return (geometry.type === "Polygon" ? geometry.arcs : geometry.arcs.flat()).flatMap((arcIndices) => {
    const points = arcIndices.flatMap((index) => (index < 0 ? arcs[~index].toReversed() : arcs[index]));
    let previous = points[0][0];
    const ring = points.map(([x, y]) => [(previous = x + 360 * Math.round((previous - x) / 360)), y]);
    const overflow = ring.find(([x]) => Math.abs(x) > 180.01);
    return overflow ? [ring, ring.map(([x, y]) => [x - 360 * Math.sign(overflow[0]), y])] : [ring];
  });
}

function computeCentroid(ring) {
  let [area, sumX, sumY] = [0, 0, 0];
  ring.forEach(([x, y], index) => {
    const [previousX, previousY] = ring.at(index - 1);
    const cross = previousX * y - x * previousY;
    [area, sumX, sumY] = [area + cross, sumX + (x + previousX) * cross, sumY + (y + previousY) * cross];
  });
  return { area: Math.abs(area / 2), longitude: sumX / (3 * area), latitude: sumY / (3 * area) };
}

// Return the SVG path of all countries, in degrees, and each country's name at the centroid of its largest ring.
function decodeCountries({ arcs, objects, transform: { scale, translate } }) {
  const decodedArcs = arcs.map((arc) => {
    let [x, y] = [0, 0];
    return arc.map(([dx, dy]) => [(x += dx) * scale[0] + translate[0], (y += dy) * scale[1] + translate[1]]);
  });
  const countries = objects.countries.geometries.map((geometry) => {
    const rings = decodeRings(geometry, decodedArcs);
    const centroid = rings.map(computeCentroid).sort((a, b) => b.area - a.area)[0];
    return { name: geometry.properties.name, rings, ...centroid };
  });
  const formatRing = (ring) => `M${ring.map(([x, y]) => `${x.toFixed(2)} ${-y.toFixed(2)}`).join("L")}Z`;
  return { countries, path: countries.flatMap((country) => country.rings.map(formatRing)).join("") };
}

// Return [west, south, east, north].
const computeBounds = (places) =>
  places.reduce(
    ([west, south, east, north], { longitude, latitude }) => [
      Math.min(west, longitude),
      Math.min(south, latitude),
      Math.max(east, longitude),
      Math.max(north, latitude),
    ],
    [Infinity, Infinity, -Infinity, -Infinity],
  );

// Fit `places` into a map of `width` pixels. Return its SVG view box, its pixels per degree, and its projection.
function fitProjection(places, width) {
  const [west, south, east, north] = computeBounds(places);
  const height = width / MAP_ASPECT_RATIO;
  const [centerX, centerY] = [(west + east) / 2, (south + north) / 2];
  const stretch = Math.max(0.3, Math.cos((centerY * Math.PI) / 180));
  const padding = 2 * MAX_MARKER_DIAMETER;
  const scaleY = Math.min(
    height / (state.area ? MIN_AREA_DEGREES : MIN_MAP_DEGREES),
    (height - padding) / (north - south),
    (width - padding) / ((east - west) * stretch),
  );
  const scaleX = scaleY * stretch;
  return {
    viewBox: [centerX - width / 2 / scaleX, -centerY - height / 2 / scaleY, width / scaleX, height / scaleY].join(" "),
    scale: scaleY,
    project: ({ longitude, latitude }) => ({
      x: width / 2 + (longitude - centerX) * scaleX,
      y: height / 2 - (latitude - centerY) * scaleY,
    }),
  };
}

// Assign each of `places` to the first marker within MAX_MARKER_DIAMETER. The most frequent places come first.
function clusterPlaces(places, project) {
  const markers = [];
  for (const place of places) {
    const { x, y } = project(place);
    let marker = markers.find((other) => (other.x - x) ** 2 + (other.y - y) ** 2 < MAX_MARKER_DIAMETER ** 2);
    if (!marker) markers.push((marker = { x, y, count: 0, places: [] }));
    marker.places.push(place);
    marker.count += place.count;
  }
  const maxCount = Math.max(2, ...markers.map((marker) => marker.count));
  for (const marker of markers) {
    const share = Math.log(marker.count) / Math.log(maxCount);
    const diameter = MIN_MARKER_DIAMETER + share * (MAX_MARKER_DIAMETER - MIN_MARKER_DIAMETER);
    marker.rect = centerRect(marker, diameter, diameter);
  }
  return markers.sort((a, b) => b.count - a.count);
}

const centerRect = ({ x, y }, width, height) => ({ x: x - width / 2, y: y - height / 2, width, height });
// Percentages keep the markers in position when the page is printed at another width.
const formatMapPosition = ({ x, y }, width) => `left:${(100 * x) / width}%;top:${(100 * y * MAP_ASPECT_RATIO) / width}%`;

function renderMarker(marker, width) {
  const [place, ...otherPlaces] = marker.places;
  const suffix = otherPlaces.length ? ` and ${formatCount(otherPlaces.length, "other place")}` : "";
  const title = `${formatPlace(place.incident)}${suffix}: ${formatCount(marker.count, "incident")}`;
  const changes = otherPlaces.length
    ? { area: computeBounds(marker.places).join(",") }
    : { place: state.place ? "" : place.incident.placeKey };
  const isApproximate = marker.places.every(({ incident }) => incident.precision !== "town");
  return createElement(
    "button",
    {
      type: "button",
      class: isApproximate ? "marker approximate" : "marker",
      style: `${formatMapPosition(marker, width)};width:${marker.rect.width}px`,
      title,
      "aria-label": title,
      onclick: () => updateState(changes),
    },
    marker.count < 1000 ? marker.count : `${Math.round(marker.count / 1000)}k`,
  );
}

// Label the single-place markers and then the countries, wherever a label fits without overlap.
function renderMapLabels(markers, { project, scale }, width) {
  const occupiedRects = markers.map((marker) => marker.rect);
  const renderLabel = (text, className, centers) => {
    for (const center of centers) {
      const rect = centerRect(center, text.length * MAP_CHARACTER_WIDTH, MAP_LABEL_HEIGHT);
      const isInside = Math.min(rect.x, rect.y, width - rect.x - rect.width) >= 0;
      if (!isInside || rect.y + rect.height > width / MAP_ASPECT_RATIO) continue;
      if (occupiedRects.some((other) => intersects(rect, other))) continue;
      occupiedRects.push(rect);
      return createElement("bdi", { class: className, style: formatMapPosition(center, width), "aria-hidden": "true" }, text);
    }
  };
  const placeLabels = markers.slice(0, MAX_MAP_LABELS).map(({ x, y, rect, places }) => {
    const text = (places[0].incident.place ?? "") + (places.length > 1 ? ` +${places.length - 1}` : "");
    const [dx, dy] = [rect.width + text.length * MAP_CHARACTER_WIDTH, rect.height + MAP_LABEL_HEIGHT].map((size) => size / 2 + 3);
    const centers = [{ x: x + dx, y }, { x: x - dx, y }, { x, y: y + dy }, { x, y: y - dy }];
    return renderLabel(text, "place-label", centers);
  });
  const countryLabels = countryOutlines.countries
    .filter(({ area, name }) => Math.sqrt(area) * scale > name.length * MAP_CHARACTER_WIDTH)
    .map((country) => renderLabel(country.name, "country-label", [project(country)]));
  return [placeLabels, countryLabels];
}

function drawMap(container, places) {
  const width = container.clientWidth;
  if (!width) return;
  countryOutlines ??= decodeCountries(metadata.countryOutlines);
  const projection = fitProjection(places, width);
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG_NAMESPACE, tag));
  svg.setAttribute("viewBox", projection.viewBox);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.ariaHidden = "true";
  svg.appendChild(path).setAttribute("d", countryOutlines.path);
  const markers = clusterPlaces(places, projection.project);
  replaceChildrenKeepingFocus(
    container,
    svg,
    ...renderMapLabels(markers, projection, width),
    markers.map((marker) => renderMarker(marker, width)),
  );
}

let mapObserver = null;

function renderMap(matchingIncidents) {
  const locatedIncidents = matchingIncidents.filter((incident) => "latitude" in incident);
  if (!locatedIncidents.length) return null;
  const places = [...Map.groupBy(locatedIncidents, (incident) => incident.placeKey).values()]
    .map(([incident, ...others]) => {
      const { longitude, latitude } = incident;
      return { incident, longitude, latitude, count: others.length + 1 };
    })
    .sort((a, b) => b.count - a.count);
  const container = createElement("div", { class: "map-area", style: `aspect-ratio:${MAP_ASPECT_RATIO}` });
  mapObserver?.disconnect();
  mapObserver = new ResizeObserver(() => drawMap(container, places));
  mapObserver.observe(container);
  const omissions = formatOmissions({ "without a place": matchingIncidents.length - locatedIncidents.length });
  return createElement(
    "section",
    { id: "map" },
    createElement("h2", {}, "Map ", createElement("span", { class: "note" }, omissions)),
    container,
    createElement("p", { class: "legend" }, "Hollow: a province or country. Borders: Natural Earth."),
  );
}
