"""A plain batched implementation of the papers' pipeline, reduced to its model forward passes.

Usage: python benchmarks/baseline.py text SENTENCES.json | photos DIRECTORY [STRIDE]

With STRIDE=N, only every Nth batch or photo runs. It prints the estimated seconds of the skipped ones.
"""

import json
import sys
import time
from pathlib import Path

import torch
import transformers
from PIL import Image

BATCH_SIZE = 32
STRIDE = int(sys.argv[3]) if sys.argv[3:] else 1
skipped_seconds = []
TEMPLATE = "Attacker attacked Target using Instrument at Place."


def load_pretrained(auto_class, name):
    from rolecall.models.hub import resolve_model

    return auto_class.from_pretrained(resolve_model(name, "model").path)


def split_batches(items):
    return [items[start : start + BATCH_SIZE] for start in range(0, len(items), BATCH_SIZE)]


def sample_with_stride(items):
    start_time = time.perf_counter()
    yield from (sample := items[::STRIDE])
    skipped_seconds.append((time.perf_counter() - start_time) * (len(items) / len(sample) - 1))


def run_text_models(file):
    """Run the text models. `file` lists all sentences and the sentence of each event, as JSON."""
    workload = json.loads(Path(file).read_text())
    for name in ("FacebookAI/roberta-base", "dslim/bert-base-NER"):
        tokenizer, model = (
            load_pretrained(transformers.AutoTokenizer, name),
            load_pretrained(transformers.AutoModel, name),
        )
        for batch in sample_with_stride(split_batches(workload["sentences"])):
            model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt"))
    tokenizer, model = (
        load_pretrained(auto_class, "google-t5/t5-base")
        for auto_class in (transformers.AutoTokenizer, transformers.AutoModel)
    )
    for batch in sample_with_stride(split_batches(workload["events"])):
        prompts = tokenizer([TEMPLATE] * len(batch), return_tensors="pt").input_ids
        model(**tokenizer(batch, padding=True, return_tensors="pt"), decoder_input_ids=prompts)


def run_photo_models(photo_directory):
    detr, siglip = "facebook/detr-resnet-50", "google/siglip-base-patch16-224"
    detector_processor, encoder_processor = (
        load_pretrained(transformers.AutoImageProcessor, name) for name in (detr, siglip)
    )
    detector, encoder = (
        load_pretrained(transformers.AutoModelForObjectDetection, detr),
        load_pretrained(transformers.AutoModel, siglip),
    )
    for file in sample_with_stride(sorted(Path(photo_directory).iterdir())):
        image = Image.open(file).convert("RGB")
        output = detector(**detector_processor(images=image, return_tensors="pt"))
        (detections,) = detector_processor.post_process_object_detection(output, 0.9, [image.size[::-1]])
        for batch in split_batches([image, *map(image.crop, detections["boxes"].tolist())]):
            inputs = encoder_processor(images=batch, return_tensors="pt", input_data_format="channels_last")
            encoder.get_image_features(**inputs)


if __name__ == "__main__":
    with torch.inference_mode():
        {"text": run_text_models, "photos": run_photo_models}[sys.argv[1]](sys.argv[2])
    print(sum(skipped_seconds))
