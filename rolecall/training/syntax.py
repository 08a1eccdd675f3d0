"""Training the syntax head."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from rolecall.cache.features import Vectors
from rolecall.core.collection import build_sentences
from rolecall.core.sentences import Window
from rolecall.core.words import find_words
from rolecall.corpora.treebank import IGNORE_INDEX, AnnotatedDocument, SyntaxLabels
from rolecall.models.layers import pad_matrices
from rolecall.models.syntax_head import SyntaxHead

EPOCH_COUNT = 14
BATCH_SIZE = 24
LEARNING_RATE = 3e-3


def train_syntax_head(documents: Sequence[AnnotatedDocument], features: Mapping[str, Vectors]) -> SyntaxHead:
    """Return a head trained on `documents`. `features` maps sentence keys to word vectors."""
    torch.manual_seed(0)
    sample = np.concatenate([vectors for vectors, _ in _list_examples(documents, features)[::5]])
    head = SyntaxHead(sample.shape[1])
    head.standardise.fit_statistics(torch.from_numpy(sample))
    return fit_syntax_head(head, documents, features, EPOCH_COUNT)


def predict_syntax_labels(
    head: SyntaxHead, document: AnnotatedDocument, features: Mapping[str, Vectors]
) -> AnnotatedDocument:
    """Return `document` with the predictions of `head` as its labels."""
    matrices = head.predict_labels([features[sentence.key] for sentence in document.sentences])
    return replace(document, syntax_labels=[SyntaxLabels(*matrix.tolist()) for matrix in matrices])


def list_lowercase_copies(documents: Iterable[AnnotatedDocument]) -> list[AnnotatedDocument]:
    """Return lowercase copies of `documents`, skipping those whose word offsets would change."""
    copies = []
    for document in documents:
        if find_words(text := document.text.lower()) == find_words(document.text):
            windows = [
                Window(sentence.start, sentence.end, sentence.partition_start)
                for sentence in document.sentences
            ]
            copies.append(replace(document, text=text, sentences=build_sentences(text, windows)))
    return copies


def _list_examples(
    documents: Iterable[AnnotatedDocument], features: Mapping[str, Vectors]
) -> list[tuple[Vectors, Tensor]]:
    return [
        (features[sentence.key], torch.tensor(labels).T)
        for document in documents
        for sentence, labels in zip(document.sentences, document.syntax_labels, strict=True)
    ]


def fit_syntax_head(
    head: SyntaxHead,
    documents: Iterable[AnnotatedDocument],
    features: Mapping[str, Vectors],
    epoch_count: int,
) -> SyntaxHead:
    """Train `head` in place, and return it."""
    head.train().requires_grad_(True)
    examples = _list_examples(documents, features)
    examples.sort(key=lambda example: len(example[0]))
    batches = [examples[index : index + BATCH_SIZE] for index in range(0, len(examples), BATCH_SIZE)]
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=epoch_count * len(batches), pct_start=0.1
    )
    for _ in range(epoch_count):
        for batch_index in torch.randperm(len(batches)).tolist():
            batch = batches[batch_index]
            labels = pad_sequence([labels for _, labels in batch], True, IGNORE_INDEX).unbind(-1)
            states, logits = head(*pad_matrices([vectors for vectors, _ in batch]))
            relations = head.score_relations(states, labels[3].clamp(min=0))
            losses = [
                cross_entropy(scores.flatten(0, 1), targets.flatten(), reduction="sum")
                for scores, targets in zip((*logits, relations), labels, strict=True)
            ]
            optimizer.zero_grad()
            (torch.stack(losses).sum() / BATCH_SIZE).backward()
            torch.nn.utils.clip_grad_norm_(head.parameters(), 20)
            optimizer.step()
            scheduler.step()
    return head.eval().requires_grad_(False)
