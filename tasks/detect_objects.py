from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa

from rolecall.config.settings import Settings
from rolecall.core.photos import Photo
from rolecall.models.specs import ModelSpec, get_model_spec
from rolecall.runtime.stage import CacheParameters, Stage
from rolecall.utils.rows import Row

if TYPE_CHECKING:
    from rolecall.models.detectors import Detector

_DETECTION_TYPE = pa.struct({"box": pa.list_(pa.float64()), "label": pa.string(), "score": pa.float64()})


@dataclass(frozen=True, eq=False)
class DetectObjects(Stage[Photo]):
    """Detects the objects in each photo. Boxes are in full-resolution pixel coordinates."""

    name = "detect_objects"
    schema = pa.schema({"objects": pa.list_(_DETECTION_TYPE)})
    resource = "gpu"
    max_shard_size = 32
    opens_photos = True

    def get_required_models(self) -> list[ModelSpec]:
        return [get_model_spec(self.settings, "detector_model")]

    def get_cache_parameters(self) -> CacheParameters:
        return {"size": self.settings.detector_size}

    def get_item_key(self, item: Photo) -> str:
        return item.key

    def compute_rows(self, items: Sequence[Photo]) -> Iterator[Row]:
        from rolecall.models.detectors import find_objects, load_detector

        input_size = self.settings.detector_size
        detector = load_detector(
            self.get_detector_class(), self.models["detector_model"], input_size, self.load_device()
        )
        for photo in items:
            detections = find_objects(detector, photo.load_pixels(input_size))
            yield {"objects": [detection.model_dump() for detection in detections]}

    def get_detector_class(self) -> type[Detector]:
        from rolecall.models.detectors import TransformersDetector

        return TransformersDetector


@dataclass(frozen=True, eq=False)
class DetectObjectsWithYolo(DetectObjects):
    """Detects the objects in each photo with Ultralytics YOLO."""

    def get_required_models(self) -> list[ModelSpec]:
        return [ModelSpec("detector_model", self.settings.detector_model, "ultralytics")]

    def get_detector_class(self) -> type[Detector]:
        from rolecall.models.detectors import YoloDetector

        return YoloDetector


def create_detection_stage(settings: Settings) -> DetectObjects:
    return (DetectObjectsWithYolo if settings.detector == "yolo" else DetectObjects)(settings)
