"""Trains each head on corpus views, and returns it as a row for the store."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from rolecall.cache.features import Vectors
from rolecall.config.settings import Architecture, Settings, TrainingSettings
from rolecall.extraction.heads import PHOTO_EXAMPLES
from rolecall.models.hub import ResolvedModel
from rolecall.models.layers import to_tensor
from rolecall.models.matcher import Matcher
from rolecall.models.mention_head import MentionHead
from rolecall.models.trigger_head import TriggerHead
from rolecall.models.weights import dump_head, list_trainable_names, read_head
from rolecall.training.labels import CorpusView
from rolecall.training.loop import BatchSource, Trainer
from rolecall.training.matcher import WeightedDataset, train_matcher
from rolecall.training.mentions import MentionExamples
from rolecall.training.roles import Example
from rolecall.training.triggers import TriggerExamples
from rolecall.utils.rows import Row

WEIGHT_DECAY = 0.05
# With more epochs, the trigger head overfits to each corpus's annotation conventions.
TRIGGER_EPOCHS, TRIGGER_LEARNING_RATE = 2, 1e-3
MENTION_EPOCHS, MENTION_LEARNING_RATE = 4, 2e-3
# A small corpus is trained for more epochs, up to this total number of batches.
MIN_STEPS = 300
# The fraction of events sampled under a corpus's native ontology, if it is also mapped to the news ontology.
NATIVE_ONTOLOGY_FRACTION = 0.3
SAMPLE_SENTENCES = 1000
# Scales the learning rate when training starts from `initial_weights`, to limit forgetting.
FINE_TUNING_RATE_FACTOR = 0.1


def fit_triggers(
    views: Sequence[CorpusView],
    vectors: Mapping[str, Vectors],
    initial_weights: ResolvedModel | None,
    trainer: Trainer,
) -> Row:
    datasets = [TriggerExamples(view, vectors) for view in views]
    example_counts = {
        view.text_key: sum(len(sentence.events) for sentence in view.sentences)
        for view in views
        if not view.is_mapped
    }
    return _fit_small_head(
        "triggers",
        TriggerHead,
        datasets,
        views,
        vectors,
        initial_weights,
        trainer,
        TRIGGER_EPOCHS,
        TRIGGER_LEARNING_RATE,
        example_counts,
    )


def fit_mentions(
    views: Sequence[CorpusView],
    vectors: Mapping[str, Vectors],
    initial_weights: ResolvedModel | None,
    trainer: Trainer,
) -> Row:
    datasets = [MentionExamples(view, vectors) for view in views]
    example_counts = {
        view.text_key: sum(len(sentence.mentions or []) for sentence in view.sentences) for view in views
    }
    return _fit_small_head(
        "mentions",
        MentionHead,
        datasets,
        views,
        vectors,
        initial_weights,
        trainer,
        MENTION_EPOCHS,
        MENTION_LEARNING_RATE,
        example_counts,
    )


def _fit_small_head(
    head_name: str,
    head_class: Callable[..., TriggerHead | MentionHead],
    datasets: Sequence[Any],
    views: Sequence[CorpusView],
    vectors: Mapping[str, Vectors],
    initial_weights: ResolvedModel | None,
    trainer: Trainer,
    epoch_count: int,
    learning_rate: float,
    example_counts: dict[str, int],
) -> Row:
    sentences = [
        vectors[sentence.passage.key]
        for view in views
        for sentence in view.sentences
        if sentence.passage.key in vectors
    ]
    sample = to_tensor(np.concatenate(sentences[:: -(-len(sentences) // SAMPLE_SENTENCES)]))
    constructor_arguments = {"features": sample.shape[1]}
    torch.manual_seed(trainer.seed)
    head = head_class(**constructor_arguments)
    head.standardise.fit_statistics(sample)
    if initial_weights:
        head.load_state_dict(read_head(initial_weights)[0])
        learning_rate *= FINE_TUNING_RATE_FACTOR
    head.to(trainer.device.name)
    step_count = sum(
        1 for dataset in datasets for _ in dataset.generate_steps(head, np.random.default_rng(0))
    )
    sources = [
        BatchSource(partial(dataset.generate_steps, head), max(epoch_count, MIN_STEPS // max(step_count, 1)))
        for dataset in datasets
    ]
    trainer.fit_head(head_name, head, sources, learning_rate=learning_rate, weight_decay=WEIGHT_DECAY)
    return _serialize_head(head, constructor_arguments, {head_name: example_counts}, {})


def fit_matcher(
    text_data: Sequence[tuple[CorpusView, list[Example]]],
    photo_data: Sequence[tuple[CorpusView, list[Example]]],
    settings: Settings,
    backbones: Mapping[str, ResolvedModel | None],
    photo_features: int,
    initial_weights: ResolvedModel | None,
    trainer: Trainer,
) -> Row:
    """Train the matcher. With `initial_weights` and no `text_data`, the text and query modules are frozen."""
    frames = [example.frame for _, examples in (*text_data, *photo_data) for example in examples]
    boxes = [box for _, examples in photo_data for example in examples for box in example.frame.candidates]
    constructor_arguments: dict[str, Any] = {
        "design": settings.select_group(Architecture).model_dump(exclude={"text_encoder", "patch_encoder"}),
        "text_features": frames[0].prompt_words.shape[1],
        "photo_features": photo_features,
        "roles": sorted(
            {role for frame in frames for role in frame.prompt.roles if settings.query_model == "prototypes"}
        ),
        "classes": sorted({label for box in boxes if (label := getattr(box, "label", None))}),
        "dropout": settings.dropout,
    }
    torch.manual_seed(trainer.seed)
    matcher = Matcher(**{**constructor_arguments, **backbones}).to(trainer.device.name)
    training_settings = settings.select_group(TrainingSettings)
    if initial_weights:
        matcher.load_state_dict(read_head(initial_weights)[0], strict=False)
        if not text_data:
            training_settings = training_settings.model_copy(update={"strategy": "text_then_image"})
        elif not photo_data and settings.argument_spans != "phrases":
            training_settings = training_settings.model_copy(
                update={"learning_rate": training_settings.learning_rate * FINE_TUNING_RATE_FACTOR}
            )
    mapped_corpus_ids = {id(view.corpus) for view, _ in text_data if view.is_mapped}
    datasets = {
        "text": [
            WeightedDataset(
                examples,
                NATIVE_ONTOLOGY_FRACTION
                if id(view.corpus) in mapped_corpus_ids and not view.is_mapped
                else view.pass_count,
            )
            for view, examples in text_data
        ],
        "image": [WeightedDataset(examples, 1) for _, examples in photo_data],
    }
    thresholds = train_matcher(
        matcher, datasets, training_settings, trainer, warm_start=bool(initial_weights)
    )
    example_counts: dict[str, Counter[str]] = {"matcher": Counter(), PHOTO_EXAMPLES: Counter()}
    for counter, labelled_views in zip(example_counts.values(), (text_data, photo_data), strict=True):
        for view, examples in labelled_views:
            counter.update({view.key: len(examples)} if not view.is_mapped else {})
    return _serialize_head(
        matcher,
        constructor_arguments,
        {name: dict(count) for name, count in example_counts.items() if count},
        thresholds,
    )


def _serialize_head(
    head: nn.Module, constructor_arguments: Mapping[str, Any], example_counts: object, thresholds: object
) -> Row:
    state = head.state_dict()
    weights = dump_head({name: state[name] for name in list_trainable_names(head)}, constructor_arguments)
    return {"weights": weights, "examples": example_counts, "thresholds": thresholds}
