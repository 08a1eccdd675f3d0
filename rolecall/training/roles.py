"""The matcher's examples: frames with a target for each candidate and role."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.cache.features import Chunk, Vectors
from rolecall.core.documents import Detection, ImageEvent
from rolecall.core.geometry import SAME_BOX_IOU, compute_iou
from rolecall.core.phrases import enumerate_phrases
from rolecall.core.words import WordRange
from rolecall.models.frames import Frame, PhotoFrame, TextFrame
from rolecall.models.template_prompts import TemplatePrompt
from rolecall.training.labels import CorpusView, LabelledSentence

# These words start a postmodifier, so a phrase's head precedes them.
_POSTMODIFIER_WORDS = frozenset(
    {
        ",",
        "(",
        "at",
        "by",
        "for",
        "from",
        "in",
        "including",
        "near",
        "of",
        "on",
        "that",
        "to",
        "which",
        "who",
        "with",
    }
)


class Example(NamedTuple):
    document: str
    frame: Frame
    targets: NDArray[np.bool_]
    # The word count of the sentence, or 0 for a photo.
    word_count: int


def build_text_examples(
    view: CorpusView,
    prompts: Mapping[str, TemplatePrompt],
    prompt_vectors: Mapping[str, Vectors],
    sentences: Mapping[str, Vectors | list[Chunk]],
    predicted_mentions: Mapping[str, Sequence[WordRange]] | None,
) -> list[Example]:
    """Return an example for each event of `view`.

    The candidates are the sentence's labelled mentions, or `predicted_mentions` if it has none. If
    `predicted_mentions` is None, they are all phrases.
    """
    examples = []
    for sentence in view.sentences:
        for event in sentence.events:
            prompt, key = prompts[event.type], sentence.passage.key
            if predicted_mentions is None:
                mentions: Sequence[WordRange] = enumerate_phrases(len(sentence.passage.pieces))
                arguments = event.arguments
            else:
                mentions = predicted_mentions[key] if sentence.mentions is None else sentence.mentions
                arguments = [
                    (role, word_range)
                    for role, phrase in event.arguments
                    for word_range in _find_head_mentions(phrase, mentions, sentence)
                ]
            if candidates := sorted({*mentions, *(word_range for _, word_range in arguments)}):
                targets = np.zeros((len(candidates), len(prompt.roles)), bool)
                for column, role in enumerate(prompt.roles):
                    targets[
                        [
                            candidates.index(word_range)
                            for argument_role, word_range in arguments
                            if argument_role == role
                        ],
                        column,
                    ] = True
                frame = TextFrame(
                    prompt, prompt_vectors[prompt.passage.key], sentences[key], event.trigger, candidates
                )
                examples.append(Example(sentence.document, frame, targets, len(sentence.passage.pieces)))
    return examples


def build_photo_examples(
    view: CorpusView,
    prompts: Mapping[str, TemplatePrompt],
    prompt_vectors: Mapping[str, Vectors],
    photos: Mapping[str, NDArray[Any]],
) -> list[Example]:
    examples = []
    for document, photo, event, boxes in view.photos:
        prompt = prompts[event.type]
        undetected_boxes = [
            argument.box
            for argument in event.arguments
            if all(compute_iou(argument.box, box.box) < SAME_BOX_IOU for box in boxes)
        ]
        if candidates := [*boxes, *(Detection(box=box) for box in dict.fromkeys(undetected_boxes))]:
            targets = np.array(
                [[role == _find_role(box, event) for role in prompt.roles] for box in candidates]
            )
            photo_size = (photo.width, photo.height)
            frame = PhotoFrame(
                prompt, prompt_vectors[prompt.passage.key], photos[photo.key], photo_size, candidates
            )
            examples.append(Example(document, frame, targets, 0))
    return examples


def _find_role(candidate: Detection, event: ImageEvent) -> str | None:
    iou, role = max(
        ((compute_iou(argument.box, candidate.box), argument.role) for argument in event.arguments),
        default=(0.0, ""),
    )
    return role if iou >= SAME_BOX_IOU else None


def _find_head_mentions(
    phrase: WordRange, mentions: Sequence[WordRange], sentence: LabelledSentence
) -> list[WordRange]:
    """Return the head mentions of `phrase`, an argument that the corpus labels as a whole phrase."""
    if phrase in mentions or sentence.mentions is not None:
        return [phrase]
    start, end = phrase
    words = [piece.strip().lower() for piece in sentence.passage.pieces]
    end = next((index for index in range(start + 1, end) if words[index] in _POSTMODIFIER_WORDS), end)
    conjunct_ends = [*(index for index in range(start + 1, end) if words[index] in ("and", "or")), end]
    return [
        next((mention for mention in mentions if mention[0] < index <= mention[1]), (index - 1, index))
        for index in conjunct_ends
    ]
