"""Turns documents into articles: their sentences, and their readable photos."""

from collections.abc import Sequence
from pathlib import Path

from rolecall.cache.store import Table
from rolecall.core.collection import Article, Collection, Sentence
from rolecall.core.documents import Box, Document, Image, Problem
from rolecall.core.photos import MAX_PHOTO_BYTES, Photo
from rolecall.errors import RolecallError
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import read_stage_rows, run_stage
from rolecall.runtime.recovery import MAX_PHOTO_ERRORS
from rolecall.tasks.check_language import CheckLanguage
from rolecall.tasks.measure_photos import MeasurePhotos
from rolecall.tasks.split_sentences import SplitSentences
from rolecall.utils.files import read_bytes
from rolecall.utils.hashing import hash_bytes


def ingest_documents(context: RunContext, documents: Sequence[Document]) -> Collection:
    """Split each text into sentences, and validate and measure each photo."""
    texts = [document.text for document in documents if document.text]
    text_rows = dict(
        zip(texts, read_stage_rows(context, SplitSentences(context.settings), texts), strict=True)
    )
    thumbnails, photos = _read_photos(context, documents)
    collection = Collection([], thumbnails)
    for document in documents:
        rows = text_rows[document.text]["sentences"] if document.text else []
        article = Article(document, [Sentence(document.text, **row) for row in rows], {})
        document.images = list({image.path: image for image in document.images}.values())
        for image in document.images:
            if isinstance(photo := photos[document.resolve_file(image)], Photo):
                article.photos[image.path] = photo
                collection.problems += _drop_out_of_bounds_boxes(image, photo, document.source)
            else:
                collection.problems.append(Problem(str(document.resolve_file(image)), photo))
        if not article.sentences and (not document.images or document.source.lower().endswith(".txt")):
            collection.problems.append(
                Problem(document.source, f"The document {document.id!r} is empty: it has no `text`.")
            )
        has_labels = any(image.event for image in document.images)
        if article.sentences or article.photos or has_labels:
            collection.articles.append(article)
    return collection


def remove_foreign_sentences(context: RunContext, articles: Sequence[Article]) -> list[Problem]:
    """Remove the sentences that are not English from `articles`, and return a problem for each article."""
    if not (text_articles := [article for article in articles if article.sentences]):
        return []
    rows, problems = read_stage_rows(context, CheckLanguage(context.settings), text_articles), []
    for article, row in zip(text_articles, rows, strict=True):
        if foreign_indices := set(row["foreign"]):
            subject = f"Part of the text ({len(foreign_indices):,} of {len(article.sentences):,} sentences)"
            article.sentences = [
                sentence for index, sentence in enumerate(article.sentences) if index not in foreign_indices
            ]
            reason = (
                f"{subject if article.sentences else 'The text'} is not English (it looks like "
                f"{row['language']!r}), and is not searched for events. Translate it, or use --any-language."
            )
            problems.append(Problem(article.document.source, reason))
    return problems


def _drop_out_of_bounds_boxes(image: Image, photo: Photo, source: str) -> list[Problem]:
    def is_out_of_bounds(box: Box) -> bool:
        return (
            min(box[2], photo.width) - max(box[0], 0) <= 1 or min(box[3], photo.height) - max(box[1], 0) <= 1
        )

    boxes = [
        *(detection.box for detection in image.boxes),
        *(argument.box for argument in (image.event.arguments if image.event else [])),
    ]
    image.boxes = [detection for detection in image.boxes if not is_out_of_bounds(detection.box)]
    size = f"{photo.width} × {photo.height}"
    return [
        Problem(source, f"The box {list(box)} is outside {image.path} ({size}). Use pixel coordinates.")
        for box in dict.fromkeys(filter(is_out_of_bounds, boxes))
    ]


def _read_photos(context: RunContext, documents: Sequence[Document]) -> tuple[Table, dict[Path, Photo | str]]:
    """Return the table of thumbnails and, for each file, its photo or the reason why it is unusable."""
    results: dict[Path, Photo | str] = {}
    photos: list[Photo] = []
    for file in dict.fromkeys(
        document.resolve_file(image) for document in documents for image in document.images
    ):
        if len(reasons := context.stats.photo_errors.get(file, [])) == MAX_PHOTO_ERRORS:
            results[file] = reasons[-1]
            continue
        try:
            photos.append(Photo(hash_bytes(read_bytes(file, MAX_PHOTO_BYTES)), file))
        except RolecallError as error:
            results[file] = str(error)
    table = run_stage(context, MeasurePhotos(context.settings), photos)
    rows = table.read((photo.key for photo in photos), ["width", "height", "problem"])
    for photo in photos:
        row = rows[photo.key]
        results[photo.file] = row["problem"] or Photo(photo.key, photo.file, row["width"], row["height"])
    return table, results
