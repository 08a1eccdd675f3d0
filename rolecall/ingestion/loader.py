"""Converts the inputs of `extract` to documents: articles with their photos, and the rows of tables."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, product
from pathlib import Path

from rolecall.core import photos
from rolecall.core.documents import Document, Image
from rolecall.errors import RolecallError
from rolecall.ingestion.content import check_length
from rolecall.ingestion.context import IngestionContext, InputFile
from rolecall.ingestion.discovery import FileFinder
from rolecall.ingestion.document_ids import IdRegistry
from rolecall.ingestion.embedded_images import attach_images, is_inside
from rolecall.ingestion.file_types import ARTICLE_READERS, TABLE_READERS, get_reader
from rolecall.ingestion.isolation import read_in_subprocess
from rolecall.ingestion.plain_text import read_plain
from rolecall.ingestion.remote import copy_referenced_photos
from rolecall.ingestion.rows import InputTable, build_documents
from rolecall.utils.progress import open_progress_bar
from rolecall.utils.spool import Spool

# A path, a glob, a URL, `-` for standard input, or rows that are already in memory.
Input = str | Path | InputTable
# Document indices by normalized file stem, by directory (None for any), and by whether only .txt files count.
type ArticleIndex = dict[tuple[str, Path | None, bool], list[int]]

DOCUMENTS_PER_INSERT = 128


def read_inputs(inputs: Sequence[Input], context: IngestionContext) -> list[Document]:
    """Return the documents of `stream_inputs` as a list."""
    return list(stream_inputs(inputs, context))


def stream_inputs(inputs: Sequence[Input], context: IngestionContext) -> DocumentStream:
    """Read all `inputs` into a spool on disk. Unreadable inputs are recorded in `context.problems`."""
    finder = FileFinder(context)
    sources: list[InputFile | InputTable] = []
    for argument in inputs:
        sources += [argument] if isinstance(argument, InputTable) else finder.find_files(str(argument))
    files = [source for source in sources if isinstance(source, InputFile)]
    stem_counts = Counter(file.path.with_suffix("") for file in files if file.suffix in ARTICLE_READERS)
    stream = DocumentStream([file for file in files if file.suffix in photos.SUFFIXES], context)
    with open_progress_bar("read", len(sources)) as advance_progress:
        for source in sources:
            if isinstance(source, InputTable):
                stream.add_documents(
                    build_documents([source], source.source.strip("<>"), Path.cwd(), context)
                )
            elif source.suffix not in photos.SUFFIXES:
                with context.record_failures(source.path):
                    if source.suffix in ARTICLE_READERS:
                        is_stem_shared = stem_counts[source.path.with_suffix("")] > 1
                        stream.add_article(source, _read_article(source, is_stem_shared, context))
                    else:
                        stream.add_documents(_read_table(source, context))
            advance_progress(1)
    stream.assign_photos()
    return stream


class DocumentStream:
    """The documents of a run. Iterate over it once, after `assign_photos`."""

    def __init__(self, photo_files: Sequence[InputFile], context: IngestionContext) -> None:
        self._context = context
        self._documents, self._ids = Spool[Document](), IdRegistry()
        # By normalized path, the photo files that no document lists.
        self._unlisted_photos = {os.path.normpath(file.path): file for file in photo_files}
        self._article_index: ArticleIndex = defaultdict(list)
        self._photos_by_document: dict[int, list[InputFile]] = defaultdict(list)

    def add_documents(self, documents: Iterable[Document]) -> None:
        for chunk in batched(documents, DOCUMENTS_PER_INSERT, strict=False):
            self._ids.register_ids(document.id for document in chunk)
            self._documents.extend(chunk)
            for document in chunk:
                for image in document.images:
                    self._unlisted_photos.pop(os.path.normpath(document.resolve_file(image)), None)

    def add_article(self, file: InputFile, document: Document) -> None:
        if self._unlisted_photos:
            for scope in product((file.path.parent, None), {file.suffix == ".txt", False}):
                self._article_index[_normalize_name(file.stem), *scope].append(len(self._documents))
        self.add_documents([document])

    def assign_photos(self) -> None:
        """Assign each photo that no document lists to its article, or to a new document."""
        for file in list(self._unlisted_photos.values()):
            if (document_index := _find_article_index(file.path, self._article_index)) is None:
                document_index = len(self._documents)
                self.add_documents([Document(id=file.id, source=str(file.path), base_directory=file.root)])
            self._photos_by_document[document_index].append(file)

    def __len__(self) -> int:
        return len(self._documents)

    def __iter__(self) -> Iterator[Document]:
        for document_index, document in enumerate(self._documents):
            for file in self._photos_by_document.get(document_index, ()):
                _attach_photo(document, file, self._context)
            document.source = self._context.get_display_name(document.source)
            document.id = self._ids.allocate_id(document.id)
            yield document


def _read_article(file: InputFile, is_stem_shared: bool, context: IngestionContext) -> Document:
    content = read_plain(file.path) if file.suffix == ".txt" else read_in_subprocess(file.path)
    check_length(len(content.text))
    document = Document(
        id=file.id + file.path.suffix * (is_stem_shared and file.suffix != ".txt"),
        text=content.text,
        title=content.title or None,
        date=content.date,
        source=str(file.path),
        base_directory=file.root,
    )
    for problem in content.problems:
        context.record_problem(file.path, problem)
    attach_images(content.pictures, document, file, context)
    return document


def _read_table(file: InputFile, context: IngestionContext) -> Iterator[Document]:
    if file.suffix not in TABLE_READERS:
        raise RolecallError(
            "Rolecall reads .txt, HTML, Markdown, PDF, DOCX, CSV, TSV, XLSX, Parquet, JSON, photos and zip "
            "files. Save it as one of these."
        )
    tables = get_reader(file.path)(file.path, context)
    documents = build_documents(tables, file.id, file.path.parent, context)
    if not file.path.is_relative_to(context.temporary_directory):
        yield from documents
        return
    photo_references = []
    # The spool makes the rows' problems precede those of their photos.
    for document in Spool(documents):
        _remove_external_photos(document, file.root, context)
        if document.images:
            photo_references.append(
                Document(id=document.id, images=document.images, base_directory=document.base_directory)
            )
        yield document
    copy_referenced_photos(file, photo_references, context)


def _remove_external_photos(document: Document, root: Path, context: IngestionContext) -> None:
    """Keep a table from a zip file or URL from including the user's photos outside `root`."""
    for image in [image for image in document.images if not is_inside(document.resolve_file(image), root)]:
        context.record_problem(
            document.source, f"Its photo {image.path!r} is outside what it came with, and is not read."
        )
        document.images.remove(image)


def _attach_photo(document: Document, file: InputFile, context: IngestionContext) -> None:
    path = Path(os.path.relpath(file.path, document.base_directory)).as_posix()
    if file.root != document.base_directory and any(
        directory.is_relative_to(context.temporary_directory)
        for directory in (file.root, document.base_directory)
    ):
        document.extracted_files[path := context.get_display_name(file.path)] = file.path
    document.images.append(Image(path=path))


def _normalize_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _find_article_index(photo_path: Path, article_index: ArticleIndex) -> int | None:
    """Return the index of the article with the photo's stem: in its directory, or unique among all inputs.

    A .txt file takes precedence over other formats.
    """
    stem = _normalize_name(photo_path.stem)
    names = (stem, re.sub(r"(?:[_ -]\d+| ?\(\d+\))$", "", stem))
    for directory, is_text_only, name in product((photo_path.parent, None), (True, False), names):
        indices = article_index.get((name, directory, is_text_only))
        if indices and (directory or len(indices) == 1):
            return indices[0]
    return None
