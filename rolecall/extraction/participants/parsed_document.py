"""A document's parsed sentences and mentions."""

from collections.abc import Mapping, Sequence
from itertools import batched

import numpy as np

from rolecall.cache.features import Vectors
from rolecall.core.collection import Sentence
from rolecall.extraction.participants.entity_mentions import EntityMention, find_mentions, remove_false_names
from rolecall.extraction.participants.syntax import ParsedSentence, decode_labels
from rolecall.models.syntax_head import SyntaxHead

# Batches never span documents. The arc scores grow with the square of this value.
SENTENCE_BATCH_SIZE = 6


class ParsedDocument:
    """`sentences` are in text order, and `features` maps their keys to word vectors."""

    def __init__(
        self, head: SyntaxHead, sentences: Sequence[Sentence], features: Mapping[str, Vectors]
    ) -> None:
        # For each sentence, the input of `decode_labels`.
        self.labels = [
            labels.tobytes()
            for batch in batched(sentences, SENTENCE_BATCH_SIZE, strict=False)
            for labels in head.predict_labels([features[sentence.key] for sentence in batch])
        ]
        self.sentences: list[ParsedSentence] = []
        self.mentions: list[EntityMention] = []
        mention_vectors = []
        for index, (sentence, labels) in enumerate(zip(sentences, self.labels, strict=True)):
            self.sentences.append(parsed_sentence := decode_labels(sentence.passage, labels))
            mentions = [
                mention
                for mention in find_mentions(sentence.text, parsed_sentence, index)
                if sentence.partition_start <= mention.offset < sentence.partition_end
            ]
            self.mentions += mentions
            mention_vectors.append(features[sentence.key][[mention.head for mention in mentions]])
        remove_false_names(self.sentences, self.mentions)
        self.mention_vectors: Vectors = np.concatenate(mention_vectors)
