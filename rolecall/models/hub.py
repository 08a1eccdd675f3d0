"""Resolves a pretrained model's files and revision without loading it."""

import json
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rolecall.errors import RolecallError
from rolecall.utils.hashing import hash_file, hash_json
from rolecall.utils.overrides import log_errors_only
from rolecall.utils.progress import open_progress_bar

# Safetensors only: other weight files are pickles, which run code when loaded.
MODEL_FILES = ["*.json", "*.jinja", "*.txt", "*.model", "model*.safetensors"]
# The commits that the built-in heads, the box rules and the prompts were trained and measured with.
PINNED_REVISIONS = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "HuggingFaceTB/SmolVLM-500M-Instruct": "753c1752602b5e739af7a7fa6947a635051897a3",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
}


class ResolvedModel(NamedTuple):
    name: str
    path: str
    revision: str


class NotDownloadedError(Exception):
    """The model is not in the local cache, and `download` is false."""


def resolve_local_model(path: Path) -> ResolvedModel:
    """Resolve the local file or directory `path`. Its revision is the hash of its contents."""
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    return ResolvedModel(str(path), str(path), hash_json([hash_file(file) for file in files]))


def resolve_model(name: str, setting: str, *, download: bool = True) -> ResolvedModel:
    """Resolve `name`, a directory or a Hugging Face id. Download only if it is not in the local cache."""
    if Path(name).is_dir():
        return resolve_local_model(Path(name).absolute())
    from huggingface_hub import snapshot_download

    failure_reason = "it has no safetensors weights"
    for is_offline in (True, False) if download else (True,):
        try:
            with (
                log_errors_only("huggingface_hub"),
                nullcontext() if is_offline else open_progress_bar(f"download {name}", None),
            ):
                snapshot_directory = Path(
                    snapshot_download(
                        name,
                        revision=PINNED_REVISIONS.get(name),
                        allow_patterns=MODEL_FILES,
                        local_files_only=is_offline,
                    )
                )
        except Exception as error:
            failure_reason = str(error).strip().split("\n")[0].rstrip(".")
            continue
        if _is_download_complete(snapshot_directory):
            return ResolvedModel(name, str(snapshot_directory), snapshot_directory.name)
    if not download:
        raise NotDownloadedError(f"{setting} = {name!r}")
    raise RolecallError(
        f"{setting} = {name!r} is not on this machine and can't be downloaded: {failure_reason}. "
        "Check the name and the network connection, or run `rolecall download` on a connected machine and "
        "copy the Hugging Face cache (HF_HOME)."
    )


@cache
def resolve_model_on_worker(model: ResolvedModel) -> ResolvedModel:
    """Return the Ray worker's copy of `model`, which the driver resolved."""
    path = Path(model.name)
    if path.is_absolute() and not path.exists():
        raise RolecallError(f"{path} does not exist on a Ray worker. Copy it to that path on every machine.")
    worker_model = (
        resolve_local_model(path) if path.is_absolute() else resolve_model(model.name, "A Ray worker's model")
    )
    if worker_model.revision != model.revision:
        raise RolecallError(
            f"A Ray worker has a different revision of {model.name}. Copy the same files to every machine."
        )
    return model if path.is_absolute() else worker_model


def read_class_names(model: ResolvedModel) -> list[str]:
    """Return a transformers detector's class names, or an empty list if `model` has no config.json."""
    config_file = Path(model.path, "config.json")
    return (
        list(json.loads(config_file.read_bytes()).get("id2label", {}).values())
        if config_file.is_file()
        else []
    )


def _is_download_complete(snapshot_directory: Path) -> bool:
    required_patterns = ("config.json", "model*.safetensors", "[tp]*.json")
    return all(any(snapshot_directory.glob(pattern)) for pattern in required_patterns)
