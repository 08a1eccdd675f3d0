"""Retrains the heads that predict `phrase`, `name` and `count`.

python -m rolecall.training.participants DATA_DIRECTORY data/model-written-coreference/passages.txt
"""

import argparse
from collections.abc import Iterable, Sequence
from itertools import batched
from pathlib import Path

import torch

from rolecall.cache.features import Vectors
from rolecall.corpora import rams
from rolecall.corpora.coreference import create_document, read_gap, read_marked_passages
from rolecall.corpora.treebank import AnnotatedDocument, read_gum, read_wikievents
from rolecall.extraction.participants.weights import COREFERENCE_FILE, SYNTAX_FILE, WEIGHTS_DIRECTORY
from rolecall.models.device import choose_device
from rolecall.models.hub import resolve_model
from rolecall.models.syntax_head import SyntaxHead
from rolecall.models.text_encoder import load_text_encoder
from rolecall.models.weights import dump_head
from rolecall.training.coreference import build_examples, train_coreference_head
from rolecall.training.syntax import (
    fit_syntax_head,
    list_lowercase_copies,
    predict_syntax_labels,
    train_syntax_head,
)

TEXT_ENCODER, TEXT_LAYERS = "FacebookAI/roberta-base", 8
# Every eighth GUM document is held out for `benchmarks/participants.py`.
HOLDOUT_INTERVAL = 8
SHARD_SIZE = 1024
PASSAGE_REPEAT_COUNT = 3
LOWERCASE_EPOCH_COUNT = 5


def encode_documents(documents: Iterable[AnnotatedDocument]) -> dict[str, Vectors]:
    """Return the word vectors of each sentence of `documents`, by the sentence's key."""
    sentences = {sentence.key: sentence.pieces for document in documents for sentence in document.sentences}
    device = choose_device("auto", "auto")
    encoder = load_text_encoder(resolve_model(TEXT_ENCODER, "text_encoder"), TEXT_LAYERS, device)
    features: dict[str, Vectors] = {}
    for keys in batched(sentences, SHARD_SIZE, strict=False):
        vectors = encoder.encode_sentences([sentences[key] for key in keys], device.batch_tokens)
        features.update(zip(keys, vectors, strict=True))
    return features


def read_training_gum(data_directory: Path) -> list[AnnotatedDocument]:
    documents = enumerate(read_gum(data_directory / "gum"))
    return [document for index, document in documents if index % HOLDOUT_INTERVAL]


def fine_tune_head_on_lowercase(
    head: SyntaxHead, documents: Sequence[AnnotatedDocument], news_texts: Iterable[str]
) -> None:
    """Fine-tune `head` on `documents` in original case and lowercase, and on `news_texts` in lowercase.

    The labels of `news_texts` are the head's own predictions for them in mixed case.
    """
    torch.manual_seed(0)
    news_documents = [create_document("news", text) for text in dict.fromkeys(news_texts)]
    features = encode_documents(news_documents)
    news_documents = [
        predict_syntax_labels(head, document, features) for document in news_documents if document.sentences
    ]
    documents = [*documents, *list_lowercase_copies([*documents, *news_documents])]
    fit_syntax_head(head, documents, encode_documents(documents), LOWERCASE_EPOCH_COUNT)


def train_participant_heads(data_directory: Path, passages_path: Path, output_directory: Path) -> None:
    gum_documents = read_training_gum(data_directory)
    syntax_documents = [*gum_documents, *read_wikievents(data_directory / "wikievents")]
    coreference_documents = [
        *gum_documents,
        *read_gap(data_directory / "gap" / "gap-development.tsv"),
        *list(read_marked_passages(passages_path)) * PASSAGE_REPEAT_COUNT,
    ]
    features = encode_documents([*syntax_documents, *coreference_documents])
    syntax_head = train_syntax_head(syntax_documents, features)
    examples = (build_examples(syntax_head, document, features) for document in coreference_documents)
    coreference_head = train_coreference_head([example for example in examples if example])
    news_documents = rams.read_corpus(data_directory / "rams").documents
    fine_tune_head_on_lowercase(
        syntax_head,
        syntax_documents,
        (line for document in news_documents for line in document.text.splitlines()),
    )
    constructor_arguments = {"feature_width": syntax_head.projection.in_features}
    output_directory.mkdir(parents=True, exist_ok=True)
    for file_name, head in ((SYNTAX_FILE, syntax_head), (COREFERENCE_FILE, coreference_head)):
        (output_directory / file_name).write_bytes(dump_head(head.state_dict(), constructor_arguments))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path, help="contains gum/, wikievents/, gap/ and rams/")
    parser.add_argument("passages_path", type=Path, help="passages with inline coreference labels")
    parser.add_argument("--output-directory", type=Path, default=WEIGHTS_DIRECTORY)
    train_participant_heads(**vars(parser.parse_args()))
