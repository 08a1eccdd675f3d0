from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rolecall.cache.features import VECTORS_SCHEMA, pack_arrays
from rolecall.models.genearl.views import ImageView
from rolecall.models.specs import ModelSpec, get_model_spec
from rolecall.runtime.stage import Stage
from rolecall.utils.rows import Row


@dataclass(frozen=True, eq=False)
class EncodeViews(Stage[ImageView]):
    """Computes the local vision model's patch vectors for each photo or crop. All prompts share them."""

    name = "encode_views"
    schema = VECTORS_SCHEMA
    resource = "gpu"
    max_shard_size = 8
    is_distributed = False

    def get_required_models(self) -> list[ModelSpec]:
        return [get_model_spec(self.settings, "vision_model")]

    def get_item_key(self, item: ImageView) -> str:
        return item.key

    def compute_rows(self, items: Sequence[ImageView]) -> Iterator[Row]:
        from rolecall.models.genearl.local import load_local_model

        model = load_local_model(self.models["vision_model"], self.load_device(), True)
        return (pack_arrays(vectors=model.encode_view(view)) for view in items)
