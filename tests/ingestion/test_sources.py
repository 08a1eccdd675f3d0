"""Globs, zip files, URLs and standard input, and the limits on what they may hold."""

import io
import json
import struct
import threading
import zipfile
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import fsspec
import pytest
from support import samples
from support.samples import (
    TEXT,
    build_photo,
    build_zip,
    get_reasons,
    read_inputs,
    read_single_document,
    save_file,
)

from rolecall.core.photos import open_photo
from rolecall.errors import RolecallError
from rolecall.outputs.writer import PHOTOS_DIRECTORY, write_output
from rolecall.utils.urls import redact_url


@pytest.fixture
def site(monkeypatch):
    """A web server on loopback that serves `files` and notes each path that was `asked` for."""
    files, asked = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200 if self.path in files else 404)
            self.end_headers()
            self.wfile.write(files.get(self.path, b""))

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", files=files, asked=asked)
        server.shutdown()


def ids(*inputs):
    documents, problems = read_inputs(inputs)
    assert problems == []
    return [document.id for document in documents]


def test_a_glob_finds_files_at_any_depth_and_brackets_in_a_name_are_no_glob(tmp_path):
    folder = tmp_path / "news [old]"
    for name in ("a.txt", "x/a.txt", "x/b.md", "x/~$a.txt", "c[1].txt"):
        save_file(folder / name, "So.")
    assert ids(folder / "**/*.txt") == ["a", "c[1]", "x/a"]
    assert ids(folder / "c[1].txt") == ["c[1]"]
    assert "none matches" in read_inputs([folder / "*.pdf"])[1][0].reason


def test_rolecalls_own_outputs_and_stores_are_passed_over(tmp_path):
    save_file(tmp_path / "a.txt", "So.")
    save_file(tmp_path / "store/ingest" / ("0" * 32) / "table.json", "{}")
    write_output(
        tmp_path / "out",
        {"flow": "extract"},
        {"report.html": b"", f"{PHOTOS_DIRECTORY}/1.jpg": build_photo()},
    )
    assert ids(tmp_path) == ids(tmp_path / "**/*.*") == ids(tmp_path / "*") == ["a"]


def test_a_zip_is_read_like_a_folder(tmp_path):
    members = {
        "x/a.txt": "One.",
        "x/a_1.jpg": build_photo(),
        "y\\a.txt": "Two.",
        "inner.zip": build_zip({"b.txt": "Three."}),
        "__MACOSX/x/._a.txt": b"\0",
        "x/~$a.docx": b"\0",
    }
    file = save_file(tmp_path / "news.zip", build_zip(members))
    documents, problems = read_inputs([file])
    assert problems == []
    assert [(at.id, at.source, at.text, [image.path for image in at.images]) for at in documents] == [
        ("inner/b", f"{file}/inner.zip/b.txt", "Three.", []),
        ("x/a", f"{file}/x/a.txt", "One.", ["x/a_1.jpg"]),
        ("y/a", f"{file}/y/a.txt", "Two.", []),
    ]
    assert ids(tmp_path) == ["news/inner/b", "news/x/a", "news/y/a"]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_members_of_the_same_name_are_both_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "One.")
        archive.writestr("a.txt", "Two.")
    assert [at.text for at in read_inputs([tmp_path])[0]] == ["One.", "Two."]


def test_a_zip_neither_writes_nor_reads_outside_itself(tmp_path):
    private = save_file(tmp_path / "private.jpg", build_photo())
    line = json.dumps({"id": "a", "text": "So.", "images": [{"path": str(private)}]})
    members = {
        "../" * 20 + str(tmp_path / "up.txt"): "No.",
        str(tmp_path / "root.txt"): "No.",
        "a.jsonl": line,
    }
    (document,), problems = read_inputs([save_file(tmp_path / "a.zip", build_zip(members))])
    assert document.images == []
    assert {file.name for file in tmp_path.iterdir()} == {"a.zip", "private.jpg"}
    assert ["out of the zip" in at.reason for at in problems] == [True, True, False]
    assert "outside" in problems[2].reason


def nested_zip(depth):
    return build_zip({"a.zip": nested_zip(depth - 1)} if depth > 1 else {"a.txt": "So."})


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("bomb.zip", lambda: build_zip({"a.txt": bytes(33 << 20)}), "unpacks to 33 MB"),
        ("bomb.docx", lambda: build_zip({"word/document.xml": bytes(33 << 20)}), "unpacks to 33 MB"),
        ("bomb.xlsx", lambda: build_zip({"xl/workbook.xml": bytes(33 << 20)}), "unpacks to 33 MB"),
        (
            "halves.zip",
            lambda: build_zip({"a.zip": build_zip({"a.jpg": bytes(20 << 20)}), "b.jpg": bytes(20 << 20)}),
            "unpacks to 20 MB",
        ),
        ("deep.zip", lambda: nested_zip(4), "nested past the limit of 3"),
        ("deep.html", lambda: "<div>" * 5000 + "So.", "nested past the limit of 500"),
        ("deep.json", lambda: "[" * 100_000, "nested past"),
        ("d/" * 102 + "a.txt", lambda: "So.", "nested past the limit of 100"),
        ("tags.html", lambda: "<p>" * 500_001, "limit of 500,000 tags"),
        ("long.txt", lambda: "a" * 5_000_001, "limit of 5,000,000 characters"),
        (
            "wide.xlsx",
            lambda: samples.build_workbook(Posts=[["text"], {"A": "So.", "XFD": 1}]),
            "2,000 columns",
        ),
        ("wide.csv", lambda: "text" + ",a" * 2000 + "\nSo.", "2,000 columns"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_file_past_a_limit_is_refused_and_the_rest_is_read(tmp_path, name, make, cause):
    save_file(tmp_path / name, make())
    save_file(tmp_path / "good.txt", "So.")
    documents, (problem,) = read_inputs([tmp_path])
    assert [at.id for at in documents if at.text] == ["good"]
    assert cause in problem.reason


def test_a_pdf_that_unpacks_without_end_is_stopped_and_the_next_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("rolecall.ingestion.isolation.MAX_MEMORY_BYTES", 400 << 20)
    printout = samples.SamplePdf()
    printout.pages[1].contents += b"0 0 1 1 re f\n" * 4_000_000
    save_file(tmp_path / "a.pdf", bytes(printout.output()))
    save_file(tmp_path / "b.pdf", samples.build_pdf())
    (document,), (problem,) = read_inputs([tmp_path])
    assert (document.id, document.text) == ("b", TEXT)
    assert "limit of 400 MB" in problem.reason


def test_a_photo_with_too_many_pixels_is_refused_unread():
    small = build_photo(kind="PNG")
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + small[24:29]
    with pytest.raises(RolecallError, match="limit of 250,000,000 pixels"):
        open_photo(io.BytesIO(small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]), 100)


def test_fsspec_urls_name_files_folders_and_globs(tmp_path):
    url = f"memory://{tmp_path.name}"
    files = {"a.txt": b"One.", "a_1.jpg": build_photo(), "x/b.txt": b"Two.", "x/.hidden": b""}
    fsspec.filesystem("memory").pipe({f"{url}/{name}": content for name, content in files.items()})
    documents, problems = read_inputs([url, f"{url}/gone.txt"])
    assert [(at.id, at.source, len(at.images)) for at in documents] == [
        ("a", f"{url}/a.txt", 1),
        ("x/b", f"{url}/x/b.txt", 0),
    ]
    assert problems == [(f"{url}/gone.txt", "There is no such file or directory.")]
    assert ids(f"{url}/x/*.txt") == ids(f"{url}/x/b.txt") == ["b"]
    assert ids(f"zip://*.txt::{save_file(tmp_path / 'a.zip', build_zip({'c.txt': 'So.'}))}") == ["c"]


def test_a_pages_remote_photos_are_fetched_only_on_request(site, tmp_path):
    site.files["/quay.jpg"] = build_photo()
    file = save_file(tmp_path / "a.html", samples.build_html_page(f"{site.url}/quay.jpg"))
    (document,), (problem,) = read_inputs([file])
    assert (document.images, site.asked) == ([], [])
    assert "--fetch-photos" in problem.reason
    document = read_single_document(file, fetch_photos=True)
    assert (document.resolve_file(document.images[0]).read_bytes(), site.asked) == (
        build_photo(),
        ["/quay.jpg"],
    )


def test_a_page_is_read_from_its_address_whose_token_is_not_repeated(site, caplog):
    caplog.set_level("INFO")
    site.files["/news/raid?key=hunter2"] = samples.build_html_page("gone.jpg?key=hunter2").encode()
    urls = [f"{site.url}/news/{name}?key=hunter2" for name in ("raid", "gone")]
    (document,), problems = read_inputs(urls, fetch_photos=True)
    assert (document.id, document.source, document.text) == ("raid", f"{site.url}/news/raid", TEXT)
    assert "404" in get_reasons(problems)["gone"]
    assert f"{site.url}/news/gone.jpg is not read" in get_reasons(problems)["raid"]
    assert "hunter2" not in str(problems) + caplog.text


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://ana:hun@ter2@post.invalid/@ana/a.pdf?sig=hunter2#x", "https://post.invalid/@ana/a.pdf"),
        ("https://hunter2@post.invalid:8443/@ana", "https://post.invalid:8443/@ana"),
        ("https://post.invalid:8443/@ana", "https://post.invalid:8443/@ana"),
        ("https://post.invalid?sig=hun@ter2", "https://post.invalid"),
        ("s3://key:hun/ter2@bucket/a?.txt", "s3://bucket/a?.txt"),
        ("zip://*.txt::https://post.invalid/a.zip?sig=hun/ter2", "zip://*.txt::https://post.invalid/a.zip"),
    ],
)
def test_a_url_is_shown_without_its_secrets(url, shown):
    assert redact_url(url) == shown


@pytest.mark.parametrize(
    "make",
    [
        lambda: TEXT.encode(),
        lambda: json.dumps({"text": TEXT}).encode(),
        lambda: f'n;text\n1;"{TEXT}"'.encode("utf-16"),
        lambda: samples.build_html_page().encode(),
        lambda: samples.build_workbook(Posts=[["text"], [TEXT]]),
        samples.build_pdf,
        samples.build_docx,
    ],
    ids=["text", "json", "csv", "html", "xlsx", "pdf", "docx"],
)
def test_standard_input_is_read_in_any_format(monkeypatch, make):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(make())))
    document = read_single_document("-")
    assert (document.text, document.source.partition(":")[0]) == (TEXT, "<stdin>")
