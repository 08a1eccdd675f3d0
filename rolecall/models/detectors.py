"""Object detectors behind one interface: a transformers model, or Ultralytics YOLO."""

from functools import lru_cache
from typing import Protocol

import numpy
import torch
from PIL.Image import Image

from rolecall.core.documents import Detection
from rolecall.core.geometry import compute_area, compute_iou
from rolecall.core.photos import Pixels
from rolecall.errors import RolecallError
from rolecall.models.backbones import load_network, load_pretrained
from rolecall.models.device import Device, freeze_network, release_mmap
from rolecall.models.hub import ResolvedModel
from rolecall.models.kernels import fold_batch_norms
from rolecall.models.torch_state import preserve_torch_state
from rolecall.utils.environment_defaults import override_environment_defaults

# Low-confidence boxes are stored, so that changing `box_threshold` does not rerun detection.
MIN_SCORE = 0.25
SAME_OBJECT_IOU = 0.6
RawDetection = tuple[list[float], str, float]


class Detector(Protocol):
    def __init__(self, path: str, input_size: int, device: Device, /) -> None: ...

    def detect_objects(self, image: Image) -> list[RawDetection]:
        """Return the box (in pixels of `image`), class and confidence of each object."""
        ...


class TransformersDetector:
    def __init__(self, model_directory: str, input_size: int, device: Device) -> None:
        from transformers import AutoImageProcessor, AutoModelForObjectDetection

        self.device = device
        network = load_network(AutoModelForObjectDetection, model_directory)
        fold_batch_norms(network)
        if not device.half:
            release_mmap(network)
        self.network = freeze_network(network, device).to(memory_format=torch.channels_last)
        self.processor = load_pretrained(AutoImageProcessor, model_directory)
        # A processor without `shortest_edge` has a fixed input size, so `input_size` does not apply.
        if self.processor.size.get("shortest_edge"):
            size_limits = {"shortest_edge": input_size, "longest_edge": 2 * input_size}
            self.processor = load_pretrained(AutoImageProcessor, model_directory, size=size_limits)

    def detect_objects(self, image: Image) -> list[RawDetection]:
        inputs = self.processor(images=image, return_tensors="pt").to(self.device.name)
        with torch.no_grad(), self.device.enable_autocast():
            output = self.network(**inputs)
        output.logits, output.pred_boxes = output.logits.float(), output.pred_boxes.float()
        (result,) = self.processor.post_process_object_detection(output, MIN_SCORE, [image.size[::-1]])
        labels = [self.network.config.id2label[label] for label in result["labels"].tolist()]
        return list(zip(result["boxes"].tolist(), labels, result["scores"].tolist(), strict=True))


class YoloDetector:
    def __init__(self, weights_path: str, input_size: int, device: Device) -> None:
        # Importing Ultralytics also changes NumPy's print options.
        with override_environment_defaults(), numpy.printoptions():
            import ultralytics.utils

        # Disable telemetry for this process without writing the user's settings file.
        dict.__setitem__(ultralytics.utils.SETTINGS, "sync", False)
        try:
            self.network = ultralytics.YOLO(weights_path, task="detect")
        except Exception as error:
            raise RolecallError(f"detector_model = {weights_path!r} is not a YOLO model: {error}") from error
        self.predict_options = {
            "imgsz": input_size,
            "conf": MIN_SCORE,
            "device": device.name,
            "verbose": False,
        }

    def detect_objects(self, image: Image) -> list[RawDetection]:
        with preserve_torch_state():
            (result,) = self.network.predict(image, **self.predict_options)
        labels = [result.names[int(label)] for label in result.boxes.cls]
        return list(zip(result.boxes.xyxy.tolist(), labels, result.boxes.conf.tolist(), strict=True))


@lru_cache(maxsize=1)
@preserve_torch_state()
def load_detector(
    detector_class: type[Detector], model: ResolvedModel, input_size: int, device: Device
) -> Detector:
    return detector_class(model.path, input_size, device)


def find_objects(detector: Detector, pixels: Pixels) -> list[Detection]:
    """Return deduplicated detections by descending score, in integer pixels of the full-size photo."""
    photo_dimensions, input_dimensions = 2 * (pixels.width, pixels.height), 2 * pixels.image.size
    detections: list[Detection] = []
    for corners, label, score in sorted(
        detector.detect_objects(pixels.image), key=lambda detection: -detection[2]
    ):
        box = [
            round(photo_dimension * min(max(coordinate / input_dimension, 0), 1))
            for coordinate, input_dimension, photo_dimension in zip(
                corners, input_dimensions, photo_dimensions, strict=True
            )
        ]
        if compute_area(box) and all(
            kept_detection.label != label or compute_iou(kept_detection.box, box) < SAME_OBJECT_IOU
            for kept_detection in detections
        ):
            detections.append(Detection(box=box, label=label, score=round(score, 4)))
    return detections
