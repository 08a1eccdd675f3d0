"""The M2E2 benchmark (Li et al. 2020) in its original layout, and MMUTF's predictions for it."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rolecall.config.ontology import Ontology, load_ontology
from rolecall.core.documents import Argument, BoxArgument, Detection, Document, Event, Image, ImageEvent, Span
from rolecall.corpora.corpus import Corpus, read_json_lines
from rolecall.utils.files import read_text

MARKER = "text_only_event.json"
PUBLISHED_MARKER = "text_triggers.jsonl"
# The types of the news ontology that M2E2 does not label.
UNLABELLED_TYPES = frozenset({"Conflict:Kidnap", "Life:Injure"})


def load_m2e2_ontology() -> Ontology:
    return load_ontology().exclude_types(UNLABELLED_TYPES)


def read_corpus(directory: Path) -> Corpus:
    return Corpus("m2e2", M2E2(directory).read_gold_documents(), load_m2e2_ontology())


def _get_article_id(item_id: str) -> str:
    return item_id.rpartition("_")[0]


def _get_photo_path(photo_name: str) -> str:
    return f"image/{photo_name.removesuffix('.jpg')}.jpg"


class M2E2:
    """The M2E2 reader. Each document has one paragraph per annotated sentence, and all its photos."""

    def __init__(self, directory: Path) -> None:
        self.directory, self.published_directory = directory, directory / "published"
        self._rows = [*self._read_json("text_multimedia_event.json"), *self._read_json(MARKER)]
        self._photo_labels = self._read_json("image_multimedia_event.json") | self._read_json(
            "image_only_event.json"
        )
        self._texts: dict[str, str] = defaultdict(str)
        self._word_offsets: dict[str, list[tuple[int, int]]] = {}
        sentences = {row["sentence_id"]: row for row in self._rows}
        for sentence_id, row in sorted(sentences.items(), key=lambda item: item[1]["sentence_start"]):
            self._append_sentence(sentence_id, row)
        photo_names = {
            *self._photo_labels,
            *(photo_name for row in self._rows for photo_name in row["image"]),
        }
        if self.published_directory.is_dir():
            photo_names |= {*self._read_json("published/yolov8_boxes.json"), *self._read_published_scenes()}
        self._photo_names: dict[str, list[str]] = defaultdict(list)
        for photo_name in sorted({photo_name.removesuffix(".jpg") for photo_name in photo_names}):
            self._photo_names[_get_article_id(photo_name)].append(photo_name)

    def read_gold_documents(self) -> list[Document]:
        documents, photos = self._build_unlabelled_documents()
        events: dict[tuple[str, int, int, str], Event] = {}
        for row in self._rows:
            sentence_id = row["sentence_id"]
            document = documents[_get_article_id(sentence_id)]
            for entity in row["golden-entity-mentions"]:
                if (mention := Span(**self._build_span(sentence_id, entity))) not in document.mentions:
                    document.mentions.append(mention)
            for event_record in row["golden-event-mentions"]:
                event = self._get_or_create_event(
                    events, sentence_id, event_record["trigger"], event_record["event_type"]
                )
                for argument_record in event_record["arguments"]:
                    if (
                        argument := Argument(
                            role=argument_record["role"], **self._build_span(sentence_id, argument_record)
                        )
                    ) not in event.arguments:
                        event.arguments.append(argument)
        for photo_name, label in self._photo_labels.items():
            arguments = [
                BoxArgument(role=role, box=box[1:]) for role, boxes in label["role"].items() for box in boxes
            ]
            photos[photo_name].event = ImageEvent(type=label["event_type"], arguments=arguments)
            photos[photo_name].boxes = [
                Detection(box=box) for box in dict.fromkeys(argument.box for argument in arguments)
            ]
        links = [
            line.split() for line in read_text(self.directory / "crossmedia_coref.txt").splitlines() if line
        ]
        return self._add_events(documents, events, links)

    def read_published_predictions(self) -> list[Document]:
        """Return the published triggers, photo events, links and YOLOv8 boxes, without arguments."""
        documents, photos = self._build_unlabelled_documents()
        events: dict[tuple[str, int, int, str], Event] = {}
        for trigger_record in read_json_lines(self.published_directory / PUBLISHED_MARKER):
            self._get_or_create_event(
                events, trigger_record["wnd_id"], trigger_record, trigger_record["event_type"]
            )
        for photo_name, event_type in self._read_published_scenes().items():
            photos[photo_name].event = ImageEvent(type=event_type)
        for photo_name, boxes in self._read_json("published/yolov8_boxes.json").items():
            photos[photo_name.removesuffix(".jpg")].boxes = [
                Detection(box=box["bbox"], label=box["class"], score=box["conf"]) for box in boxes
            ]
        return self._add_events(documents, events, self._read_json("published/links.json"))

    def _read_json(self, relative_path: str) -> Any:
        return json.loads(read_text(self.directory / relative_path))

    def _read_published_scenes(self) -> dict[str, str]:
        return {
            row["wnd_id"]: row["trigger"]
            for row in read_json_lines(self.published_directory / "image_triggers.jsonl")
        }

    def _append_sentence(self, sentence_id: str, row: dict[str, Any]) -> None:
        text = self._texts[_get_article_id(sentence_id)]
        offset_shift = len(text) - row["sentence_start"]
        self._word_offsets[sentence_id] = [
            (int(first_offset) + offset_shift, int(last_offset) + 1 + offset_shift)
            for first_offset, last_offset in row["index"]
        ]
        # `sentence` lacks its last character.
        text = (text + row["sentence"])[: self._word_offsets[sentence_id][-1][0]] + row["words"][-1]
        self._texts[_get_article_id(sentence_id)] = text + "\n\n"

    def _build_span(self, sentence_id: str, token_range: dict[str, Any]) -> dict[str, Any]:
        word_offsets = self._word_offsets[sentence_id]
        return {
            "start": word_offsets[token_range["start"]][0],
            "end": word_offsets[token_range["end"] - 1][1],
        }

    def _get_or_create_event(
        self,
        events: dict[tuple[str, int, int, str], Event],
        sentence_id: str,
        trigger: dict[str, Any],
        event_type: str,
    ) -> Event:
        """Return the event for `trigger` from `events`, creating it once even if several rows repeat it."""
        key = (sentence_id, trigger["start"], trigger["end"], event_type)
        return events.setdefault(key, Event(type=event_type, **self._build_span(sentence_id, trigger)))

    def _build_unlabelled_documents(self) -> tuple[dict[str, Document], dict[str, Image]]:
        photos = {
            photo_name: Image(path=_get_photo_path(photo_name))
            for photo_names in self._photo_names.values()
            for photo_name in photo_names
        }
        documents = {
            article_id: Document(
                id=article_id,
                text=self._texts.get(article_id, ""),
                images=[photos[photo_name] for photo_name in self._photo_names.get(article_id, [])],
                source=f"{self.directory}:{article_id}",
                base_directory=self.directory,
            )
            for article_id in sorted({*self._texts, *self._photo_names})
        }
        return documents, photos

    @staticmethod
    def _add_events(
        documents: dict[str, Document],
        events: dict[tuple[str, int, int, str], Event],
        links: Iterable[list[str]],
    ) -> list[Document]:
        """Add `events` to `documents`. A link applies to every trigger of its type in its sentence."""
        linked_paths: dict[tuple[str, str], set[str]] = defaultdict(set)
        for sentence_id, photo, event_type in links:
            linked_paths[sentence_id, event_type].add(_get_photo_path(photo))
        for (sentence_id, _, _, event_type), event in events.items():
            event.images = sorted(linked_paths[sentence_id, event_type])
            documents[_get_article_id(sentence_id)].events.append(event)
        return list(documents.values())
