"""The request and reply types that the local and endpoint backends share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from rolecall.models.genearl.views import ImageView
from rolecall.utils.hashing import hash_json


class Question(NamedTuple):
    text: str
    views: tuple[ImageView, ...] = ()
    # A prefix of the reply, which keeps a small local model on topic.
    reply_prefix: str = ""
    max_tokens: int = 64
    one_sentence: bool = False
    # The reply has a likelihood per choice if `answer_count` is 0, otherwise `answer_count` choices as text.
    choices: tuple[str, ...] = ()
    answer_count: int = 0

    @property
    def key(self) -> str:
        return hash_json(self._replace(views=()), [view.key for view in self.views])

    @property
    def uses_likelihoods(self) -> bool:
        return bool(self.choices) and not self.answer_count


class Reply(NamedTuple):
    text: str = ""
    # The log-probability of each choice.
    likelihoods: Sequence[float] = ()
    failure: str = ""
    # Whether a retry could succeed.
    is_retryable: bool = True
    prompt_tokens: int = 0
    completion_tokens: int = 0


TRUNCATED_REPLY = "the reply was truncated"
# Receives replies as they complete. It may be called from any thread.
ReplyCallback = Callable[[Sequence[tuple[Question, Reply]]], None]


class Backend(Protocol):
    def answer_questions(
        self, questions: Sequence[Question], attempt: int, on_replies: ReplyCallback
    ) -> None:
        """Pass the replies to `on_replies`. `attempt` starts at 0; retries increase the token limit."""
        ...
