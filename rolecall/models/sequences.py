"""Batch layouts in which a sentence's states do not depend on the other sentences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from rolecall.cache.features import Chunk
from rolecall.models.batches import Inputs
from rolecall.models.layers import round_up_to_multiple
from rolecall.models.tokens import build_batch_inputs

PADDED_LENGTH_MULTIPLE = 4
# oneDNN compiles and caches a kernel for each distinct sequence length.
PACKED_LENGTH_MULTIPLE = 16


class PaddedSequences:
    """A layout for any network. Each batch contains sentences of the same padded length."""

    def __init__(self, pad_id: int) -> None:
        self.pad_id = pad_id

    def group_batches(self, chunks: Sequence[Chunk], max_tokens: int) -> Iterator[list[Chunk]]:
        chunks_by_length: dict[int, list[Chunk]] = defaultdict(list)
        for chunk in chunks:
            chunks_by_length[round_up_to_multiple(len(chunk.ids), PADDED_LENGTH_MULTIPLE)].append(chunk)
        for padded_length, group in sorted(chunks_by_length.items()):
            batch_size = max(1, max_tokens // padded_length)
            yield from (
                group[batch_start : batch_start + batch_size]
                for batch_start in range(0, len(group), batch_size)
            )

    def build_inputs(self, batch: Sequence[Chunk]) -> Inputs:
        return build_batch_inputs(
            batch, self.pad_id, "cpu", round_up_to_multiple(len(batch[0].ids), PADDED_LENGTH_MULTIPLE)
        )

    def split_states(self, states: Tensor, _: Inputs) -> Sequence[Tensor]:
        return states.unbind()


class PackedSequences:
    """A layout for RoBERTa on a CPU. Sentences of any length are concatenated into one sequence."""

    def __init__(self, network: Any) -> None:
        AttentionInterface.register("within_sentences", _compute_sentence_attention)
        network.set_attn_implementation("within_sentences")
        self.pad_id: int = network.config.pad_token_id

    def group_batches(self, chunks: Sequence[Chunk], max_tokens: int) -> Iterator[list[Chunk]]:
        batch: list[Chunk] = []
        token_count = 0
        for chunk in chunks:
            if batch and token_count + len(chunk.ids) > max_tokens:
                yield batch
                batch, token_count = [], 0
            batch.append(chunk)
            token_count += len(chunk.ids)
        if batch:
            yield batch

    def build_inputs(self, batch: Sequence[Chunk]) -> Inputs:
        token_count = sum(len(chunk.ids) for chunk in batch)
        padding = [self.pad_id] * (round_up_to_multiple(token_count, PACKED_LENGTH_MULTIPLE) - token_count)
        sequences = [*(chunk.ids for chunk in batch), padding]
        return {
            "input_ids": torch.tensor([[token for sequence in sequences for token in sequence]]),
            "position_ids": torch.cat([torch.arange(len(sequence)) for sequence in sequences])[None]
            + self.pad_id
            + 1,
            "lengths": torch.tensor([list(map(len, sequences))]),
        }

    def split_states(self, states: Tensor, inputs: Inputs) -> Sequence[Tensor]:
        return states[0].split_with_sizes(inputs["lengths"][0].tolist())[:-1]


def _compute_sentence_attention(
    _: object, query: Tensor, key: Tensor, value: Tensor, *__: object, lengths: Tensor, **___: object
) -> tuple[Tensor, None]:
    sentence_tensors = zip(
        *(tensor.split_with_sizes(lengths[0].tolist(), 2) for tensor in (query, key, value)), strict=True
    )
    return torch.cat(
        [scaled_dot_product_attention(*tensors).transpose(1, 2) for tensors in sentence_tensors], 1
    ), None
