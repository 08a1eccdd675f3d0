"""Roles for long lists of names, on which the encoder and the matcher are inaccurate.

The heads read a sentence with each long list truncated. All members of a list then get one role.
"""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from rolecall.core.collection import Article, Sentence
from rolecall.core.events import Mention, TextEvent
from rolecall.core.name_lists import find_name_lists
from rolecall.core.sentences import find_sentence_index

# Three names may be unrelated, as in "In Paris, Macron and Merkel met".
MIN_SHARED_ROLE_LENGTH = 4
MIN_TRUNCATED_LENGTH = 7


def truncate_name_lists(article: Article) -> Article:
    """Return `article` with only the first two members and the last member of each long list.

    The other members are replaced by spaces in the sentences' `text`, so offsets are unchanged.
    """
    removed_spans = [
        (members[1][1], members[-2][1])
        for sentence in article.sentences
        if sentence.text.count(",", sentence.start, sentence.end)
        + sentence.text.count(";", sentence.start, sentence.end)
        >= MIN_TRUNCATED_LENGTH - 2
        for members in _find_lists(sentence, MIN_TRUNCATED_LENGTH)
    ]
    if not removed_spans:
        return article
    characters = list(article.document.text)
    for start, end in removed_spans:
        characters[start:end] = " " * (end - start)
    text = "".join(characters)
    sentences = [sentence._replace(text=text) for sentence in article.sentences]
    return replace(article, sentences=[sentence._replace(key=sentence.passage.key) for sentence in sentences])


def restore_name_lists(event: TextEvent, article: Article) -> TextEvent:
    """Return `event`, which was predicted on `truncate_name_lists(article)`, as an event of `article`."""
    sentence = article.sentences[find_sentence_index(article.sentences, event.start)]
    if sentence.key == event.sentence.key:
        return replace(event, article=article, sentence=sentence)
    passage = sentence.passage
    candidates = [
        replace(mention, words=words)
        for mention in event.candidates
        if (words := passage.get_word_range(mention.start, mention.end))
    ]
    candidates += [
        Mention(start, end, words)
        for members in _find_lists(sentence, MIN_TRUNCATED_LENGTH)
        for start, end in members[2:-1]
        if (words := passage.get_word_range(start, end))
    ]
    trigger_words = passage.get_word_range(event.start, event.end)
    assert trigger_words is not None
    candidates.sort(key=attrgetter("start"))
    return replace(event, article=article, sentence=sentence, words=trigger_words, candidates=candidates)


def propagate_list_roles(events: Sequence[TextEvent]) -> None:
    """Give the listed candidates of `events` the role and raw score of their best member, in place."""
    for event in events:
        if event.any_phrase or len(event.candidates) < MIN_SHARED_ROLE_LENGTH:
            continue
        # A member may contain several candidates, as in "Mayor Tom Vale". The last one is the name.
        candidates_by_end = {mention.end: mention for mention in event.candidates}
        for members in _find_lists(event.sentence, MIN_SHARED_ROLE_LENGTH):
            first_mention, *other_mentions = (candidates_by_end.get(end) for _, end in members)
            if listed_mentions := list(filter(None, other_mentions)):
                # The first member may end another phrase, as in "After leaving Leeds, Tom Vale, …".
                best_mention = max(listed_mentions, key=attrgetter("score"))
                if (
                    first_mention
                    and first_mention.role == best_mention.role
                    and first_mention.score >= best_mention.score / 2
                ):
                    listed_mentions.append(first_mention)
                role, score = best_mention.role, max(mention.score for mention in listed_mentions)
                for mention in listed_mentions:
                    mention.role, mention.score = role, score


def _find_lists(sentence: Sentence, min_length: int) -> list[list[tuple[int, int]]]:
    """Return the document offsets of the members of each list with at least `min_length` names."""
    return [
        [(sentence.start + start, sentence.start + end) for start, end in members]
        for members in find_name_lists(sentence.text[sentence.start : sentence.end])
        if len(members) >= min_length
    ]
