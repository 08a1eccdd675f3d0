"""File modes in a local store."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from rolecall.cache.store import Store

RELEASED_STORE = Path(__file__).parents[1] / "released" / "b8207f0" / "store"


@pytest.fixture(params=[0o000, 0o077])
def umask(request):
    previous_umask = os.umask(request.param)
    yield
    os.umask(previous_umask)


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def get_modes(root):
    return {get_mode(path) for path in (root, *root.rglob("*"))}


def write_store(root):
    store = Store(str(root))
    store.get_table("ingest", {}).write({"key": {"text": "private"}})
    store.write_file("runs/20270101T000000-0123abcd.json", b"{}")
    store.write_file("history/m2e2-0123abcd/20270101T000000-0123abcd.json", b"{}")
    store.write_file(f"checkpoints/{'a' * 32}/matcher on photos.safetensors", b"")


def make_world_readable(root):
    for path in (root, *root.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)


def test_new_store_has_owner_only_permissions(tmp_path, umask):
    write_store(tmp_path / "parent" / "store")
    assert get_modes(tmp_path / "parent") == {0o700, 0o600}


def test_existing_store_is_restricted_to_its_owner(tmp_path):
    write_store(root := shutil.copytree(RELEASED_STORE, tmp_path / "store"))
    make_world_readable(root)
    Store(str(root))
    assert get_modes(root) == {0o700, 0o600}


def test_default_checkout_store_is_restricted_to_its_owner(tmp_path, monkeypatch):
    monkeypatch.setattr("rolecall.utils.permissions._CHECKOUT_STORE", tmp_path)
    (tmp_path / "README.md").touch()
    make_world_readable(tmp_path)
    Store(str(tmp_path))
    assert get_mode(tmp_path) == 0o700


def test_directories_with_user_files_keep_their_mode(tmp_path):
    write_store(tmp_path)
    (tmp_path / "photos").mkdir()
    user_files = [tmp_path / name for name in ("notes.txt", "photos/a.jpg", "runs/marathon.json")]
    for file in user_files:
        file.touch()
    make_world_readable(tmp_path)
    Store(str(tmp_path))
    assert {(get_mode(file), get_mode(file.parent)) for file in user_files} == {(0o644, 0o755)}
    assert get_modes(tmp_path / "ingest") == {0o700, 0o600}
    assert get_mode(tmp_path / "runs" / "20270101T000000-0123abcd.json") == 0o600


def test_a_setgid_store_is_shared_with_its_group(tmp_path, umask):
    tmp_path.chmod(0o2775)
    write_store(tmp_path)
    assert get_modes(tmp_path) == {0o2770, 0o660}
