"""The stages that query a generative model. Each distinct question is sent once, and no failure is stored."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from threading import Lock
from typing import Literal

import pyarrow as pa

from rolecall.cache.features import Vectors, read_vectors
from rolecall.cache.store import Table
from rolecall.models.genearl.questions import Backend, Question, Reply
from rolecall.models.genearl.replies import get_reply_error, strip_reasoning
from rolecall.models.genearl.views import ImageView
from rolecall.models.specs import ModelSpec, get_model_spec
from rolecall.runtime.stage import CacheParameters, Stage, WriteShard
from rolecall.utils.hashing import hash_json

type ModelRole = Literal["vision", "labeller"]
# Endpoint replies are billed, so only this version invalidates them. Increment it when a request changes.
REQUEST_VERSION = "1"


@dataclass(frozen=True, eq=False)
class QueryModel(Stage[Question]):
    stage_name: str
    model_role: ModelRole
    # Rows are immutable, so the replacement for an unusable stored reply is stored under a second key.
    is_replacement: bool = field(default=False, kw_only=True)
    # The last failed reply of each question without a usable reply, by key. Set while the stage runs.
    failures: dict[str, Reply] = field(default_factory=dict, kw_only=True)

    schema = pa.schema({"text": pa.string(), "likelihoods": pa.list_(pa.float64())})
    is_distributed = False

    @property
    def name(self) -> str:
        return self.stage_name

    @abstractmethod
    def create_backend(self, questions: Sequence[Question]) -> Backend: ...

    def get_item_key(self, item: Question) -> str:
        return hash_json(item.key, "replacement") if self.is_replacement else item.key

    def compute_items(self, items: Mapping[str, Question], write_shard: WriteShard) -> None:
        lock = Lock()

        def receive_replies(replies: Sequence[tuple[Question, Reply]]) -> None:
            with lock:
                rows = {}
                for question, raw_reply in replies:
                    key, reply = self.get_item_key(question), strip_reasoning(raw_reply)
                    self.token_counts.update(prompt=reply.prompt_tokens, completion=reply.completion_tokens)
                    if failure := get_reply_error(question, reply):
                        self.failures[key] = reply._replace(failure=failure)
                    else:
                        self.failures.pop(key, None)
                        rows[key] = {"text": reply.text, "likelihoods": list(reply.likelihoods)}
                write_shard(rows.items())

        backend, pending_keys = self.create_backend(list(items.values())), list(items)
        for attempt in range(1 + self.settings.reply_retries):
            if pending_keys:
                backend.answer_questions([items[key] for key in pending_keys], attempt, receive_replies)
            pending_keys = [
                key for key in pending_keys if key in self.failures and self.failures[key].is_retryable
            ]


@dataclass(frozen=True, eq=False)
class QueryEndpoint(QueryModel):
    """Requests a reply to each question from an OpenAI-compatible endpoint."""

    # The number of distinct questions, including those with a stored reply.
    question_count: int = 0

    def get_version(self) -> CacheParameters:
        return {"code": REQUEST_VERSION}

    def get_cache_parameters(self) -> CacheParameters:
        return {"url": self._get_setting("url").rstrip("/"), "model": self._get_setting("model")}

    def create_backend(self, questions: Sequence[Question]) -> Backend:
        from rolecall.models.genearl.endpoint import Endpoint

        return Endpoint(
            self.model_role,
            self._get_setting("url"),
            self._get_setting("model"),
            worker_count=self.settings.endpoint_requests,
            timeout=self.settings.endpoint_timeout,
            max_retries=self.settings.endpoint_retries,
            has_succeeded=len(questions) < self.question_count,
        )

    def _get_setting(self, suffix: str) -> str:
        return str(getattr(self.settings, f"{self.model_role}_{suffix}"))


@dataclass(frozen=True, eq=False)
class QueryLocalModel(QueryModel):
    """Generates a reply to each question with a local model."""

    # Runs `EncodeViews`. Only the views of questions without a stored reply are encoded.
    encode_views: Callable[[Iterable[ImageView]], Table]

    resource = "gpu"

    def get_required_models(self) -> list[ModelSpec]:
        return [get_model_spec(self.settings, f"{self.model_role}_model")]

    def create_backend(self, questions: Sequence[Question]) -> Backend:
        from rolecall.models.genearl.local import LocalBackend, load_local_model

        is_vision_model = self.model_role == "vision"
        views = [view.encoder_view for question in questions for view in question.views]
        read_grids: Callable[[list[str]], Mapping[str, Vectors]] = (
            partial(read_vectors, self.encode_views(views)) if is_vision_model else lambda _: {}
        )
        model = load_local_model(self.models[f"{self.model_role}_model"], self.load_device(), is_vision_model)
        return LocalBackend(model, read_grids)
