"""Optimized backbones match the reference results, and do not depend on the batch."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support.toy_stages import CallFunction

from rolecall.cache.store import Store
from rolecall.cli.demo import copy_demo_inputs
from rolecall.config.settings import Settings, load_settings
from rolecall.core.geometry import compute_iou
from rolecall.core.photos import open_photo
from rolecall.core.words import Passage
from rolecall.errors import RolecallError
from rolecall.models import detectors
from rolecall.models.batches import BatchRunner, prefetch_batches
from rolecall.models.device import Device, choose_device, has_bfloat16
from rolecall.models.hub import resolve_model
from rolecall.models.image_encoder import ImageEncoder
from rolecall.models.kernels import OneDnnLinear
from rolecall.models.phrase_encoder import PhraseEncoder
from rolecall.models.sequences import PaddedSequences
from rolecall.models.text_encoder import TextEncoder
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import run_stage
from rolecall.runtime.ray_executor import get_worker_options
from rolecall.runtime.serialization import SerializedJob

WORDS = [" rebels", " shelled", " Kharkiv", ",", " on", " 12", " 🙂"]
FLOAT32, INT8 = Device("cpu", half=False), Device("cpu", half=False, int8=True)
requires_avx2 = pytest.mark.skipif(not torch.cpu._is_avx2_supported(), reason="int8 needs AVX2")


@pytest.fixture(scope="module")
def photo():
    return open_photo(next(copy_demo_inputs().glob("*.jpg")), 448).image


def compute_cosines(first_vectors, second_vectors):
    return torch.cosine_similarity(
        *(torch.tensor(np.vstack(list(vectors))).float() for vectors in (first_vectors, second_vectors))
    )


@requires_avx2
def test_int8_word_vectors_approximate_float32_and_are_batch_invariant():
    texts = ("Police arrested two men.", "Rebels shelled the city.", "She flew home on Friday to meet them.")
    words = [Passage(text).pieces for text in texts]
    float32_encoder, int8_encoder = (
        TextEncoder(resolve_model(Settings().text_encoder, "model"), 8, device) for device in (FLOAT32, INT8)
    )
    batched_vectors = list(int8_encoder.encode_sentences(words, 2048))
    assert 0.99 < compute_cosines(batched_vectors, float32_encoder.encode_sentences(words, 2048)).min() < 1
    assert all(map(np.array_equal, batched_vectors, int8_encoder.encode_sentences(words, 1), strict=True))


@pytest.fixture(scope="module")
def default_encoder():
    return TextEncoder(resolve_model(Settings().text_encoder, "model"), 8, choose_device("cpu", "auto"))


def test_packed_sequences_match_padded_sequences():
    model = resolve_model(Settings().text_encoder, "model")
    words = [Passage(text).pieces for text in ("Police arrested two men.", "Yes", "x7 " * 300)]
    packed_encoder, padded_encoder = TextEncoder(model, 2, FLOAT32), TextEncoder(model, 2, FLOAT32)
    padded_encoder.network.set_attn_implementation("sdpa")
    padded_encoder.layout = PaddedSequences(padded_encoder.tokenizer.pad_token_id)
    for actual, expected in zip(
        packed_encoder.encode_sentences(words, 2048),
        padded_encoder.encode_sentences(words, 2048),
        strict=True,
    ):
        assert np.allclose(actual, expected, rtol=2e-3, atol=2e-3)


@settings(max_examples=10)
@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=60), min_size=2, max_size=6))
def test_sentence_vectors_are_batch_invariant(default_encoder, sentences):
    unbatched_vectors = [next(default_encoder.encode_sentences([words], 512)) for words in sentences]
    assert all(
        map(np.array_equal, default_encoder.encode_sentences(sentences, 512), unbatched_vectors, strict=True)
    )


@requires_avx2
def test_int8_quantizes_only_crops(photo):
    def encode_inputs(device):
        encoder = ImageEncoder(model := resolve_model(Settings().image_encoder, "model"), device)
        image_vectors = (
            next(encoder.encode_images([photo], quantized=quantized))[0] for quantized in (True, False)
        )
        return [*image_vectors, *PhraseEncoder(model, device).encode_phrases(["a bus in a street"])]

    crop_cosine, *other_cosines = compute_cosines(encode_inputs(INT8), encode_inputs(FLOAT32))
    assert 0.97 < crop_cosine < 0.99999 < min(other_cosines)


@pytest.mark.skipif(not has_bfloat16(), reason="needs bfloat16 instructions")
def test_onednn_linear_single_row_matches_batched_result():
    torch.manual_seed(0)
    layer = OneDnnLinear(torch.nn.Linear(3072, 8192).bfloat16().requires_grad_(False))
    for pair in torch.randn(8, 2, 1, 3072):
        assert torch.equal(layer(pair[:1]), layer(pair)[:1])


def test_folding_batch_norms_preserves_detections(photo, monkeypatch):
    def create_detector():
        return detectors.TransformersDetector(
            resolve_model(Settings().detector_model, "model").path, 320, FLOAT32
        )

    folded_detector = create_detector()
    assert not any("BatchNorm" in type(layer).__name__ for layer in folded_detector.network.modules())
    monkeypatch.setattr(detectors, "fold_batch_norms", lambda _: None)
    detection_pairs = list(
        zip(folded_detector.detect_objects(photo), create_detector().detect_objects(photo), strict=True)
    )
    assert detection_pairs and all(
        actual[1] == expected[1] and compute_iou(actual[0], expected[0]) > 0.99
        for actual, expected in detection_pairs
    )


def test_out_of_memory_batch_is_halved_and_its_size_not_retried():
    batch_sizes = []

    def run_batches_with_memory_limit(max_batch_size):
        def forward(inputs):
            batch_sizes.append(len(inputs["rows"]))
            if batch_sizes[-1] > max_batch_size:
                raise torch.OutOfMemoryError
            return inputs["rows"].tolist()

        return list(
            BatchRunner(FLOAT32).run_batches(
                forward, prefetch_batches({"rows": rows} for rows in torch.arange(16).split(8))
            )
        )

    assert run_batches_with_memory_limit(2) == list(range(16))
    assert batch_sizes == [8, 4] + [2] * 8
    with pytest.raises(RolecallError, match="device=cpu"):
        run_stage(
            RunContext(Settings(), Store()),
            CallFunction(Settings()),
            [lambda: run_batches_with_memory_limit(0)],
        )


@pytest.mark.parametrize(
    ("device", "resource", "gpu_count", "expected_gpu_count"),
    [("auto", "gpu", 2, 1), ("auto", "cpu", 2, 0), ("auto", "gpu", 0, 0), ("cpu", "gpu", 2, 0)],
)
def test_worker_options_request_a_gpu_for_gpu_stages(device, resource, gpu_count, expected_gpu_count):
    assert (
        get_worker_options(Settings(device=device), resource, {"GPU": gpu_count})["num_gpus"]
        == expected_gpu_count
    )


def test_unusable_ray_configuration_raises():
    with pytest.raises(RolecallError, match="has no GPU"):
        get_worker_options(Settings(device="cuda"), "gpu", {"CPU": 4})
    with pytest.raises(RolecallError, match="HOST:PORT"):
        load_settings(None, {"ray_address": "local"})


def test_worker_rejects_different_weights_at_the_same_path(tmp_path):
    (weights := tmp_path / "model.safetensors").write_bytes(b"the driver's")
    job = SerializedJob(resolve_model(str(tmp_path), "image_encoder"), [], include_photos=False)
    weights.write_bytes(b"the worker's")
    with pytest.raises(RolecallError, match="different revision"):
        job.load_job()
