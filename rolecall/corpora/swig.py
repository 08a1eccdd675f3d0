"""SWiG (Pratt et al. 2020), its train split: photos with a verb and a box for each visible role.

With M2E2's mapping in the directory, the photos of mapped verbs are read as news events.
Without it, each verb is an event type.
"""

from pathlib import Path
from typing import Any, NamedTuple

from rolecall.config.ontology import EventType, Ontology, split_identifier
from rolecall.core.documents import BoxArgument, Document, Image, ImageEvent
from rolecall.corpora.corpus import Corpus, locate_parse_errors, read_json_object
from rolecall.corpora.imsitu import build_event_type
from rolecall.corpora.m2e2 import load_m2e2_ontology
from rolecall.errors import RolecallError, suggest_choice
from rolecall.utils.files import read_text

MARKER = "imsitu_space.json"
LABELS_FILENAME = "train.json"
MAPPING_FILENAME = "ace_sr_mapping.txt"
PHOTOS_DIRECTORY = "images_512"
INVISIBLE_BOX = [-1, -1, -1, -1]


class _VerbMapping(NamedTuple):
    """A verb's event type, and the mapping from the verb's roles to that type's roles."""

    type: str
    roles: dict[str, str]


def read_corpus(directory: Path) -> Corpus:
    verbs = read_json_object(directory / MARKER).get("verbs")
    if not verbs or not isinstance(verbs, dict):
        raise RolecallError(f"{directory / MARKER} has no 'verbs' object. Use the file of the SWiG release.")
    event_types = {}
    for verb, entry in verbs.items():
        with locate_parse_errors(directory / MARKER, f"verb {verb!r}"):
            event_types[verb] = _build_event_type(verb, entry)
    if (directory / MAPPING_FILENAME).exists():
        ontology = load_m2e2_ontology()
        verb_mappings = _read_mapping(directory / MAPPING_FILENAME, ontology)
    else:
        ontology = Ontology(events=event_types)
        verb_mappings = {
            verb: _VerbMapping(verb, {role: role.capitalize() for role in verbs[verb]["roles"]})
            for verb in verbs
        }
    documents = []
    # Sort the labels, so that training does not depend on the key order in the file.
    for photo_name, label in sorted(read_json_object(directory / LABELS_FILENAME).items()):
        with locate_parse_errors(directory / LABELS_FILENAME, f"key {photo_name!r}"):
            arguments = _get_visible_arguments(label, verbs)
            if verb_mapping := verb_mappings.get(label["verb"]):
                # Two of a verb's roles may share a box and map to one role.
                role_box_pairs = dict.fromkeys(
                    (verb_mapping.roles[argument.role], argument.box)
                    for argument in arguments
                    if argument.role in verb_mapping.roles
                )
                event = ImageEvent(
                    type=verb_mapping.type,
                    arguments=[BoxArgument(role=role, box=box) for role, box in role_box_pairs],
                )
                # `boxes` is left empty so that the detector runs: its candidates have classes and include
                # negatives.
                image = Image(path=f"{PHOTOS_DIRECTORY}/{photo_name}", event=event)
                documents.append(
                    Document(
                        id=photo_name,
                        images=[image],
                        source=f"{directory / LABELS_FILENAME}:{photo_name}",
                        base_directory=directory,
                    )
                )
    if not documents:
        raise RolecallError(
            f"{directory / LABELS_FILENAME} has no photos, or none whose verb is in {MAPPING_FILENAME}."
        )
    return Corpus("swig", documents, ontology)


def _get_visible_arguments(label: dict[str, Any], verbs: dict[str, Any]) -> list[BoxArgument]:
    if (verb := label["verb"]) not in verbs:
        raise ValueError(f"the verb {verb!r} is not in {MARKER}. {suggest_choice(str(verb), verbs)}")
    arguments = []
    for role, box in sorted(label["bb"].items()):
        if role not in verbs[verb]["roles"]:
            raise ValueError(f"{verb} has no role {role!r}. {suggest_choice(role, verbs[verb]['roles'])}")
        # A box with zero area is also treated as invisible.
        if box != INVISIBLE_BOX and not (len(box) == 4 and (box[0] == box[2] or box[1] == box[3])):
            arguments.append(BoxArgument(role=role, box=box))
    return arguments


def _build_event_type(verb: str, entry: dict[str, Any]) -> EventType:
    roles = {role: role_entry["def"] for role, role_entry in entry["roles"].items()}
    return build_event_type(verb, entry["abstract"], roles, entry["def"])


def _read_mapping(path: Path, ontology: Ontology) -> dict[str, _VerbMapping]:
    event_types = {split_identifier(type_name): type_name for type_name in ontology.events}
    roles = {role for event_type in ontology.events.values() for role in event_type.role_names}
    verb_mappings: dict[str, _VerbMapping] = {}
    for line_number, line in enumerate(read_text(path).splitlines(), 1):
        if not (fields := line.split()):
            continue
        with locate_parse_errors(path, f"line {line_number}"):
            if len(fields) != 4:
                raise ValueError("expected 4 tab-separated fields: verb, verb role, event type, event role")
            verb, verb_role, type_label, role = (
                fields[0].lower(),
                fields[1].lower(),
                fields[2],
                fields[3].capitalize(),
            )
            if not (type_name := event_types.get(split_identifier(type_label))):
                raise ValueError(ontology.describe_unknown_label(type_label))
            if role not in roles:
                raise ValueError(ontology.describe_unknown_label(type_name, role))
            verb_mapping = verb_mappings.setdefault(verb, _VerbMapping(type_name, {}))
            if verb_mapping.type != type_name:
                raise ValueError(
                    f"{verb!r} is already mapped to {verb_mapping.type}. Map each verb to one event type"
                )
            # M2E2's mapping assigns some types a role that only other types have. Skip such roles.
            if role in ontology.events[type_name].role_names:
                verb_mapping.roles[verb_role] = role
    return verb_mappings
