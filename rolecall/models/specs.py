"""Declarations of the pretrained models that stages require."""

from pathlib import Path
from typing import Literal, NamedTuple

from rolecall.config.settings import Settings
from rolecall.errors import RolecallError
from rolecall.models.hub import ResolvedModel, resolve_local_model, resolve_model


class ModelSpec(NamedTuple):
    """`name` is the value of `setting`: a Hugging Face id or a local path."""

    setting: str
    name: str
    library: Literal["transformers", "stanza", "ultralytics"] = "transformers"

    def resolve_files(self, *, download: bool = True) -> ResolvedModel:
        """Return the model's files and revision, without loading it."""
        path = Path(self.name).expanduser().absolute()
        if self.library == "stanza":
            if not (path / "resources.json").is_file() or not (path / "en" / "ner").is_dir():
                raise RolecallError(
                    f"{self.setting} = {self.name!r} has no English NER model. Download it with: python -c "
                    f"\"import stanza; stanza.download('en', model_dir='{path}', processors='tokenize,ner')\""
                )
            return resolve_local_model(path / "en" / "ner")._replace(path=str(path))
        if self.library == "ultralytics":
            if not path.is_file():
                raise RolecallError(
                    f"{self.setting} = {self.name!r} is not a file, which detector = 'yolo' requires. "
                    "Download weights such as yolov8n.pt from Ultralytics (AGPL), and use "
                    "--set detector_model=FILE."
                )
            return resolve_local_model(path)
        return resolve_model(self.name, self.setting, download=download)


def get_model_spec(settings: Settings, setting: str) -> ModelSpec:
    """Return the transformers model specified by `setting`."""
    return ModelSpec(setting, getattr(settings, setting))
