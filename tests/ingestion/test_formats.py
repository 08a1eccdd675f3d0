"""End-to-end extraction from each file format and from Python values."""

import gc
import json
import os
import select
import shutil
import socket
import subprocess
import sys

import pandas
import pyarrow as pa
import pytest
from support import samples
from support.results import get_computed_counts, get_roles, read_tables
from support.samples import CAPTION, TEXT, build_photo, build_zip, save_file
from support.serving import TIMEOUT_SECONDS, create_client

from rolecall.cli.demo import get_demo_photo
from rolecall.errors import RolecallError
from rolecall.ingestion.values import is_text
from rolecall.outputs.writer import PHOTOS_DIRECTORY, write_output

ARREST_TEXT = "Police arrested a man."
FRENCH_TEXT = "La police a attaqué les manifestants et arrêté onze personnes lundi soir."


def get_predictions(result, doc_id):
    texts = result.documents.set_index("doc_id").text
    rows = [
        row for name in ("events", "arguments") for row in result[name].itertuples() if row.doc_id == doc_id
    ]
    assert all(texts[doc_id][row.start : row.end] == row.text for row in rows)
    return [(getattr(row, "role", None) or row.event_type, row.text, round(row.score, 2)) for row in rows]


def test_all_formats_yield_same_events(extract, tmp_path):
    files = {
        "text.txt": TEXT.replace("\n", "\r\n").encode("cp1252"),
        "page.html": samples.build_html_page(),
        "word.docx": samples.build_docx(),
        "print.pdf": samples.build_pdf(height=80),
        "sheet.xlsx": samples.build_workbook(Posts=[["Posts"], ["id", "Body"], ["row", TEXT]]),
    }
    result = extract([save_file(tmp_path / name, content) for name, content in files.items()])
    assert list(result.documents.doc_id) == ["text", "page", "word", "print", "row"]
    expected, *other_predictions = (get_predictions(result, name) for name in result.documents.doc_id)
    assert {"protested", "arrested", "attacked", "died", "met", "Police"} <= {text for _, text, _ in expected}
    assert other_predictions == [expected] * 4
    assert result.problems.empty


def test_each_edge_case_file_yields_a_document_or_a_problem(extract, tmp_path):
    valid_files = {
        "bom.txt": ARREST_TEXT.encode("utf-8-sig"),
        "wide.TXT": ARREST_TEXT.encode("utf-16"),
        "x/same.txt": ARREST_TEXT,
        "y/same.txt": "The sky is blue.",
        "<b>😀 [1].txt": ARREST_TEXT,
        "semicolons.csv": f"Posts\r\n\r\nid;text;café\r\n1;{ARREST_TEXT};€\r\n1;{ARREST_TEXT};\r\n".encode(
            "cp1252"
        ),
        "tabs.tsv": f"n\tbody\n1\t{ARREST_TEXT}".encode("utf-16"),
        "list.json": json.dumps([{"content": ARREST_TEXT}]),
        "table.parquet": pandas.DataFrame({"text": [ARREST_TEXT]}).to_parquet(),
        "note.md": f"**{ARREST_TEXT}**",
        "page.html": samples.build_html_page(paragraphs=[ARREST_TEXT]),
        "pack.zip": build_zip({"a.txt": ARREST_TEXT, "__MACOSX/._a.txt": b"\0"}),
        "phone.heic": build_photo(image_format="HEIF"),
    }
    invalid_files = {
        "french.txt": FRENCH_TEXT,
        "empty.txt": "",
        "binary.txt": bytes(range(256)),
        "empty.csv": "",
        "header.csv": "id,text\n",
        "numbers.csv": "a,b\n1,2\n",
        "cut.json": '[{"text": "Cut',
        "cut.pdf": samples.build_pdf()[:900],
        "scan.pdf": samples.build_scanned_pdf(),
        "cut.docx": samples.build_docx()[:900],
        "zip.xlsx": build_zip({"a.txt": ARREST_TEXT}),
        "text.parquet": ARREST_TEXT,
        "cut.zip": build_zip({"a.txt": ARREST_TEXT})[:30],
        "empty.zip": build_zip({}),
        "script.html": "<script>load()</script>",
        "cut.heic": build_photo(image_format="HEIF")[:300],
        "old.doc": b"\xd0\xcf\x11\xe0",
    }
    files = {
        name: save_file(tmp_path / "in" / name, content)
        for name, content in (valid_files | invalid_files).items()
    }
    result = extract(tmp_path / "in")

    def get_listed_names(table):
        return {name for name, file in files.items() if table.source.str.startswith(str(file)).any()}

    assert len(files) == 30
    assert get_listed_names(result.documents) == {*valid_files, "french.txt"}
    assert get_listed_names(result.problems) == invalid_files.keys()
    assert "not English (it looks like 'fr')" in samples.get_reasons(result.problems.values)["french.txt"]
    assert set(result.documents.doc_id) - set(result.events.doc_id) == {"french", "y/same", "phone"}


def test_offsets_are_correct_for_repeated_sentence_in_long_text(extract):
    text = f"😀  {ARREST_TEXT}\r\n" + "The sky is blue.\u00a0 " * 3000 + ARREST_TEXT
    result = extract(text)
    assert list(result.events.start) == [text.index("arrested"), text.rindex("arrested")]
    assert list(result.arguments.query("role == 'Agent'").start) == [3, text.rindex("Police")]


def test_uppercase_headline_yields_event_without_arguments_from_next_line(extract):
    result = extract("POLICE ARREST DOCKERS\nThe sky above the harbour was blue.")
    assert ("Person", "DOCKERS") in get_roles(result, "ARREST")
    assert set(result.candidates.text) <= {"POLICE", "DOCKERS"}


def test_results_are_independent_of_other_documents(extract, demo, tmp_path):
    other_store = shutil.copytree(demo.store, tmp_path / "other")
    batch_result = extract([ARREST_TEXT, "Troops attacked a town.", TEXT], store=other_store)
    assert get_predictions(extract(ARREST_TEXT), "text:1") == get_predictions(batch_result, "text:1") != []


def test_non_english_text_is_processed_only_with_any_language(extract):
    assert "encode_text" not in extract(FRENCH_TEXT).run["stages"]
    forced_result = extract(FRENCH_TEXT, any_language=True)
    assert (get_computed_counts(forced_result.run)["encode_text"], len(forced_result.problems)) == (1, 0)


def test_embedded_photos_are_copied_to_output_directory(extract, tmp_path):
    photo_bytes = get_demo_photo().read_bytes()
    inputs = [
        save_file(tmp_path / "a.docx", samples.build_docx(photo_bytes)),
        save_file(tmp_path / "b.zip", build_zip({"b.jpg": photo_bytes, "c.jpg": b""})),
    ]
    result = extract(inputs, out=tmp_path / "out")
    assert list(result.images.image) == list(result.events.image.dropna()) == ["a.docx/1.jpg", "b.jpg"]
    assert result.images.caption[0] == CAPTION
    assert [(tmp_path / "out" / file).read_bytes() for file in result.images.file] == [
        photo_bytes,
        photo_bytes,
    ]
    assert result.problems.source.item() == f"{tmp_path}/b.zip/c.jpg"
    extract(ARREST_TEXT, out=tmp_path / "out")
    assert list((tmp_path / "out" / PHOTOS_DIRECTORY).iterdir()) == []

    temporary_result = extract(inputs)
    assert (file := temporary_result.folder / temporary_result.images.file[0]).is_file()
    del temporary_result
    gc.collect()
    assert not file.exists()


def test_data_frame_index_and_extra_columns_are_preserved(extract):
    frame = pandas.DataFrame(
        {
            "words": [ARREST_TEXT, None, "The sky is blue."],
            "Source": ["wire", "wire", None],
            "likes": [3, 4, 5],
            "mixed": [1, 2, "two"],
            "tags": [["a"], [], ["b"]],
            "date": pandas.to_datetime(["2024-03-05", None, None]),
        },
        index=[10, 20, 30],
    )
    result = extract(frame, text_column="words")
    documents = result.documents.drop(columns=["title", "text"]).fillna("")
    assert documents.to_dict("list") == {
        "doc_id": ["10", "30"],
        "source": ["<frame>:10", "<frame>:30"],
        "date": ["2024-03-05", ""],
        "input_Source": ["wire", ""],
        "likes": [3, 5],
        "mixed": ["1", "two"],
        "tags": ['["a"]', '["b"]'],
    }
    assert list(result.events.doc_id) == ["10"]
    assert "'20' is empty" in result.problems.reason.item()
    for table in (frame.words[:1], pa.table({"text": [ARREST_TEXT]})):
        assert extract(table).events.text.item() == "arrested"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *[
            (text, True)
            for text in (ARREST_TEXT, "He died on 1/2/2024!", "She said “go home.” ", "Raid\nPolice came")
        ],
        *[
            (path, False)
            for path in ("artciles", "my news from March", "Police arrest a man.pdf", "a b c/..", "a.txt\n")
        ],
    ],
)
def test_is_text_distinguishes_sentences_from_paths(value, expected):
    assert is_text(value) == expected


def test_mistyped_path_raises_and_texts_are_never_opened_as_paths(extract, tmp_path):
    with pytest.raises(RolecallError, match=r"no such file.*texts="):
        extract("my news from March")
    file = str(save_file(tmp_path / "a.txt", "Private."))
    with pytest.raises(RolecallError, match="may be a path"):
        extract([ARREST_TEXT, file])
    assert list(extract(texts=[ARREST_TEXT, file]).documents.text) == [ARREST_TEXT, file]


def test_prefect_receives_neither_texts_nor_credentials(extract, prefect, warm_store):
    result = extract("Police arrested Xanthippe.", "memory://ana:hunter2@nowhere/a.txt")
    with create_client(prefect) as client:
        api_responses = "".join(
            client.post(f"/{resource}/filter").text for resource in ("flow_runs", "artifacts")
        )
        (flow_run,) = client.post("/flow_runs/filter", json={"sort": "START_TIME_DESC", "limit": 1}).json()
    assert flow_run["parameters"]["inputs"] == ["memory://nowhere/a.txt", "<text>"]
    assert "Xanthippe" not in api_responses
    written_bytes = b"".join(
        file.read_bytes() for directory in (result.folder, warm_store) for file in directory.rglob("*.*")
    )
    assert "hunter2" not in api_responses + str(result.problems.values) + written_bytes.decode("latin-1")


def test_notebook_html_shows_events_and_escapes_markup(extract, demo):
    markup = "<img src=x onerror=alert(1)>"
    html = extract(
        pandas.DataFrame({"id": [markup] * 2, "text": [f"{ARREST_TEXT} {markup}", ""]}), demo.inputs
    )._repr_html_()
    assert "Police <mark>arrested</mark> a man. &lt;img" in html
    assert "<b>Agent</b>: Police" in html
    assert "<b>Vehicle</b>: box [" in html
    assert "is empty" in html
    assert "<img" not in html


def test_write_output_preserves_files_modified_or_added_by_user(tmp_path):
    record = {"flow": "extract"}
    write_output(tmp_path, record, {"edited": b"old", "dropped": b"old", f"{PHOTOS_DIRECTORY}/1.jpg": b"old"})
    user_files = [
        save_file(tmp_path / name, "Mine.") for name in ("edited", "dropped", f"{PHOTOS_DIRECTORY}/2.jpg")
    ]
    with pytest.raises(RolecallError, match="edited that was changed after Rolecall wrote it"):
        write_output(tmp_path, record, {"edited": b"new"})
    write_output(tmp_path, record, {"other": b"new"})
    assert [file.read_text() for file in user_files] == ["Mine."] * 3
    assert not (tmp_path / PHOTOS_DIRECTORY / "1.jpg").exists()


def test_write_output_overwrites_directory_whose_record_has_no_checksums(tmp_path):
    save_file(
        tmp_path / "run.json", json.dumps({"program": "rolecall", "flow": "extract", "files": ["table"]})
    )
    write_output(save_file(tmp_path / "table", "old").parent, {"flow": "extract"}, {"table": b"new"})
    assert (tmp_path / "table").read_text() == "new"


def test_download_fetches_available_models_and_reports_missing_ones(cli):
    process = cli("download", "--set", "detector=yolo", "--set", "detector_model=gone.pt", "--no-text")
    assert (process.returncode, process.stdout.partition(":")[0]) == (1, "google/siglip-base-patch16-224")
    assert "'gone.pt' is not a file" in process.stderr


SESSION_PROGRAM = """
import sys, rolecall
from rolecall.server.session import _temporary_servers
from rolecall.models.text_encoder import load_text_encoder

for text in ("Police arrested a man.", "Troops attacked a town."):
    rolecall.extract(text, out=sys.argv[1], store=sys.argv[2])
print(load_text_encoder.cache_info().misses, len(_temporary_servers))
"""


def test_session_runs_offline_after_download_and_loads_model_and_server_once(cli, warm_store, tmp_path):
    process = cli("download", "--no-photos")
    assert process.stdout.startswith("FacebookAI/roberta-base: "), process.stderr
    with socket.create_server(("127.0.0.1", 0)) as hub:
        # Any request to the hub or through a proxy would arrive here.
        names = ("HF_ENDPOINT", "http_proxy", "https_proxy")
        env = os.environ | dict.fromkeys(names, f"http://127.0.0.1:{hub.getsockname()[1]}")
        env.pop("HF_HUB_OFFLINE", None)
        command = [sys.executable, "-c", SESSION_PROGRAM, tmp_path / "out", warm_store]
        session = subprocess.run(command, env=env, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
        assert select.select([hub], [], [], 0)[0] == []
    assert (session.stdout, session.stderr) == ("1 1\n", "")
    assert read_tables(tmp_path / "out")["events"].text.item() == "attacked"
