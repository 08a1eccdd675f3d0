"""Small stages for tests of the runtime."""

from dataclasses import dataclass, field

import pyarrow as pa

from rolecall.runtime.stage import Stage
from rolecall.utils.hashing import hash_json


@dataclass(frozen=True, eq=False)
class UppercaseWords(Stage):
    cache_parameters: dict = field(default_factory=dict)
    computed_words: list = field(default_factory=list)

    name = "uppercase"
    schema = pa.schema({"uppercase": pa.string()})

    def get_cache_parameters(self):
        return self.cache_parameters

    def get_item_key(self, item):
        return hash_json(item)

    def compute_rows(self, items):
        self.computed_words.extend(items)
        return ({"uppercase": word.upper()} for word in items)


@dataclass(frozen=True, eq=False)
class CallFunction(Stage):
    """Each item is a function that returns an integer."""

    input_table: object = None

    name = "call_function"
    schema = pa.schema({"result": pa.int64()})

    def get_item_key(self, item):
        return hash_json(item.__name__)

    def compute_rows(self, items):
        return ({"result": function()} for function in items)
