"""Serialization of feature arrays into the store's columns: the bytes, the row width and the dtype."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rolecall.cache.store import Table
from rolecall.utils.rows import Row

Vectors = NDArray[np.float16]
# A backbone's hidden states. They are float32, because T5's values overflow float16.
States = NDArray[np.float32]


class Chunk(NamedTuple):
    """The tokens of one sentence that a backbone encodes in one forward pass."""

    ids: list[int]
    # The word index of each token, or -1 for a token that belongs to no word.
    words: list[int]
    word_count: int
    states: States | None = None


def get_tensor_fields(*names: str) -> dict[str, pa.DataType]:
    """Return the columns that `pack_arrays` fills for arrays of these `names`."""
    suffix_types = {"": pa.binary(), "_width": pa.int64(), "_type": pa.string()}
    return {name + suffix: data_type for name in names for suffix, data_type in suffix_types.items()}


_CHUNK_FIELDS = {"tokens": pa.list_(pa.list_(pa.int64())), "word_count": pa.int64()}
VECTORS_SCHEMA = pa.schema(get_tensor_fields("vectors"))
CHUNKS_SCHEMA = pa.schema({"chunks": pa.list_(pa.struct(_CHUNK_FIELDS | get_tensor_fields("states")))})


def pack_arrays(**arrays: NDArray[Any]) -> Row:
    row: Row = {}
    for name, array in arrays.items():
        row |= {name: array.tobytes(), f"{name}_width": array.shape[-1], f"{name}_type": array.dtype.str}
    return row


def _unpack_array(row: Row, name: str) -> NDArray[Any]:
    return np.frombuffer(row[name], row[f"{name}_type"]).reshape(-1, row[f"{name}_width"])


def read_vectors(table: Table, keys: Iterable[str], column: str = "vectors") -> dict[str, NDArray[Any]]:
    """Return a matrix for each of `keys`, with one vector per row."""
    rows = table.read(keys, [column, f"{column}_width", f"{column}_type"])
    return {key: _unpack_array(row, column) for key, row in rows.items()}


def pack_chunks(chunks: Sequence[Chunk]) -> Row:
    return {
        "chunks": [
            {"tokens": [chunk.ids, chunk.words], "word_count": chunk.word_count}
            | ({} if chunk.states is None else pack_arrays(states=chunk.states))
            for chunk in chunks
        ]
    }


def read_sentences(table: Table, keys: Iterable[str]) -> dict[str, Vectors | list[Chunk]]:
    """Return the matcher's input for each key: word vectors, or chunks if it has trainable layers."""
    if not table.cache_parameters["trainable_layers"]:
        return dict(read_vectors(table, keys))
    return {
        key: [
            Chunk(
                chunk["tokens"][0],
                chunk["tokens"][1],
                chunk["word_count"],
                _unpack_array(chunk, "states") if chunk["states"] is not None else None,
            )
            for chunk in row["chunks"]
        ]
        for key, row in table.read(keys).items()
    }
