"""Converts words to a backbone's tokens, and token states to word states."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rolecall.cache.features import Chunk

MAX_TOKENS = 512


def tokenize_sentences(tokenizer: Any, sentences: Sequence[Sequence[str]]) -> list[list[Chunk]]:
    """Tokenize `sentences` (words with leading spaces) into chunks of at most `MAX_TOKENS` tokens."""
    encoding = tokenizer(
        ["".join(words) for words in sentences],
        truncation=True,
        max_length=MAX_TOKENS,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
        split_special_tokens=True,
    )
    chunks: list[list[Chunk]] = [[] for _ in sentences]
    for index, sentence_index in enumerate(encoding["overflow_to_sample_mapping"]):
        token_starts, token_ends = np.array(encoding["offset_mapping"][index]).T
        words = np.searchsorted(list(accumulate(map(len, sentences[sentence_index]))), token_ends)
        word_indices = np.where(token_ends > token_starts, words, -1).tolist()
        chunks[sentence_index].append(
            Chunk(encoding["input_ids"][index], word_indices, len(sentences[sentence_index]))
        )
    return chunks


def build_batch_inputs(
    chunks: Sequence[Chunk], pad_id: int, device: str | torch.device, padded_length: int = 0
) -> dict[str, Tensor]:
    padded_length = padded_length or max(len(chunk.ids) for chunk in chunks)
    input_ids = torch.tensor([chunk.ids + [pad_id] * (padded_length - len(chunk.ids)) for chunk in chunks])
    attention_mask = torch.arange(padded_length) < torch.tensor([len(chunk.ids) for chunk in chunks])[:, None]
    return {"input_ids": input_ids.to(device), "attention_mask": attention_mask.to(device)}


def pool_word_states(chunks: Sequence[Chunk], states: Sequence[Tensor]) -> Tensor:
    """Return the mean token state of each word, given one sentence's `chunks` and their `states`."""
    token_states = torch.cat(
        [state[: len(chunk.ids)] for chunk, state in zip(chunks, states, strict=True)]
    ).float()
    # Special tokens accumulate in row 0, which is dropped.
    row_indices = torch.tensor(
        [word + 1 for chunk in chunks for word in chunk.words], device=token_states.device
    )
    row_count = chunks[0].word_count + 1
    state_sums = token_states.new_zeros(row_count, token_states.shape[1]).index_add(
        0, row_indices, token_states
    )
    return (state_sums / row_indices.bincount(minlength=row_count).clamp(min=1)[:, None])[1:]
