"""A document's labels as sets, so that order and duplicates do not affect scores."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rolecall.core.documents import Document
from rolecall.outputs.tables import Tables
from rolecall.utils.hashing import hash_json


class Trigger(NamedTuple):
    type: str
    start: int
    end: int


class Scene(NamedTuple):
    type: str
    image: str


class ArgumentLabel(NamedTuple):
    """An event argument, located by (start, end) text offsets or by box coordinates."""

    event: Trigger | Scene
    role: str
    location: tuple[float, ...]


class Link(NamedTuple):
    trigger: Trigger
    scene: Scene


@dataclass
class Labels:
    triggers: set[Trigger] = field(default_factory=set)
    scenes: set[Scene] = field(default_factory=set)
    spans: set[ArgumentLabel] = field(default_factory=set)
    boxes: set[ArgumentLabel] = field(default_factory=set)
    links: set[Link] = field(default_factory=set)

    def add_link(self, trigger: Trigger, image: str) -> None:
        """Link `trigger` to `image`, unless `image` has no event of the same type."""
        if (scene := Scene(trigger.type, image)) in self.scenes:
            self.links.add(Link(trigger, scene))

    def exclude_types(self, type_names: Container[str]) -> Labels:
        """Return a copy without the events whose type is in `type_names`, their arguments and links."""
        return Labels(
            {trigger for trigger in self.triggers if trigger.type not in type_names},
            {scene for scene in self.scenes if scene.type not in type_names},
            {argument for argument in self.spans if argument.event.type not in type_names},
            {argument for argument in self.boxes if argument.event.type not in type_names},
            {link for link in self.links if link.trigger.type not in type_names},
        )


LabelsById = dict[str, Labels]


def hash_labels(labels: LabelsById) -> str:
    return hash_json(
        {
            document_id: [sorted(label_set) for label_set in vars(document_labels).values()]
            for document_id, document_labels in labels.items()
        }
    )


def get_document_labels(documents: Iterable[Document]) -> LabelsById:
    labels_by_id: LabelsById = defaultdict(Labels)
    links = []
    for document in documents:
        labels = labels_by_id[document.id]
        for image in document.images:
            if image.event:
                labels.scenes.add(scene := Scene(image.event.type, image.path))
                labels.boxes.update(
                    ArgumentLabel(scene, argument.role, argument.box) for argument in image.event.arguments
                )
        for event in document.events:
            labels.triggers.add(trigger := Trigger(event.type, event.start, event.end))
            labels.spans.update(
                ArgumentLabel(trigger, argument.role, (argument.start, argument.end))
                for argument in event.arguments
            )
            links += [(labels, trigger, path) for path in event.images]
    for labels, trigger, path in links:
        labels.add_link(trigger, path)
    return dict(labels_by_id)


def get_table_labels(tables: Tables, argument_table: str = "arguments") -> LabelsById:
    """Return the labels in `tables`. With `argument_table="candidates"`, all candidates are arguments."""
    labels_by_id: LabelsById = defaultdict(Labels, {row["doc_id"]: Labels() for row in tables["documents"]})
    triggers, scenes = {}, {}
    for row in tables["events"]:
        key = (row["doc_id"], row["event_id"])
        if row["modality"] == "text":
            triggers[key] = Trigger(row["event_type"], row["start"], row["end"])
            labels_by_id[row["doc_id"]].triggers.add(triggers[key])
        else:
            scenes[key] = Scene(row["event_type"], row["image"])
            labels_by_id[row["doc_id"]].scenes.add(scenes[key])
    for row in tables[argument_table]:
        if (key := (row["doc_id"], row["event_id"])) in triggers:
            labels_by_id[key[0]].spans.add(
                ArgumentLabel(triggers[key], row["role"] or "", (row["start"], row["end"]))
            )
        else:
            labels_by_id[key[0]].boxes.add(ArgumentLabel(scenes[key], row["role"] or "", tuple(row["box"])))
    for row in tables["links"]:
        document_id = row["doc_id"]
        labels_by_id[document_id].add_link(
            triggers[document_id, row["text_event_id"]], scenes[document_id, row["image_event_id"]].image
        )
    return dict(labels_by_id)
