"""The three stages that train heads share the name `train_heads`."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa

from rolecall.cache.features import read_sentences, read_vectors
from rolecall.cache.store import Store, Table
from rolecall.config.settings import Architecture, TrainingSettings
from rolecall.models.hub import ResolvedModel
from rolecall.models.specs import ModelSpec, get_model_spec
from rolecall.models.template_prompts import TemplatePrompt, build_prompts
from rolecall.runtime.stage import Stage
from rolecall.tasks.fill_templates import get_backbone_arguments, list_matcher_backbones
from rolecall.training.labels import CorpusView
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row

if TYPE_CHECKING:
    from rolecall.training.loop import Trainer

# The seed offset between ensemble members, so that consecutive `seed` values share no member.
MEMBER_SEED_STRIDE = 1009


@dataclass(frozen=True, eq=False)
class TrainHead(Stage[int]):
    """Trains each ensemble member of a head. An item is the index of a member."""

    # The store that checkpoints are written to.
    store: Store
    views: Sequence[CorpusView]
    initial_weights: ResolvedModel | None

    name = "train_heads"
    schema = pa.schema(
        {
            "weights": pa.binary(),
            # The number of training examples, by head component and by view key.
            "examples": pa.map_(pa.string(), pa.map_(pa.string(), pa.int64())),
            "thresholds": pa.map_(pa.string(), pa.float64()),
        }
    )
    resource = "gpu"
    max_shard_size = 1
    is_distributed = False

    @abstractmethod
    def describe_training_data(self) -> object:
        """Return the labels and settings that the weights depend on, as a JSON value."""

    @abstractmethod
    def fit_head(self, trainer: Trainer) -> Row: ...

    def get_seed(self, member_index: int) -> int:
        return self.settings.seed + member_index * MEMBER_SEED_STRIDE

    def get_item_key(self, item: int) -> str:
        initial_revision = self.initial_weights and self.initial_weights.revision
        return hash_json(self.describe_training_data(), initial_revision, self.get_seed(item))

    def compute_rows(self, items: Sequence[int]) -> Iterator[Row]:
        from rolecall.training.loop import Trainer

        for member_index in items:
            checkpoint_key = hash_json(self.describe_table(), self.get_item_key(member_index))
            trainer = Trainer(
                self.load_device(), self.get_seed(member_index), self.store, f"checkpoints/{checkpoint_key}"
            )
            row = self.fit_head(trainer)
            trainer.delete_checkpoints()
            yield row


@dataclass(frozen=True, eq=False)
class TrainTriggerHead(TrainHead):
    """Trains each ensemble member of the trigger head."""

    features: Table
    phrases: Table

    def describe_training_data(self) -> object:
        return [(view.text_key, view.ontology and view.ontology.trigger_key) for view in self.views]

    def fit_head(self, trainer: Trainer) -> Row:
        from rolecall.training.fit import fit_triggers

        sentences = (sentence for view in self.views for sentence in view.sentences)
        phrases = (phrase for view in self.views if view.ontology for phrase in view.ontology.passages)
        vectors = read_vectors(self.features, (sentence.passage.key for sentence in sentences))
        vectors |= read_vectors(self.phrases, (phrase.key for phrase in phrases))
        return fit_triggers(self.views, vectors, self.initial_weights, trainer)


@dataclass(frozen=True, eq=False)
class TrainMentionHead(TrainHead):
    """Trains the mention head."""

    features: Table

    def describe_training_data(self) -> object:
        return [view.text_key for view in self.views]

    def fit_head(self, trainer: Trainer) -> Row:
        from rolecall.training.fit import fit_mentions

        sentences = (sentence for view in self.views for sentence in view.sentences)
        keys = (sentence.passage.key for sentence in sentences if sentence.mentions is not None)
        return fit_mentions(self.views, read_vectors(self.features, keys), self.initial_weights, trainer)


@dataclass(frozen=True, eq=False)
class TrainMatcher(TrainHead):
    """Trains each ensemble member of the matcher."""

    phrases: Table
    sentences: Table | None
    photos: Table | None
    # Candidates for the sentences that have no labelled mentions. None if every phrase is a candidate.
    mentions: Table | None

    def get_required_models(self) -> list[ModelSpec]:
        patch_encoder = [get_model_spec(self.settings, "patch_encoder")] if self.photos else []
        return [*list_matcher_backbones(self.settings, self.photos is not None), *patch_encoder]

    def describe_training_data(self) -> object:
        return (
            [
                (view.text_key, view.photo_key, {name: prompt.key for name, prompt in prompts.items()})
                for view, prompts in self._list_view_prompts()
            ],
            self.settings.select_group(Architecture).model_dump(exclude={"text_encoder", "patch_encoder"}),
            self.settings.select_group(TrainingSettings).model_dump(),
        )

    def fit_head(self, trainer: Trainer) -> Row:
        from rolecall.models.states import get_image_feature_size
        from rolecall.training.fit import fit_matcher
        from rolecall.training.roles import build_photo_examples, build_text_examples

        view_prompts = self._list_view_prompts()
        prompt_vectors = read_vectors(
            self.phrases, (prompt.passage.key for _, prompts in view_prompts for prompt in prompts.values())
        )
        text_data, photo_data, photo_feature_count = [], [], 0
        if self.sentences:
            sentences = [sentence for view in self.views for sentence in view.sentences if sentence.events]
            states = read_sentences(self.sentences, (sentence.passage.key for sentence in sentences))
            mentions = None
            if self.mentions:
                rows = self.mentions.read(
                    sentence.passage.key for sentence in sentences if sentence.mentions is None
                )
                mentions = {
                    key: [(start, end) for start, end in row["mentions"]] for key, row in rows.items()
                }
            text_data = [
                (view, examples)
                for view, prompts in view_prompts
                if (examples := build_text_examples(view, prompts, prompt_vectors, states, mentions))
            ]
        if self.photos:
            photo_keys = (labelled_photo.photo.key for view in self.views for labelled_photo in view.photos)
            patches = read_vectors(self.photos, photo_keys, "patches")
            photo_data = [
                (view, examples)
                for view, prompts in view_prompts
                if (examples := build_photo_examples(view, prompts, prompt_vectors, patches))
            ]
            photo_feature_count = get_image_feature_size(self.models["patch_encoder"])
        backbone_specs = list_matcher_backbones(self.settings, self.photos is not None)
        backbones = get_backbone_arguments(
            {spec.setting: self.models[spec.setting] for spec in backbone_specs}
        )
        return fit_matcher(
            text_data,
            photo_data,
            self.settings,
            backbones,
            photo_feature_count,
            self.initial_weights,
            trainer,
        )

    def _list_view_prompts(self) -> list[tuple[CorpusView, Mapping[str, TemplatePrompt]]]:
        return [(view, build_prompts(view.ontology, self.settings)) for view in self.views if view.ontology]
