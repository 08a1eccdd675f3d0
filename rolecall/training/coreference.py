"""Training the coreference head on the mentions that the syntax head predicts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from rolecall.cache.features import Vectors
from rolecall.corpora.treebank import AnnotatedDocument
from rolecall.extraction.participants.coreference import find_explicit_names
from rolecall.extraction.participants.coreference_features import MAX_CANDIDATE_COUNT, CoreferenceFeatures
from rolecall.extraction.participants.parsed_document import ParsedDocument
from rolecall.models.coreference_head import CandidatePairs, CoreferenceHead
from rolecall.models.syntax_head import SyntaxHead

EPOCH_COUNT = 8
BATCH_SIZE = 128
BLOCK_SIZE = 16
LEARNING_RATE = 2e-3


class CoreferenceExamples(NamedTuple):
    # One row for each mention.
    vectors: Tensor
    mention_features: Tensor
    genders: Tensor
    # One row for each anaphor. Column 0 of the two masks means no antecedent.
    anaphors: Tensor
    candidates: Tensor
    pair_features: Tensor
    is_antecedent: Tensor
    is_labelled: Tensor


def get_cluster_ids(document: AnnotatedDocument, parsed_document: ParsedDocument) -> list[str]:
    """Return the labelled cluster of each predicted mention. Unlabelled mentions are grouped by name."""
    labels = [
        next((document.clusters[offset] for offset in word_offsets if offset in document.clusters), None)
        for word_offsets in (
            [
                parsed_document.sentences[mention.sentence_index].offsets[index][0]
                for index in (mention.head, *mention.indices)
            ]
            for mention in parsed_document.mentions
        )
    ]
    proper_names = find_explicit_names(parsed_document.mentions)
    labels_by_name = {name: label for name, label in zip(proper_names, labels, strict=True) if name and label}
    return [
        label or (labels_by_name.get(name, name.text) if name else f"singleton {index}")
        for index, (name, label) in enumerate(zip(proper_names, labels, strict=True))
    ]


def build_examples(
    syntax_head: SyntaxHead, document: AnnotatedDocument, features: Mapping[str, Vectors]
) -> CoreferenceExamples | None:
    """Return the examples of `document`, or None if the syntax head finds none of its anaphors."""
    parsed_document = ParsedDocument(syntax_head, document.sentences, features)
    mentions, cluster_ids = parsed_document.mentions, get_cluster_ids(document, parsed_document)
    anaphors = [
        index
        for index, mention in enumerate(mentions)
        if not mention.is_plural
        and (not document.anaphor_offsets or mention.offset in document.anaphor_offsets)
    ]
    if not anaphors:
        return None
    proper_names = find_explicit_names(mentions)
    coreference_features = CoreferenceFeatures(mentions, proper_names)
    pairs = coreference_features.build_pairs(anaphors)
    padding_length = MAX_CANDIDATE_COUNT - pairs.candidates.shape[1]
    candidates = pad(pairs.candidates, (0, padding_length), value=-1)
    cluster_indices = torch.tensor([cluster_ids.index(cluster_id) for cluster_id in cluster_ids])
    is_antecedent = (cluster_indices[candidates] == cluster_indices[pairs.anaphors, None]) & (candidates >= 0)
    is_antecedent = torch.cat([~is_antecedent.any(1, keepdim=True), is_antecedent], 1)
    is_labelled = torch.ones_like(is_antecedent)
    if document.anaphor_offsets:
        if is_antecedent[0, 0]:
            return None
        # GAP labels only the antecedents that are proper names.
        is_labelled = pad(torch.tensor([name is not None for name in proper_names])[candidates], (1, 0))
        is_labelled |= is_antecedent
    cluster_genders: Counter[str] = Counter()
    for mention, cluster_id in zip(mentions, cluster_ids, strict=True):
        cluster_genders[cluster_id] += mention.gender
    return CoreferenceExamples(
        torch.from_numpy(parsed_document.mention_vectors),
        coreference_features.mention_features,
        torch.tensor([cluster_genders[cluster_id] for cluster_id in cluster_ids]).sign(),
        pairs.anaphors,
        candidates,
        pad(pairs.features, (0, 0, 0, padding_length)),
        is_antecedent,
        is_labelled,
    )


def train_coreference_head(documents: Sequence[CoreferenceExamples]) -> CoreferenceHead:
    """Return a head that maximizes the total probability of each anaphor's correct antecedents."""
    torch.manual_seed(0)
    offsets = accumulate((len(document.vectors) for document in documents), initial=0)
    reindexed_documents = [
        document._replace(
            anaphors=document.anaphors + offset,
            candidates=torch.where(document.candidates < 0, -1, document.candidates + offset),
        )
        for document, offset in zip(documents, offsets, strict=False)
    ]
    examples = CoreferenceExamples(*map(torch.cat, zip(*reindexed_documents, strict=True)))
    head = CoreferenceHead(examples.vectors.shape[1])
    head.standardise.fit_statistics(examples.vectors)
    batch_count = -(-len(examples.anaphors) // BATCH_SIZE)
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=EPOCH_COUNT * batch_count, pct_start=0.1
    )
    # Neighboring anaphors share candidates, so each batch consists of contiguous blocks of anaphors.
    anaphor_blocks = torch.arange(len(examples.anaphors)).split(BLOCK_SIZE)
    for _ in range(EPOCH_COUNT):
        for block_indices in torch.randperm(len(anaphor_blocks)).tensor_split(batch_count):
            loss = _compute_loss(
                head, examples, torch.cat([anaphor_blocks[index] for index in block_indices])
            )
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(head.parameters(), 2)
            optimizer.step()
            scheduler.step()
    return head.eval().requires_grad_(False)


def _compute_loss(head: CoreferenceHead, examples: CoreferenceExamples, anaphor_indices: Tensor) -> Tensor:
    anaphors, candidates = examples.anaphors[anaphor_indices], examples.candidates[anaphor_indices]
    indices, positions = torch.cat([anaphors[:, None], candidates.clamp(min=0)], 1).unique(
        return_inverse=True
    )
    states = head.encode_mentions(examples.vectors[indices].float())
    pairs = CandidatePairs(
        positions[:, 0], positions[:, 1:].where(candidates >= 0, -1), examples.pair_features[anaphor_indices]
    )
    logits = head(states, examples.mention_features[indices], pairs)
    log_probabilities = logits.masked_fill(~examples.is_labelled[anaphor_indices], -1e4).log_softmax(-1)
    link_loss: Tensor = (
        -log_probabilities.masked_fill(~examples.is_antecedent[anaphor_indices], -1e4).logsumexp(-1).mean()
    )
    genders = examples.genders[indices]
    gender_loss: Tensor = binary_cross_entropy_with_logits(
        states[:, -1], (genders + 1) / 2, weight=genders.abs()
    )
    return link_loss + gender_loss
