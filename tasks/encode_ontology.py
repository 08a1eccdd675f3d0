from dataclasses import dataclass

from rolecall.tasks.encode_text import EncodeText


@dataclass(frozen=True, eq=False)
class EncodeOntology(EncodeText):
    """Computes a vector for each word of the templates, descriptions and example triggers."""

    name = "encode_ontology"
