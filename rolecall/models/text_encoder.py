"""The frozen text backbone, which computes one vector per word."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from rolecall.cache.features import Chunk, Vectors
from rolecall.errors import RolecallError
from rolecall.models.backbones import (
    capture_layer_input,
    count_frozen_layers,
    get_layers,
    load_network,
    load_pretrained,
)
from rolecall.models.batches import BatchRunner, Inputs
from rolecall.models.device import Device, freeze_network, release_mmap
from rolecall.models.hub import ResolvedModel
from rolecall.models.kernels import quantize_network
from rolecall.models.sequences import PackedSequences, PaddedSequences
from rolecall.models.tokens import pool_word_states, tokenize_sentences

CALIBRATION_TEXT = (
    "On Monday, two of the town's 40 bakers said that they had not sold any bread in May. "
    "Nobody knows why, and prices are still rising."
)


def load_text_network(model: ResolvedModel, layer_count: int) -> Any:
    """Load the encoder of `model`, truncated to its first `layer_count` layers."""
    network = load_network(AutoModel, model.path)
    if network.main_input_name != "input_ids" or hasattr(network, "vision_model"):
        raise RolecallError(
            f"text_encoder = {model.name!r} is not a text model. Use a model such as BERT, BART or T5."
        )
    network = network.get_encoder() if network.config.is_encoder_decoder else network
    if layer_count > (available_count := len(get_layers(network))):
        raise RolecallError(
            f"text_layers = {layer_count}, but {model.name} has {available_count} layers. "
            f"Use at most {available_count}."
        )
    del get_layers(network)[layer_count:]
    if hasattr(network, "pooler"):
        network.pooler = None
    return network


class TextEncoder:
    def __init__(self, model: ResolvedModel, layer_count: int, device: Device) -> None:
        self.batch_runner = BatchRunner(device)
        self.network = freeze_network(load_text_network(model, layer_count), device)
        self.tokenizer = load_pretrained(AutoTokenizer, model.path)
        self.layout: PackedSequences | PaddedSequences = PaddedSequences(self.tokenizer.pad_token_id)
        if device.name == "cpu" and self.network.config.model_type == "roberta":
            if device.int8:
                quantize_network(self.network, self.tokenizer(CALIBRATION_TEXT, return_tensors="pt"))
                release_mmap(self.network)
            self.layout = PackedSequences(self.network)

    def encode_sentences(self, sentences: Sequence[Sequence[str]], batch_tokens: int) -> Iterator[Vectors]:
        chunks = tokenize_sentences(self.tokenizer, sentences)
        for sentence_chunks, states in self._run_network(
            chunks, batch_tokens, lambda inputs: self.network(**inputs)[0].cpu()
        ):
            yield pool_word_states(sentence_chunks, states).half().numpy()

    def encode_frozen_layers(
        self, sentences: Sequence[Sequence[str]], batch_tokens: int, trainable_layers: int | str
    ) -> Iterator[list[Chunk]]:
        """Yield each sentence's chunks, with the first trainable layer's input if any layer is frozen."""
        chunks = tokenize_sentences(self.tokenizer, sentences)
        if not (frozen_count := count_frozen_layers(self.network, trainable_layers)):
            yield from chunks
            return

        def forward(inputs: Inputs) -> Tensor:
            return capture_layer_input(self.network, frozen_count, lambda: self.network(**inputs))

        for sentence_chunks, states in self._run_network(chunks, batch_tokens, forward):
            chunk_state_pairs = zip(sentence_chunks, states, strict=True)
            yield [
                chunk._replace(states=state[: len(chunk.ids)].numpy()) for chunk, state in chunk_state_pairs
            ]

    def _run_network(
        self, chunks: list[list[Chunk]], batch_tokens: int, forward: Callable[[Inputs], Tensor]
    ) -> Iterator[tuple[list[Chunk], list[Tensor]]]:
        layout = self.layout
        batches = list(
            layout.group_batches(
                [chunk for sentence_chunks in chunks for chunk in sentence_chunks], batch_tokens
            )
        )
        outputs = self.batch_runner.run_batches(
            lambda inputs: layout.split_states(forward(inputs), inputs), map(layout.build_inputs, batches)
        )
        states = dict(zip((id(chunk) for batch in batches for chunk in batch), outputs, strict=True))
        return (
            (sentence_chunks, [states[id(chunk)] for chunk in sentence_chunks]) for sentence_chunks in chunks
        )


load_text_encoder = lru_cache(maxsize=1)(TextEncoder)
