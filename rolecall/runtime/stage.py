"""The interface of a pipeline stage. docs/contributing.md shows how to add one."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from itertools import batched
from typing import TYPE_CHECKING, ClassVar, Literal

import pyarrow as pa
from pydantic import JsonValue

from rolecall.cache.store import Table
from rolecall.config.settings import Settings
from rolecall.core.collection import Sentence
from rolecall.core.events import DocumentBatch
from rolecall.errors import RolecallError
from rolecall.extraction.heads import Heads
from rolecall.models.device_resolution import ResolvedDevice
from rolecall.models.hub import ResolvedModel
from rolecall.models.specs import ModelSpec
from rolecall.runtime.fingerprint import compute_fingerprint
from rolecall.utils.rows import Row

if TYPE_CHECKING:
    from rolecall.models.device import Device

type Resource = Literal["cpu", "gpu"]
type CacheParameters = Mapping[str, JsonValue]
# Writes pairs of key and row to the stage's table, as one shard.
type WriteShard = Callable[[Iterable[tuple[str, Row]]], None]


@dataclass(frozen=True, eq=False)
class Stage[Item](ABC):
    """Computes one cached row for each item. A subclass is a frozen dataclass of the stage's inputs.

    The table is identified by the stage's version, its models' revisions, its device, the id of each field
    that is a `Table`, and `get_cache_parameters()`. `run_stage` sets `models` and `device`.
    """

    settings: Settings
    _: KW_ONLY
    # By setting, the models of `get_required_models()`.
    models: Mapping[str, ResolvedModel] = field(default_factory=dict)
    # None unless `resource` is gpu.
    device: ResolvedDevice | None = None
    # The tokens that a generative model has read and written, for the run's statistics.
    token_counts: Counter[str] = field(default_factory=Counter)

    # Whether shards go to Ray's workers when `ray_address` is set.
    is_distributed: ClassVar[bool] = True
    # Whether a Ray worker needs the content of the photos in its items.
    opens_photos: ClassVar[bool] = False

    @property
    @abstractmethod
    def name(self) -> str:
        """The name in the store, in `run.json` and in Prefect."""

    @property
    @abstractmethod
    def schema(self) -> pa.Schema:
        """The columns of a row."""

    @property
    def resource(self) -> Resource:
        """gpu if the stage runs on the device that the settings `device` and `precision` select."""
        return "cpu"

    @property
    def max_shard_size(self) -> int | None:
        """A limit on the items in a shard, besides the setting `shard_size`."""
        return None

    def get_required_models(self) -> list[ModelSpec]:
        return []

    def get_cache_parameters(self) -> CacheParameters:
        """Return the settings and other inputs that change the result of every item."""
        return {}

    @abstractmethod
    def get_item_key(self, item: Item) -> str:
        """Return a digest of all the content of `item` that its row depends on."""

    def compute_rows(self, items: Sequence[Item]) -> Iterator[Row]:
        """Yield a row for each of `items`, in order. No row may depend on the other items."""
        raise NotImplementedError(f"{type(self).__name__} must define compute_rows or compute_items.")

    def get_input_keys(self, item: Item) -> Iterable[str]:
        """Return the keys that `item` reads from input tables, so that a Ray worker needs no index."""
        return [self.get_item_key(item)]

    def get_input_tables(self) -> dict[str, Table]:
        values = {stage_field.name: getattr(self, stage_field.name) for stage_field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, Table)}

    def get_version(self) -> CacheParameters:
        fingerprint = compute_fingerprint(type(self).__module__, type(self).__name__)
        return {"code": fingerprint.code_digest, **fingerprint.get_library_versions()}

    def describe_table(self) -> dict[str, object]:
        """Return the parameters that the rows depend on besides their items. Their hash is the table id."""
        return {
            **self.get_version(),
            **({"models": [model.revision for model in self.models.values()]} if self.models else {}),
            **({"device": list(self.device)} if self.device else {}),
            **{name: table.id for name, table in self.get_input_tables().items()},
            **self.get_cache_parameters(),
        }

    def split_into_shards(self, items: Mapping[str, Item]) -> Iterator[dict[str, Item]]:
        shard_size = min(self.max_shard_size or self.settings.shard_size, self.settings.shard_size)
        return map(dict, batched(items.items(), shard_size, strict=False))

    def compute_items(self, items: Mapping[str, Item], write_shard: WriteShard) -> None:
        """Compute and write `items`, by key. Override it if rows arrive out of order or may fail."""
        for shard in self.split_into_shards(items):
            write_shard(zip(shard, self.compute_rows(list(shard.values())), strict=True))

    def load_device(self) -> Device:
        """Return the PyTorch device for `self.device`. Raise if its dtype differs from the resolved one."""
        from rolecall.models.device import choose_device

        assert self.device, "load_device needs resource = 'gpu'"
        device = choose_device(self.device.name, self.device.precision)
        if str(device.dtype) != f"torch.{self.device.dtype}":
            raise RolecallError(
                f"This run computes in {self.device.dtype}, but one of its GPUs would use {device.dtype}. "
                "Use --set precision=float32."
            )
        return device


@dataclass(frozen=True, eq=False)
class Annotator[Item](Stage[Item]):
    """A stage that adds columns to the output tables. Register it in tasks/annotators.py."""

    heads: Heads
    # The word vectors of the sentences of `select_sentences()`, or None if it selects none. They come from
    # `BUILTIN_BACKBONE` (tasks/encode_builtin_text.py), whichever backbone `heads` use.
    features: Table | None = None

    # By output table (documents, events or arguments), the added columns.
    output_columns: ClassVar[Mapping[str, pa.Schema]]

    def select_sentences(self, batch: DocumentBatch) -> Iterable[Sentence]:
        """Return the sentences whose word vectors `compute_rows` reads from `features`."""
        return ()

    @abstractmethod
    def select_items(self, batch: DocumentBatch) -> Iterable[Item]: ...

    def set_default_annotations(self, batch: DocumentBatch) -> None:
        """Set the values that need no row. It runs before `set_annotations`, even if there are no items."""

    @abstractmethod
    def set_annotations(self, batch: DocumentBatch, rows: Table) -> None:
        """Copy values from `rows` into the `annotations` of the batch's articles, events or candidates."""
