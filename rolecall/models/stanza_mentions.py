"""Mentions from Stanza's named-entity recogniser."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from rolecall.core.words import WordRange
from rolecall.errors import RolecallError
from rolecall.models.hub import ResolvedModel
from rolecall.models.torch_state import preserve_torch_state

EXCLUDED_ENTITY_TYPES = frozenset({"CARDINAL", "DATE", "ORDINAL", "PERCENT", "QUANTITY", "TIME"})


@lru_cache(maxsize=1)
@preserve_torch_state()
def _load_pipeline(model: ResolvedModel) -> Any:
    import stanza

    try:
        return stanza.Pipeline(
            "en",
            dir=model.path,
            processors="tokenize,ner",
            tokenize_pretokenized=True,
            download_method=None,
            logging_level="ERROR",
        )
    except Exception as error:
        raise RolecallError(
            f"Stanza can't load its English NER from {model.path}. To convert files in PyTorch's legacy "
            f"format, see docs/settings.md. The cause: {error}"
        ) from error


def find_named_entities(sentences: Sequence[Sequence[str]], model: ResolvedModel) -> list[list[WordRange]]:
    # The input is pretokenized, so Stanza's token indices match those of the stored features.
    tagged_document = _load_pipeline(model)(
        [["".join(word.split()) or "_" for word in words] for words in sentences]
    )
    word_ranges = []
    for sentence in tagged_document.sentences:
        entities = [entity for entity in sentence.ents if entity.type not in EXCLUDED_ENTITY_TYPES]
        word_ranges.append([(entity.tokens[0].id[0] - 1, entity.tokens[-1].id[0]) for entity in entities])
    return word_ranges
