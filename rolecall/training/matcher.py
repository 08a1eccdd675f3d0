"""Trains the matcher on text and photos, with one of the strategies of MMUTF's table 2."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from rolecall.config.settings import TrainingSettings
from rolecall.models.matcher import Matcher
from rolecall.models.queries import HeadQueries
from rolecall.training.loop import BatchSource, Step, Trainer, batch_indices_by_length
from rolecall.training.roles import Example
from rolecall.utils.hashing import hash_json

THRESHOLDS = np.arange(1, 20) / 20
SAMPLE_FRAMES = 256


class WeightedDataset(NamedTuple):
    """The examples of one corpus under one ontology, and the number of passes per epoch."""

    examples: list[Example]
    pass_count: float


class Phase(NamedTuple):
    modalities: tuple[str, ...]
    frozen_modules: list[nn.Module | None]


def plan_phases(matcher: Matcher, strategy: str) -> list[Phase]:
    """Return the phases of `strategy`. The second phase freezes the first one's encoder and queries."""
    text_modules: list[nn.Module | None] = [matcher.sentence_states, matcher.spans]
    photo_modules: list[nn.Module | None] = [matcher.photo_states, matcher.boxes]
    photo_queries = matcher.photo_queries or matcher.queries
    # With a frozen backbone, the patch projection is the only trainable layer of the image encoder.
    image_encoder: list[nn.Module | None] = [matcher.photo_states, matcher.boxes and matcher.boxes.project]
    return {
        "joint": [Phase(("text", "image"), [])],
        "image_locked": [Phase(("text", "image"), image_encoder)],
        "text_then_image": [
            Phase(("text",), photo_modules),
            Phase(("image",), [*text_modules, matcher.queries]),
        ],
        "image_then_text": [
            Phase(("image",), text_modules),
            Phase(("text",), [*photo_modules, photo_queries]),
        ],
    }[strategy]


def train_matcher(
    matcher: Matcher,
    datasets: dict[str, list[WeightedDataset]],
    settings: TrainingSettings,
    trainer: Trainer,
    *,
    warm_start: bool,
) -> dict[str, float]:
    """Train `matcher` and return the tuned thresholds. `datasets` has the keys "text" and "image"."""
    validation_examples: dict[str, list[Example]] = {}
    sources: dict[str, list[BatchSource]] = {}
    for modality, modality_datasets in datasets.items():
        epoch_count = getattr(settings, f"{modality}_epochs")
        batch_size = getattr(settings, f"{modality}_batch")
        examples = [example for dataset in modality_datasets for example in dataset.examples]
        validation_documents = _select_validation_documents(examples, settings.validation_share)
        validation_examples[modality] = [
            example for example in examples if example.document in validation_documents
        ]
        training_datasets = [
            dataset._replace(
                examples=[
                    example for example in dataset.examples if example.document not in validation_documents
                ]
            )
            for dataset in modality_datasets
        ]
        step_count = epoch_count * sum(
            dataset.pass_count * -(-len(dataset.examples) // batch_size) for dataset in training_datasets
        )
        if modality == "text" and 0 < step_count < settings.fewest_steps:
            training_datasets = [
                dataset._replace(pass_count=dataset.pass_count * settings.fewest_steps / step_count)
                for dataset in training_datasets
            ]
        sources[modality] = [
            BatchSource(partial(_generate_steps, matcher, dataset, batch_size), epoch_count)
            for dataset in training_datasets
            if dataset.examples
        ]
        if examples and not (warm_start and modality == "text"):
            _fit_input_scales(matcher, modality, examples)

    trainable_weights = [weight for weight in matcher.parameters() if weight.requires_grad]
    for phase in plan_phases(matcher, settings.strategy):
        if not (phase_sources := [source for modality in phase.modalities for source in sources[modality]]):
            continue
        for module in filter(None, phase.frozen_modules):
            module.requires_grad_(False)
        validation_sets = [
            validation_examples[modality] for modality in phase.modalities if validation_examples[modality]
        ]
        trainer.fit_head(
            f"matcher on {' and '.join(filter(sources.get, phase.modalities))}",
            matcher,
            phase_sources,
            learning_rate=settings.learning_rate,
            weight_decay=settings.weight_decay,
            validate=partial(_compute_validation_f1, matcher, validation_sets) if validation_sets else None,
        )
        for weight in trainable_weights:
            weight.requires_grad_(True)
    threshold_names = {"text": "role_threshold", "image": "box_threshold"}
    tuning_examples = {
        modality: examples
        for modality, examples in validation_examples.items()
        if examples and settings.tune_thresholds
    }
    return {
        threshold_names[modality_name]: float(THRESHOLDS[compute_f1_by_threshold(matcher, examples).argmax()])
        for modality_name, examples in tuning_examples.items()
    }


def compute_f1_by_threshold(matcher: Matcher, examples: Sequence[Example]) -> np.ndarray:
    samples = [
        (score, example.targets[index, list(example.frame.prompt.roles).index(role)])
        for example, scored_roles in zip(
            examples, matcher.predict_roles(example.frame for example in examples), strict=True
        )
        for index, role, score in scored_roles
    ]
    scores, is_correct = np.array(samples).reshape(-1, 2).T
    is_predicted, gold_count = (
        scores >= THRESHOLDS[:, None],
        sum(example.targets.sum() for example in examples),
    )
    f1: np.ndarray = 2 * (is_predicted @ is_correct) / np.maximum(is_predicted.sum(1) + gold_count, 1)
    return f1


def _compute_validation_f1(matcher: Matcher, validation_sets: Sequence[Sequence[Example]]) -> float:
    return float(
        np.mean(
            [compute_f1_by_threshold(matcher, examples)[THRESHOLDS == 0.5] for examples in validation_sets]
        )
    )


def _select_validation_documents(examples: Sequence[Example], fraction: float) -> set[str]:
    """Return the ids of `fraction` of the documents. The selection does not depend on the seed."""
    documents = sorted({example.document for example in examples}, key=hash_json)
    return set(documents[: min(int(np.ceil(fraction * len(documents))), len(documents) - 1)])


def _fit_input_scales(matcher: Matcher, modality: str, examples: Sequence[Example]) -> None:
    frames = [example.frame for example in examples[:: -(-len(examples) // SAMPLE_FRAMES)]]
    with torch.no_grad():
        batches = [
            matcher.eval().compute_states(frames[batch_start : batch_start + 16])
            for batch_start in range(0, len(frames), 16)
        ]
    candidate_encoder = matcher.spans if modality == "text" else matcher.boxes
    assert candidate_encoder is not None
    sample = torch.cat([states[mask] for states, mask in batches])
    candidate_encoder.standardise.fit_statistics(sample)
    for queries in (matcher.queries, matcher.photo_queries) if modality == "text" else ():
        if isinstance(queries, HeadQueries):
            queries.standardise.fit_statistics(sample)


def _generate_steps(
    matcher: Matcher, dataset: WeightedDataset, batch_size: int, rng: np.random.Generator
) -> Iterator[Step]:
    sequence_lengths = [example.word_count for example in dataset.examples]
    for pass_index in range(int(np.ceil(dataset.pass_count))):
        for example_indices in batch_indices_by_length(sequence_lengths, batch_size, rng):
            if rng.random() < dataset.pass_count - pass_index:
                yield partial(
                    _compute_loss, matcher, [dataset.examples[index] for index in example_indices], batch_size
                )


def _compute_loss(matcher: Matcher, examples: Sequence[Example], batch_size: int) -> Tensor:
    """Return the binary cross-entropy, including the negative term that the paper's equation 1 omits."""
    logits = matcher([example.frame for example in examples]).float()
    targets, mask = np.zeros((2, *logits.shape), np.float32)
    for row, example in enumerate(examples):
        candidate_count, role_count = example.targets.shape
        targets[row, :candidate_count, :role_count] = example.targets
        mask[row, :candidate_count, :role_count] = 1
    target_tensor, mask_tensor = (torch.from_numpy(array).to(logits.device) for array in (targets, mask))
    return binary_cross_entropy_with_logits(logits, target_tensor, mask_tensor, reduction="sum") / batch_size
