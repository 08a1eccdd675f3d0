"""Assigns full names to a document's mentions."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import batched

from torch import Tensor

from rolecall.extraction.participants.coreference_features import CoreferenceFeatures
from rolecall.extraction.participants.entity_mentions import EntityMention
from rolecall.extraction.participants.name_constraints import NameConstraints
from rolecall.extraction.participants.parsed_document import ParsedDocument
from rolecall.extraction.participants.place_descriptions import PlaceDescriptions
from rolecall.extraction.participants.proper_names import Name, find_full_names
from rolecall.models.coreference_head import CoreferenceHead
from rolecall.models.layers import to_tensor

# The probability that a name needs, summed over all chains of antecedents.
MIN_NAME_PROBABILITY = 0.7
MIN_ORGANIZATION_PROBABILITY = 0.85
# For a link from a proper name back to a description, which no syntax confirms.
MIN_INTRODUCTION_PROBABILITY = 0.9
MIN_LINK_PROBABILITY = 0.02
LEAD_SENTENCE_COUNT = 2
ANAPHOR_BATCH_SIZE = 64

# For each anaphor's index, its antecedents' indices and probabilities.
type Links = dict[int, list[tuple[int, float]]]


def find_explicit_names(mentions: Sequence[EntityMention]) -> list[Name | None]:
    """Return the full name of each mention that is a proper name, or that syntax equates with one."""
    full_names = find_full_names(mention.name for mention in mentions if mention.name)
    expansions = {mention.acronym: mention.name for mention in reversed(mentions) if mention.acronym}
    for name in full_names:
        if expansion := expansions.get(name.text):
            full_names[name] = full_names[expansion]
    names = ((mention.named_by or mention).name for mention in mentions)
    return [full_names.get(name, name) if name else None for name in names]


def resolve_names(head: CoreferenceHead, document: ParsedDocument) -> list[Name | None]:
    """Return the full name of each of `document.mentions`, or None."""
    mentions = document.mentions
    if not any(mention.name for mention in mentions):
        return [None] * len(mentions)
    states = head.encode_mentions(to_tensor(document.mention_vectors))
    names = find_explicit_names(mentions)
    constraints = NameConstraints(mentions, names, states[:, -1].tolist())
    for index, (mention, name) in enumerate(zip(mentions, names, strict=True)):
        # "Mrs Vale" is a relative of Tom Vale.
        if name and constraints.has_gender_conflict(named_mention := mention.named_by or mention, name):
            names[index] = named_mention.name
    links = _score_links(head, mentions, names, states)
    _name_antecedents(mentions, names, links, constraints)
    place_descriptions = PlaceDescriptions(document.sentences, mentions, names)
    for index, distribution in enumerate(_propagate_names(mentions, names, links, constraints)):
        if names[index] is None:
            mention = mentions[index]
            name = _select_name(mention, distribution)
            names[index] = place_descriptions.resolve_name(
                document.sentences[mention.sentence_index], mention, name
            )
    return names


def _select_name(mention: EntityMention, distribution: dict[Name, float]) -> Name | None:
    """Return the name in `distribution` that reaches the threshold, else a shared surname that does."""
    is_organization = mention.entity_type == "organization"
    threshold = MIN_ORGANIZATION_PROBABILITY if is_organization else MIN_NAME_PROBABILITY
    surname_probabilities: dict[Name, float] = defaultdict(float)
    for name, probability in distribution.items():
        if probability >= threshold:
            return name
        if name.is_person and (surname := name._replace(text=name.text.rpartition(" ")[2])) in distribution:
            surname_probabilities[surname] += probability
    return next(
        (surname for surname, probability in surname_probabilities.items() if probability >= threshold), None
    )


def _can_be_anaphoric(mention: EntityMention) -> bool:
    """Return False for a modifier, and for phrases that introduce an entity: "a man", "his brother"."""
    if mention.is_pronoun:
        return True
    is_modifier = mention.relation in ("compound", "amod", "goeswith")
    return not is_modifier and mention.determiner not in ("indefinite", "possessive")


def _propagate_names(
    mentions: Sequence[EntityMention],
    names: Sequence[Name | None],
    links: Links,
    constraints: NameConstraints,
) -> list[dict[Name, float]]:
    """Return each mention's distribution over names. It sums to less than 1 if the mention may be unnamed."""
    distributions = [{name: 1.0} if name else {} for name in names]
    for index, antecedents in links.items():
        if names[index] is None and _can_be_anaphoric(mentions[index]):
            distribution: dict[Name, float] = defaultdict(float)
            for antecedent, link_probability in antecedents:
                for name, probability in distributions[antecedent].items():
                    distribution[name] += link_probability * probability
            distributions[index] = {
                name: probability
                for name, probability in distribution.items()
                if probability >= MIN_LINK_PROBABILITY and constraints.allows_name(mentions[index], name)
            }
    return distributions


def _name_antecedents(
    mentions: Sequence[EntityMention], names: list[Name | None], links: Links, constraints: NameConstraints
) -> None:
    """Update `names` from later sentences, as in "A man died. He was identified as Tom Vale"."""
    distributions = _propagate_names(mentions, names, links, constraints)
    confidences = [float(name is not None) for name in names]
    for index, antecedents in reversed(links.items()):
        mention, name = mentions[index], names[index]
        max_sentence_index = mention.sentence_index
        if mention.determiner == "indefinite":
            # "A man" introduces someone new, unless it repeats the headline or the lead.
            max_sentence_index = min(max_sentence_index, LEAD_SENTENCE_COUNT)
        unnamed_antecedents = [
            (antecedent, probability)
            for antecedent, probability in antecedents
            if names[antecedent] is None and mentions[antecedent].sentence_index < max_sentence_index
        ]
        if name is None or not unnamed_antecedents:
            continue
        confidence = confidences[index] * sum(probability for _, probability in unnamed_antecedents)
        antecedent, probability = max(unnamed_antecedents, key=lambda link: link[1])
        threshold = MIN_INTRODUCTION_PROBABILITY if mention.name else MIN_NAME_PROBABILITY
        other_name_probability = sum(distributions[antecedent].values()) - distributions[antecedent].get(
            name, 0
        )
        if (
            confidence >= threshold
            and probability >= threshold / 2
            and other_name_probability < 1 - MIN_NAME_PROBABILITY
            and constraints.allows_name(mentions[antecedent], name)
        ):
            names[antecedent], confidences[antecedent] = name, confidence


def _score_links(
    head: CoreferenceHead, mentions: Sequence[EntityMention], names: Sequence[Name | None], states: Tensor
) -> Links:
    """Return the probable antecedents of each singular mention, with their probabilities."""
    features = CoreferenceFeatures(mentions, names)
    links: Links = {}
    anaphors = (index for index, mention in enumerate(mentions) if not mention.is_plural)
    for batch in batched(anaphors, ANAPHOR_BATCH_SIZE, strict=False):
        pairs = features.build_pairs(batch)
        probabilities = head(states, features.mention_features, pairs).softmax(-1)[:, 1:]
        links |= {index: [] for index in batch}
        rows, columns = (probabilities >= MIN_LINK_PROBABILITY).nonzero(as_tuple=True)
        for row, antecedent, probability in zip(
            rows.tolist(),
            pairs.candidates[rows, columns].tolist(),
            probabilities[rows, columns].tolist(),
            strict=True,
        ):
            links[batch[row]].append((antecedent, probability))
    return links
