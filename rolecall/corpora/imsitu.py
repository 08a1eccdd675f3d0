"""imSitu (Yatskar et al. 2016): the verbs of SWiG, each with a sentence that has its roles in uppercase."""

import re
from collections.abc import Mapping
from pathlib import Path

from rolecall.config.ontology import BoxRule, EventType, Ontology, split_identifier
from rolecall.corpora.corpus import locate_parse_errors
from rolecall.errors import RolecallError, format_truncated_list
from rolecall.utils.files import read_text

MARKER = "generation_templates.tab"
# The templates also have verbs that imSitu excludes, some of them misspelt.
VERBS_FILENAME = "verb_indices.txt"
_ROLE_PATTERN = re.compile(r"\b([A-Z][A-Z\d-]+)s?\b")
_PERSON_ROLE_PATTERN = re.compile(
    r"(co)?(agent|participant)s?|ad+ressee|audience|boaters|buyer|competitor|eater|farmer|gatherers|giver|"
    r"individuals|interviewee|listener|mourner|performer|rec(ei|ie)ver|recipients?|seller|student|suspect|"
    r"teacher|traveler|victim"
)


def read_ontology(directory: Path) -> Ontology:
    file, event_types = directory / MARKER, dict[str, EventType]()
    for line_number, line in enumerate(read_text(file).splitlines(), 1):
        # A spreadsheet may add quotes and empty cells.
        cells = [" ".join(cell.split()) for cell in line.replace('"', "").split("\t")]
        if fields := list(filter(None, cells)):
            with locate_parse_errors(file, f"line {line_number}"):
                verb, sentence = fields[0].lower(), fields[-1]
                roles = _ROLE_PATTERN.findall(sentence)
                if len(fields) != 2 or not verb.isalpha() or not roles or sentence.isupper():
                    raise ValueError(
                        "expected a verb, a tab, and a sentence with only its ROLES in uppercase"
                    )
                event_type = build_event_type(verb, sentence, dict.fromkeys(roles, ""))
                if event_types.setdefault(verb, event_type) != event_type:
                    raise ValueError(f"{verb!r} is already defined with a different sentence. Remove one")
    verbs_file = directory / VERBS_FILENAME
    verbs = read_text(verbs_file).lower().split() if verbs_file.exists() else list(event_types)
    if missing_verbs := [verb for verb in verbs if verb not in event_types]:
        raise RolecallError(
            f"{file} has no sentence for these verbs of {VERBS_FILENAME}: "
            f"{format_truncated_list(missing_verbs)}."
        )
    if not verbs:
        raise RolecallError(f"{directory} lists no verbs. Use the files of the imSitu release.")
    return Ontology(events={verb: event_types[verb] for verb in sorted(verbs)})


def build_event_type(verb: str, sentence: str, roles: Mapping[str, str], description: str = "") -> EventType:
    """Build an event type with photo phrases and box rules.

    The `sentence` `a COOK stirs the POT` becomes the template `[Cook] stirs [Pot].`
    """
    template = sentence.strip().removesuffix(".")
    for role in sorted(roles, key=lambda role: "-" not in role):
        slot = f"[{role.capitalize()}]"
        # A plural such as AGENTS matches the role Agent, unless the plural is itself a role.
        plural_suffix = "" if f"{role}s".lower() in map(str.lower, roles) else "[Ss]?"
        template, match_count = re.subn(
            rf"(\b(?i:an?|the) +)?\b{re.escape(role.upper())}{plural_suffix}\b", slot, template
        )
        if not match_count:
            template += f" {slot}"
    return EventType(
        description=description or f"Someone or something is {verb}.",
        template=f"{template}.",
        triggers=[verb],
        roles={role.capitalize(): definition for role, definition in roles.items() if definition},
        photos=[f"a photo of {verb}", f"a person {verb}"],
        boxes={
            role.capitalize(): _build_box_rule(verb, role.lower())
            for role in roles
            if role.lower() != "place"
        },
    )


def _build_box_rule(verb: str, role: str) -> BoxRule:
    if role in ("agent", "agents"):
        return BoxRule(classes=["person"], looks_like=[f"a person {verb}"])
    # `removeditem` and `victimpart` are two words each.
    role_phrase = re.sub(
        r"(?<=\w{3})(item|part|thing|entity|person|source|type)$", r" \1", split_identifier(role)
    )
    return BoxRule(
        classes=["person"] if _PERSON_ROLE_PATTERN.fullmatch(role) else [],
        looks_like=[f"the {role_phrase} in {verb}"],
    )
