"""Removes the unfilled slots from an English template, so that the remainder is a grammatical sentence."""

import re
from functools import lru_cache
from typing import NamedTuple

from rolecall.config.ontology import SLOT, split_identifier

_PREPOSITION = (
    "(?:about|across|after|against|aged|along|among|around|as|at|before|behind|beside|besides|between|by"
    "|concerning|despite|during|for|from|in|inside|into|near|of|on|onto|outside|over|regarding|since|through"
    "|to|towards?|under|until|upon|using|via|with|within|without|worth)"
)
_ARTICLE = "(?:an?|the|his|her|its|their)"
# The end of a literal that only introduces the next slot: " at ", ", carrying ", " on behalf of ".
_INTRODUCER = re.compile(
    rf"""(?:,\s*|\s+|^)(?:
        {_PREPOSITION}\s+(?:{_ARTICLE}\s+)?(?!way\b)\w+\s+of
        | (?:because|out|instead)\s+of | (?:due|according|next)\s+to | (?:together|along)\s+with
        | (?:(?:and|or)\s+)?{_PREPOSITION}
        | (?:(?<=,\s)|(?<=^\s)|(?:and|or)\s+)\w+ing
    )(?:\s+{_ARTICLE})?\s+$""",
    re.IGNORECASE | re.VERBOSE,
)
# A verb whose meaning depends on its preposition: "ran into", "took over".
_PREPOSITIONAL_VERB = re.compile(r"(?:^|,| or)\s*\w+ (?:into|over|for|after) $")
_CONTENT_WORD = re.compile(
    rf"\b(?!(?:{_PREPOSITION}|{_ARTICLE}|and|or|because|instead)\b)[^\W\d]+", re.IGNORECASE
)
_CONTINUATION = re.compile(rf"\s*(?:$|[,;:.!?()]|(?!of\b)(?:{_PREPOSITION}|and|or|because|instead|\w+ing)\b)")
_SLOT_LIST = re.compile(rf"(?:{SLOT.pattern}, )*{SLOT.pattern} (?:and|or) {SLOT.pattern}|{SLOT.pattern}")
# Irregular verbs whose past tense is also their past participle.
_PARTICIPLES = frozenset(["paid", "sent", "sold", "bought", "built", "shot", "hit", "hurt", "held"])
_PERSON_ROLE = re.compile(
    r"\b(?:person|people|entity|victim|police|thief|witness|agent|patient|recipient|student|spouse|child|candidate)$"
)
_PERSON_SUFFIX = re.compile(r"\w{3}(?:er|or|ee|ant|ist|ary|iff)s?$")
_AMBIGUOUS_ROLE = re.compile(r"\b(?:target|artifact|theme)$")


class Slot(NamedTuple):
    role: str
    is_subject: bool = False


@lru_cache(maxsize=4096)
def prune_template(template: str, filled_roles: frozenset[str]) -> tuple[str | Slot, ...] | None:
    """Return the literals and slots of `template` for `filled_roles`, or None if no sentence can be formed.

    An unfilled slot is removed with its preposition. An unfilled subject makes the sentence passive, if its
    verb allows it. Any other unfilled slot becomes an indefinite pronoun.
    """
    literals, role_lists = _split_template(template)
    if not filled_roles <= set(SLOT.findall(template)) or not _CONTENT_WORD.search(" ".join(literals)):
        return None
    if filled_roles.isdisjoint(role_lists[0]) and (participle := _get_passive_participle(literals)):
        has_instrument = any(
            literal.endswith((" with ", " using ", " by ")) and not filled_roles.isdisjoint(roles)
            for literal, roles in zip(literals, role_lists, strict=False)
        )
        # "was killed" would imply a killer that the article may not have.
        predicate = "died" if participle == "killed" and not has_instrument else f"was {participle}"
        literals, role_lists = ["", f" {predicate}{literals[2]}", *literals[3:]], role_lists[1:]
    parts: list[str | Slot] = []
    literal, has_verb = literals[0], False
    for roles, next_literal in zip(role_lists, literals[1:], strict=True):
        has_verb = has_verb or bool(_CONTENT_WORD.search(literal))
        introducer = _INTRODUCER.search(literal)
        if slots := [Slot(role, not (has_verb or introducer)) for role in roles if role in filled_roles]:
            for slot in slots:
                parts += [literal, slot]
                literal = " and "
            literal = next_literal
        elif literal.endswith(" (") and next_literal.startswith(")"):
            literal = literal[:-2] + next_literal[1:]
        elif introducer and not _PREPOSITIONAL_VERB.search(literal):
            # In "by the [Route] route", the next word belongs to the removed phrase.
            if has_verb and not _CONTINUATION.match(next_literal):
                return None
            if introducer[0].startswith(",") or (introducer.start() == 0 and not parts):
                next_literal = next_literal.removeprefix(",")
            literal = literal[: introducer.start()] + next_literal
        else:
            literal += _get_placeholder(roles[0], literal) + next_literal
    first_literal, *other_parts = [*parts, literal]
    return (str(first_literal).lstrip(), *other_parts)


def _split_template(template: str) -> tuple[list[str], list[list[str]]]:
    """Return the literals of `template` and the roles between them. "[A] or [B]" is one list of roles."""
    literals, role_lists, offset = [], [], 0
    for match in _SLOT_LIST.finditer(template):
        literals.append(template[offset : match.start()])
        role_lists.append(SLOT.findall(match[0]))
        offset = match.end()
    return [*literals, template[offset:]], role_lists


def _get_passive_participle(literals: list[str]) -> str | None:
    """Return the past participle of the verb, if the template starts with a subject, a verb and an object."""
    if len(literals) < 3 or literals[0] or not re.fullmatch(r" [a-z]+( or [a-z]+)? ", literals[1]):
        return None
    verbs = literals[1].strip()
    is_participle = all(verb.endswith("ed") or verb in _PARTICIPLES for verb in verbs.split(" or "))
    return verbs if is_participle and not literals[2].startswith(("'", "’", ", wh")) else None


def _get_placeholder(role: str, preceding_literal: str) -> str:
    role_words = split_identifier(role)
    if re.search(rf"\b{_ARTICLE} $", preceding_literal, re.IGNORECASE):
        return role_words
    if _AMBIGUOUS_ROLE.search(role_words):
        return "someone or something"
    return "someone" if _PERSON_ROLE.search(role_words) or _PERSON_SUFFIX.search(role_words) else "something"
