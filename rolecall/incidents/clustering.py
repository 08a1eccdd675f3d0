"""Clusters the events of a collection: within each article as it arrives, and across articles at the end.

Records are sorted on disk by keys that are derived from their content, so the result depends neither on the
order of the documents nor on the batches. Memory grows only by the arrays of `DisjointSets`.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import reduce
from hashlib import blake2b
from itertools import batched, chain
from operator import itemgetter
from typing import Any, NamedTuple

from rolecall.config.ontology import Ontology
from rolecall.core.documents import Document
from rolecall.incidents.aggregation import (
    ReportRecord,
    build_incident_row,
    build_report_record,
)
from rolecall.incidents.article_blocks import Report, cluster_mentions
from rolecall.incidents.articles import complete_reports
from rolecall.incidents.blocks import MAX_SAMPLES, Cluster, merge_block
from rolecall.incidents.constraints import DAY_INDEX, complete_constraints
from rolecall.incidents.dates.document_dates import find_document_date
from rolecall.incidents.disjoint_sets import DisjointSets
from rolecall.incidents.mentions import Mention, build_document_signature, build_mention
from rolecall.incidents.stories import StoryIndex
from rolecall.outputs.incident_table import REPORT_INDEX_COLUMN
from rolecall.outputs.tables import Tables
from rolecall.utils.rows import Row, group_rows
from rolecall.utils.sorted_spool import SortedSpool
from rolecall.utils.spool import Spool

NO_CAUSE = -1
# A report without a day of publication ranks after all others.
UNKNOWN_DAY_RANK = date.max.toordinal()
DOCUMENTS_PER_CHUNK = 128


class _Article(NamedTuple):
    mentions: list[Mention]
    photo_events: list[Row]
    signature: bytes
    terms: list[int]


class IncidentClusterer:
    """Call `add_batch` for each batch, then `merge_reports`, then `iterate_rows` and `get_incident_id`."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._incidents, self._stories = DisjointSets(), StoryIndex()
        # As plain tuples: each `Cluster`, and each `ReportRecord` after its sort key.
        self._clusters, self._records = Spool[tuple[Any, ...]](), Spool[tuple[Any, ...]]()
        # By the index of an incident's root report, the index of a report of its cause.
        self._cause_indices = array("q")

    def add_batch(self, tables: Tables) -> None:
        """Set `REPORT_INDEX_COLUMN` in each row of `events`, and complete its date and place."""
        events, links = (group_rows(tables[name], "doc_id") for name in ("events", "links"))
        arguments = group_rows(tables["arguments"], "event_id")
        documents = (document for document in tables["documents"] if document["doc_id"] in events)
        for chunk in batched(documents, DOCUMENTS_PER_CHUNK, strict=False):
            articles = [
                self._read_article(document, events[document["doc_id"]], arguments) for document in chunk
            ]
            reports_by_event = cluster_mentions(
                chain.from_iterable(article.mentions for article in articles), self._ontology
            )
            for document, article in zip(chunk, articles, strict=True):
                reports = complete_reports(
                    article.mentions,
                    article.photo_events,
                    links[document["doc_id"]],
                    reports_by_event,
                    self._ontology,
                )
                self._add_reports(document, article, reports)

    def merge_reports(self) -> None:
        """Merge across articles: in blocks of one day and place, then of one story, then of one cause."""
        self._stories.build_stories()
        clusters = self._merge_blocks(map(Cluster._make, self._clusters), _get_day_and_place_key)
        clusters = self._merge_blocks(
            clusters, lambda cluster: self._stories.get_story_id(cluster.document_index)
        )
        for cluster in self._merge_blocks(clusters, self._get_cause_key, share_cause=True):
            self._record_cause(cluster)

    def get_incident_id(self, report_index: int) -> str:
        """Return an id that is derived from the incident's earliest published report."""
        return self._incidents.get_set_id(report_index)

    def iterate_rows(self) -> Iterator[Row]:
        """Yield the rows of `incidents`, ordered by `incident_id`."""
        items = SortedSpool(ReportRecord._make)
        for sort_key, *fields in self._records:
            record = ReportRecord._make(fields)
            items.add_item(self.get_incident_id(record.report_index), sort_key, record)
            if record.figure and (cause_id := self._get_cause_id(record.report_index)):
                items.add_item(cause_id, sort_key, record._replace(is_effect=True))
        for incident_items in items.iterate_groups():
            index, row = build_incident_row(incident_items, self._ontology)
            yield row | {
                "incident_id": self.get_incident_id(index),
                "cause_incident_id": self._get_cause_id(index),
            }

    def _read_article(
        self, document: Row, events: Sequence[Row], arguments: dict[str, list[Row]]
    ) -> _Article:
        text, event_types = document["text"], self._ontology.events
        signature, terms = build_document_signature(text)
        text_events = sorted(
            (event for event in events if event["modality"] == "text"), key=itemgetter("start", "event_id")
        )
        mentions = [
            build_mention(
                event, arguments[event["event_id"]], event_types[event["event_type"]], text, signature
            )
            for event in text_events
        ]
        return _Article(
            mentions, [event for event in events if event["modality"] == "image"], signature, terms
        )

    def _add_reports(self, document: Row, article: _Article, reports: Sequence[Report]) -> None:
        day, digest = _find_publication_day(document), _compute_digest(document["text"])
        # The id only orders copies of one text, since it may be the document's position in the input.
        document_key = f"{day:07} {digest:016x} {document['doc_id']!a}"
        document_index = self._stories.add_document(digest, document_key, article.signature, article.terms)
        indices = {
            report: self._incidents.add_element(
                _compute_digest(f"{digest} {report.events[0]['event_id']}"), day or UNKNOWN_DAY_RANK
            )
            for report in reports
        }
        context = reduce(complete_constraints, [report.constraints for report in reports])
        for number, (report, index) in enumerate(indices.items()):
            sort_key, event = f"{document_key} {number:07}", report.events[0]
            event_type = self._ontology.events[event["event_type"]]
            for member in report.events:
                member[REPORT_INDEX_COLUMN] = index
            self._cause_indices.append(NO_CAUSE)
            self._records.append((sort_key, *build_report_record(report, index, day, event_type)))
            if report.mentions:
                cluster = Cluster(
                    index,
                    event["event_type"],
                    event["status"],
                    bool(event_type.triggers),
                    tuple([mention.signature for mention in report.mentions[:MAX_SAMPLES]]),
                    len(report.mentions),
                    report.constraints,
                    complete_constraints(report.constraints, context),
                    tuple([indices[other] for other in report.exclusions]),
                    indices[report.cause] if report.cause else None,
                    document_index,
                    day,
                    sort_key,
                )
                self._clusters.append(tuple(cluster))

    def _merge_blocks(
        self,
        clusters: Iterable[Cluster],
        get_key: Callable[[Cluster], str | None],
        *,
        share_cause: bool = False,
    ) -> Iterator[Cluster]:
        """Merge the clusters that have one type, status and key. Those without a key pass through."""
        blocks = SortedSpool(Cluster._make)
        for cluster in clusters:
            if key := get_key(cluster):
                blocks.add_item(f"{cluster.event_type} {cluster.status} {key}", cluster.sort_key, cluster)
            else:
                yield cluster
        for block in blocks.iterate_groups():
            yield from merge_block(block, self._incidents, share_cause=share_cause)

    def _get_cause_key(self, cluster: Cluster) -> str | None:
        return None if cluster.cause_index is None else self.get_incident_id(cluster.cause_index)

    def _record_cause(self, cluster: Cluster) -> None:
        if cluster.cause_index is not None:
            self._cause_indices[self._incidents.find_root(cluster.report_index)] = cluster.cause_index

    def _get_cause_id(self, report_index: int) -> str | None:
        cause_index = self._cause_indices[self._incidents.find_root(report_index)]
        return None if cause_index == NO_CAUSE else self.get_incident_id(cause_index)


def _get_day_and_place_key(cluster: Cluster) -> str | None:
    return " ".join(map(str, cluster.constraints)) if cluster.constraints[DAY_INDEX] else None


def _compute_digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest())


def _find_publication_day(document: Row) -> int:
    """Return the ordinal of the ISO `date` of `document`, else that of its dateline's day, else 0."""
    with suppress(ValueError):
        return date.fromisoformat((document["date"] or "")[:10]).toordinal()
    day = find_document_date(Document(id=document["doc_id"], text=document["text"], date=document["date"]))
    return day.toordinal() if day else 0
