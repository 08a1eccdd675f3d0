"""Compares the backbones on CUDA with float32 on the CPU, and times them. Prints Markdown.

Usage: python benchmarks/device.py [CONFIG_DIRECTORY]

It needs no Prefect, and runs on Python 3.12. Without an argument it loads the default models. For a host that
can't download them, CONFIG_DIRECTORY has a subdirectory for each of their settings with all files but the
weights, which are then seeded random values.
"""

import re
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image

from rolecall.config.settings import Settings
from rolecall.core.words import Passage
from rolecall.models.detectors import TransformersDetector
from rolecall.models.device import choose_device
from rolecall.models.hub import ResolvedModel, resolve_model
from rolecall.models.image_encoder import ImageEncoder
from rolecall.models.phrase_encoder import PhraseEncoder
from rolecall.models.text_encoder import TextEncoder

SETTINGS = Settings()
SENTENCES_DIRECTORY = Path(__file__).parents[1] / "data" / "model-written"
PHOTO_COUNT, COMPARED_COUNT = 256, 16


def get_model(setting, temporary_directory):
    if len(sys.argv) == 1:
        return resolve_model(getattr(SETTINGS, setting), setting)
    directory = shutil.copytree(Path(sys.argv[1], setting), Path(temporary_directory, setting))
    is_detector = setting == "detector_model"
    model_class = transformers.AutoModelForObjectDetection if is_detector else transformers.AutoModel
    config = transformers.AutoConfig.from_pretrained(directory)
    torch.manual_seed(0)
    model_class.from_config(config).save_pretrained(directory)
    return ResolvedModel(setting, str(directory), "random")


def load_sentences():
    lines = (
        line for file in sorted(SENTENCES_DIRECTORY.glob("*.marked")) for line in file.open(encoding="utf-8")
    )
    return [re.sub(r"\|[^}]*}|[{}]", "", line).strip() for line in lines if line.strip()]


def create_photos():
    generator = np.random.default_rng(0)
    tiles = (generator.integers(0, 256, (12, 16, 3), dtype=np.uint8) for _ in range(PHOTO_COUNT))
    return [Image.fromarray(tile).resize((640, 480), Image.Resampling.BICUBIC) for tile in tiles]


def create_text_function(model, device):
    encoder = TextEncoder(model, SETTINGS.text_layers, device)
    return lambda texts: list(
        encoder.encode_sentences([Passage(text).pieces for text in texts], device.batch_tokens)
    )


def create_phrase_function(model, device):
    encoder = PhraseEncoder(model, device)
    return lambda phrases: list(encoder.encode_phrases(phrases))


def create_image_function(model, device):
    encoder = ImageEncoder(model, device)
    return lambda photos: [vector for vector, _ in encoder.encode_images(photos)]


def create_detector_function(model, device):
    """The function returns the class logits, since random weights give no box above the threshold."""
    detector, logits = TransformersDetector(model.path, SETTINGS.detector_size, device), []
    detector.network.register_forward_hook(
        lambda _, __, output: logits.append(output.logits[0].float().cpu())
    )

    def detect_all(photos):
        logits.clear()
        for photo in photos:
            detector.detect_objects(photo)
        return [values.numpy() for values in logits]

    return detect_all


def compute_min_cosine(first, second):
    matrices = (torch.tensor(np.vstack(vectors)).float() for vectors in (first, second))
    return torch.cosine_similarity(*matrices).min().item()


def print_comparison(label, create_function, items):
    sample = items[:COMPARED_COUNT]
    expected = create_function(choose_device("cpu", "float32"))(sample)
    run_on_cuda = create_function(choose_device("cuda", "auto"))
    batched = run_on_cuda(items)[:COMPARED_COUNT]
    start_time = time.perf_counter()
    run_on_cuda(items)
    rate = len(items) / (time.perf_counter() - start_time)
    unbatched = [run_on_cuda([item])[0] for item in sample]
    identical_count = sum(map(np.array_equal, batched, unbatched))
    print(
        f"| {label} | {rate:,.0f} | {compute_min_cosine(batched, expected):.4f} "
        f"| {identical_count} of {len(sample)} |"
    )


def main():
    sentences, photos = load_sentences(), create_photos()
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print("| backbone | items a second | lowest cosine with the CPU | identical alone and in a batch |")
    print("|---|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        text_model, image_model, detector_model = (
            get_model(setting, directory) for setting in ("text_encoder", "image_encoder", "detector_model")
        )
        print_comparison("sentences, RoBERTa", partial(create_text_function, text_model), sentences)
        print_comparison("phrases, SigLIP", partial(create_phrase_function, image_model), sentences)
        print_comparison("photos, SigLIP", partial(create_image_function, image_model), photos)
        print_comparison("photos, DETR", partial(create_detector_function, detector_model), photos)


if __name__ == "__main__":
    main()
