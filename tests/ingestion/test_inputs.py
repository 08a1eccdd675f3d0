"""Files and directories are read as documents, and unreadable inputs are reported as problems."""

import json
from pathlib import Path

import pytest
from support.samples import read_inputs

LABELLED_DOCUMENT = {
    "id": "a1",
    "text": "Police arrested a man.",
    "mentions": [{"start": 0, "end": 6}],
    "events": [
        {
            "type": "Justice:Arrest-Jail",
            "start": 7,
            "end": 15,
            "arguments": [{"role": "Agent", "start": 0, "end": 6}],
        }
    ],
    "images": [
        {
            "path": "a1.jpg",
            "boxes": [{"box": [1, 2, 3, 4]}],
            "event": {"type": "Justice:Arrest-Jail", "arguments": [{"role": "Agent", "box": [1, 2, 3, 4]}]},
        }
    ],
}


def create_files(directory, *names):
    for name in names:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(f"This is {name}.")


def read_photo_paths_by_id(*inputs):
    documents, problems = read_inputs(inputs)
    assert problems == []
    assert all(document.resolve_file(image).is_file() for document in documents for image in document.images)
    return {document.id: [image.path for image in document.images] for document in documents}


def read_jsonl_lines(directory, *lines, given=()):
    file = directory / "documents.jsonl"
    file.write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines))
    return read_inputs([file], given)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a.txt", "a.jpg", "a_1.jpg", "a_2.png"], {"a": ["a.jpg", "a_1.jpg", "a_2.png"]}),
        (["a.txt", "A (2).JPG", "a-3.webp"], {"a": ["A (2).JPG", "a-3.webp"]}),
        (["a.txt", "ab.jpg", "a_b.jpg"], {"a": [], "ab": ["ab.jpg"], "a_b": ["a_b.jpg"]}),
        (["a.txt", "a_1.txt", "a_1.jpg", "a_2.jpg"], {"a": ["a_2.jpg"], "a_1": ["a_1.jpg"]}),
        (["café.txt", "cafe\u0301_1.jpg"], {"café": ["cafe\u0301_1.jpg"]}),
        (["article/v.1.rsd.txt", "image/v.1_0.jpg"], {"article/v.1": ["image/v.1_0.jpg"]}),
        (["x/a.txt", "x/a_1.jpg", "y/a.txt", "y/a_1.jpg"], {"x/a": ["x/a_1.jpg"], "y/a": ["y/a_1.jpg"]}),
        (["x/a.txt", "y/a.txt", "z/a_1.jpg"], {"x/a": [], "y/a": [], "z/a_1": ["z/a_1.jpg"]}),
        (["a.txt", ".DS_Store", "._a.jpg", "Thumbs.db", ".git/b.txt"], {"a": []}),
    ],
)
def test_photo_is_attached_to_article_with_matching_name(tmp_path, names, expected):
    create_files(tmp_path, *names)
    assert read_photo_paths_by_id(tmp_path) == expected


def test_same_file_names_in_two_inputs_yield_separate_documents(tmp_path):
    create_files(tmp_path, "x/a.txt", "x/a_1.jpg", "y/a.txt", "y/a_2.jpg")
    assert read_photo_paths_by_id(tmp_path / "x", tmp_path / "y") == {"a": ["a_1.jpg"], "a~2": ["a_2.jpg"]}


def test_a_file_named_twice_is_read_once(tmp_path):
    create_files(tmp_path, "a.txt")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert read_photo_paths_by_id(tmp_path, tmp_path / "a.txt") == {"a": []}


def test_referenced_photo_is_not_a_separate_document(tmp_path):
    create_files(tmp_path, "photos/p.jpg")
    read_jsonl_lines(tmp_path, {"id": "story", "images": [{"path": "photos\\p.jpg"}]})
    assert list(read_photo_paths_by_id(tmp_path)) == ["story"]


def test_duplicate_ids_get_suffixes_without_collisions(tmp_path):
    lines = [{"id": name, "text": str(index)} for index, name in enumerate(["a", "a", "a~2", "a", 7])]
    documents, _ = read_jsonl_lines(tmp_path, *lines)
    assert [document.id for document in documents] == ["a", "a~3", "a~2", "a~4", "7"]
    assert [document.text for document in documents] == list("01234")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_bom_is_rejected(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("Police arrested a man.".encode(encoding))
    documents, (problem,) = read_inputs([tmp_path])
    assert not documents
    assert "Save it as UTF-8" in problem.reason


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "Police arrested Zoë’s “friend” at the café – for €5.\r\nShe left.\r\n",
        "José was arrested.",
        "“Go!” – “Go!”\n",
        "Police arrested Müller in Düsseldorf",
    ],
    ids=["long", "accent", "quotes", "umlauts"],
)
def test_text_is_decoded_exactly_in_common_encodings(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    documents, problems = read_inputs([tmp_path])
    assert ([document.text for document in documents], problems) == ([text], [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_jsonl_with_bom_and_crlf_is_read(tmp_path, encoding):
    lines = '{"id": "a", "text": "Zoë\u2028left."}\r\n\r\n{"id": "b", "text": "So."}\r\n'
    (tmp_path / "a.jsonl").write_bytes(lines.encode(encoding))
    documents, problems = read_inputs([tmp_path])
    assert ([document.text for document in documents], problems) == (["Zoë\u2028left.", "So."], [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "b", "text": "Cut', "not a JSON document"),
        ("[1, 2]", "no object"),
        ("[" * 100_000, "not a JSON document"),
        ('{"id": "b", "text": ["A list."]}', "text"),
        ('{"id": "b", "images": "b.jpg"}', "images"),
        ('{"id": "b", "images": [{"caption": "No path."}]}', "path"),
    ],
    ids=["cut", "list", "deep", "text", "images", "no path"],
)
def test_invalid_line_is_reported_and_other_lines_are_read(tmp_path, line, cause):
    documents, (problem,) = read_jsonl_lines(
        tmp_path, {"id": "a", "text": "A."}, line, {"id": "c", "text": "C."}
    )
    assert [document.id for document in documents] == ["a", "c"]
    assert problem.source.endswith("documents.jsonl:2")
    assert cause in problem.reason


@pytest.mark.parametrize("given", [[], ["events"], ["mentions"], ["boxes"], ["events", "mentions", "boxes"]])
def test_only_the_given_labels_are_read_and_never_arguments(tmp_path, given):
    (document,), _ = read_jsonl_lines(tmp_path, LABELLED_DOCUMENT, given=given)
    (image,) = document.images
    assert bool(document.events) == bool(image.event) == ("events" in given)
    assert bool(document.mentions) == ("mentions" in given)
    assert bool(image.boxes) == ("boxes" in given)
    assert not any(event.arguments for event in [*document.events, image.event] if event)


def test_invalid_label_is_reported_only_if_listed_in_given(tmp_path):
    line = {**LABELLED_DOCUMENT, "mentions": [{"start": 0, "end": 99}]}
    assert read_jsonl_lines(tmp_path, line, given=["events"])[1] == []
    documents, (problem,) = read_jsonl_lines(tmp_path, line, given=["mentions"])
    assert documents == []
    assert "0-99" in problem.reason


def test_unreadable_files_are_reported(tmp_path):
    create_files(tmp_path, "in/good.txt", "in/old.doc", "in/scan.pdf")
    (tmp_path / "in/binary.txt").write_bytes(bytes(range(256)) + bytes(64))
    (tmp_path / "in/empty.jsonl").touch()
    (tmp_path / "in/link.txt").symlink_to("nowhere")
    (tmp_path / "empty_directory").mkdir()
    documents, problems = read_inputs(
        [tmp_path / "in", tmp_path / "empty_directory", tmp_path / "missing.txt"]
    )
    assert [document.id for document in documents] == ["good"]
    reasons = {Path(source).name: reason for source, reason in problems}
    causes = {
        "binary.txt": "is not UTF-8",
        "empty.jsonl": "empty",
        "link.txt": "no such file",
        "old.doc": "reads .txt",
        "scan.pdf": "damaged",
        "empty_directory": "no new files",
        "missing.txt": "no such file",
    }
    assert reasons.keys() == causes.keys()
    assert all(cause in reasons[name] for name, cause in causes.items()), reasons


def test_utf_8_with_one_non_ascii_character_is_decoded_as_utf_8(tmp_path):
    (tmp_path / "a.txt").write_bytes((text := "Police arrested a man. It cost €5.").encode())
    assert read_inputs([tmp_path])[0][0].text == text


def test_invalid_byte_affects_only_its_line(tmp_path):
    lines = [b'{"id": "a", "text": "%s"}' % "José”".encode(), b'{"id": "b", "text": "Jos\xe9"}', b"\0\0"]
    (tmp_path / "a.jsonl").write_bytes(b"\n".join(lines))
    documents, (problem,) = read_inputs([tmp_path])
    assert [document.text for document in documents] == ["José”", "José"]
    assert problem.source.endswith(":3")


def test_photos_are_matched_per_directory_when_file_names_repeat(tmp_path):
    for number in range(300):
        (directory := tmp_path / str(number)).mkdir()
        (directory / "story.txt").write_text("Police came.")
        (directory / "story_1.jpg").touch()
    documents, problems = read_inputs([tmp_path])
    assert (len(documents), problems) == (300, [])
    assert all(
        [image.path for image in document.images] == [f"{document.id}_1.jpg"] for document in documents
    )
