"""A photo that is corrupt, or that changes during a run, neither fails the run nor corrupts the cache."""

import io
import shutil
from pathlib import Path

import pytest
from PIL import Image
from support.results import assert_same_predictions, get_computed_counts, read_tables

from rolecall.cache.store import Table


@pytest.fixture
def inputs(demo, tmp_path):
    return shutil.copytree(demo.inputs, tmp_path / "inputs", copy_function=shutil.copyfile)


@pytest.fixture
def on_ingest(monkeypatch):
    """Return a function that registers a callback for each time `ingest` has measured a photo."""

    def register_callback(callback):
        write_shard = Table.write

        def write_and_call_back(table, rows, *arguments):
            write_shard(table, rows, *arguments)
            if "thumbnail" in next(iter(rows.values())):
                callback()

        monkeypatch.setattr(Table, "write", write_and_call_back)

    return register_callback


def encode_gray_photo(level):
    Image.new("RGB", (64, 64), 3 * (level,)).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def test_a_replaced_photo_gets_the_result_of_its_new_content(demo, extract, inputs, on_ingest, tmp_path):
    (photo,) = inputs.glob("*.jpg")
    bus_content = photo.read_bytes()
    photo.write_bytes(encode_gray_photo(0))
    on_ingest(lambda: photo.write_bytes(bus_content))
    assert_same_predictions(extract(inputs), read_tables(demo.out))

    on_ingest(lambda: None)
    (tmp_path / "gray.png").write_bytes(encode_gray_photo(0))
    result = extract(tmp_path / "gray.png")
    assert get_computed_counts(result.run)["encode_images"] == 1
    assert result.events.empty


@pytest.mark.parametrize("fault", ["deleted", "changing"])
def test_a_deleted_or_repeatedly_modified_photo_is_reported_once(demo, extract, inputs, on_ingest, fault):
    levels = iter(range(256))
    (photo := inputs / "camera.png").write_bytes(encode_gray_photo(next(levels)))
    on_ingest(
        photo.unlink if fault == "deleted" else lambda: photo.write_bytes(encode_gray_photo(next(levels)))
    )
    result = extract(inputs)
    assert_same_predictions(result, read_tables(demo.out))
    assert result.problems.source.tolist() == [str(photo)]
    assert ("No such file" if fault == "deleted" else "changed during the run") in result.problems.reason[0]


def test_a_rotated_photo_with_a_malformed_exif_tag_is_read(extract):
    directory = Path(__file__).parents[1] / "cases" / "exif-crash"
    result = extract(directory)
    assert "Justice:Arrest-Jail" in result.events.event_type.tolist()
    assert result.problems.empty
    with Image.open(directory / "photo.jpg") as stored_image:
        assert result.images[["height", "width"]].to_numpy().tolist() == [list(stored_image.size)]
