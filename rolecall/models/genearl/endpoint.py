"""The backend for a model served by an OpenAI-compatible endpoint."""

import base64
import io
import os
import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from string import ascii_uppercase
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import openai
from openai.types.chat import ChatCompletion

from rolecall.errors import RolecallError
from rolecall.models.genearl.questions import TRUNCATED_REPLY, Question, Reply, ReplyCallback
from rolecall.models.genearl.replies import has_reasoning_tag
from rolecall.models.genearl.views import ImageView
from rolecall.utils.urls import build_loopback_mounts

OPENAI_HOST = "api.openai.com"
TOP_TOKENS = 20
# The log-probability of a letter that is not among the top tokens.
MISSING_TOKEN_LOGPROB = -30.0
# The run stops after this many consecutive failed requests.
MAX_FAILURES = 12
# Added to the token limit of a reasoning model, and doubled with each attempt.
REASONING_TOKENS = 8192
# Added after two truncated replies: without an opening tag, only the closing tag identifies reasoning.
REASONING_PROBE_TOKENS = 1024
ERROR_FINISH_REASONS = ("error", "abort", "cancelled", "insufficient_system_resource")
_TOKEN_LIMIT_ERROR = re.compile(r"max_\w{0,11}tokens|context (length|size|window)", re.IGNORECASE)


class Endpoint:
    def __init__(
        self,
        model_role: str,
        url: str,
        model: str,
        *,
        worker_count: int,
        timeout: float,
        max_retries: int,
        has_succeeded: bool,
    ) -> None:
        self.url, self.model, self.worker_count = url, model, worker_count
        self.is_openai = urlsplit(url).hostname == OPENAI_HOST
        # `OPENAI_API_KEY` is sent only to `OPENAI_HOST`.
        variable_names = [f"ROLECALL_{model_role.upper()}_API_KEY", *["OPENAI_API_KEY"] * self.is_openai]
        self.key_variable = next(filter(os.environ.get, variable_names), variable_names[-1])
        self._key = os.environ.get(self.key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise RolecallError(
                f"{self.key_variable} contains a non-ASCII or control character. Set it to a valid key."
            )
        self.client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",
            timeout=timeout,
            max_retries=max_retries,
            http_client=openai.DefaultHttpxClient(mounts=build_loopback_mounts(url)),
        )
        if not self.is_openai:
            self.client.organization = self.client.project = None
            # The library reads OPENAI_CUSTOM_HEADERS for every host, and has no parameter to disable that.
            self.client._custom_headers = {}
        # The API does not describe a model's parameters, so its responses update these.
        self._accepts_temperature, self._is_reasoning_model = True, False
        self._token_limit_parameter = "max_completion_tokens" if self.is_openai else "max_tokens"
        self._truncation_counts: Counter[Question] = Counter()
        self._failure_count, self._has_succeeded = 0, has_succeeded

    def answer_questions(
        self, questions: Sequence[Question], attempt: int, on_replies: ReplyCallback
    ) -> None:
        stop_event = Event()

        def process_question(question: Question) -> None:
            try:
                if not stop_event.is_set():
                    on_replies([(question, self._request_reply(question, attempt))])
            except BaseException:
                stop_event.set()
                raise

        with ThreadPoolExecutor(self.worker_count) as executor:
            try:
                # Send the first request alone, so that an invalid key or model name costs one request.
                for batch in (questions[:1], questions[1:]):
                    for future in as_completed(
                        [executor.submit(process_question, question) for question in batch]
                    ):
                        future.result()
            finally:
                # The executor waits for in-flight requests on exit, so that billed replies are stored.
                stop_event.set()

    def _request_reply(self, question: Question, attempt: int) -> Reply:
        had_reasoning_budget = self._is_reasoning_model
        try:
            completion = self._create_completion(question, attempt)
        except openai.AuthenticationError:
            cause = "rejected the key in" if self._key else "requires an API key. Set"
            raise RolecallError(f"{self.url} {cause} {self.key_variable}.") from None
        except openai.NotFoundError as error:
            raise RolecallError(
                f"{self.url} has no model {self.model!r}, or no chat API: {self._describe_error(error)}. "
                "Check the name, and that the URL ends in /v1."
            ) from None
        except (openai.APIError, ValueError) as error:
            if type(error) is openai.APIConnectionError and not self._was_connected(error):
                raise RolecallError(f"{self.url} can't be reached. Is its server running?") from None
            # If other requests have succeeded, these statuses are specific to this request.
            is_request_rejected = self._has_succeeded and getattr(error, "status_code", None) in (
                400,
                403,
                413,
                422,
            )
            return self._record_failure(
                self._describe_error(error), is_endpoint_fault=not is_request_rejected
            )
        if not isinstance(completion, ChatCompletion):
            return self._record_failure("the response is not a chat completion")
        if reported_error := _get_reported_error(completion):
            # The status was 200, so the client has not retried.
            reply = self._record_failure(self._describe_error(reported_error))._replace(is_retryable=True)
        elif not completion.choices:
            reply = self._record_failure("the response is not a chat completion")
        else:
            self._failure_count, self._has_succeeded = 0, True
            reply = self._parse_completion(question, completion)
            if reply.failure == TRUNCATED_REPLY:
                self._truncation_counts[question] += 1
            # Hidden reasoning can exhaust the token limit before any text.
            if _has_reasoning(completion) or (reply.failure == TRUNCATED_REPLY and not reply.text):
                self._is_reasoning_model = True
                if reply.failure == TRUNCATED_REPLY and not had_reasoning_budget:
                    reply = self._request_reply(question, attempt)
        usage = completion.usage
        return reply._replace(
            prompt_tokens=reply.prompt_tokens + ((usage and usage.prompt_tokens) or 0),
            completion_tokens=reply.completion_tokens + ((usage and usage.completion_tokens) or 0),
        )

    def _create_completion(self, question: Question, attempt: int) -> object:
        """Resend the request while the endpoint rejects a parameter that can be adapted."""
        reasoning_tokens = self._get_reasoning_budget(question, attempt)
        while True:
            request = self._build_request(question, attempt, reasoning_tokens)
            try:
                return self.client.chat.completions.create(**request)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                message = str(error).lower()
                if "temperature" in request and "temperature" in message:
                    self._accepts_temperature = False
                elif "max_tokens" in request and "max_completion_tokens" in message and "support" in message:
                    self._token_limit_parameter = "max_completion_tokens"
                elif "output limit was reached" in message and not self._is_reasoning_model:
                    self._is_reasoning_model = True
                    reasoning_tokens = self._get_reasoning_budget(question, attempt)
                elif reasoning_tokens and _TOKEN_LIMIT_ERROR.search(message):
                    reasoning_tokens = reasoning_tokens // 2 if reasoning_tokens > 256 else 0
                else:
                    raise

    def _get_reasoning_budget(self, question: Question, attempt: int) -> int:
        if question.uses_likelihoods:
            return 0
        if self._is_reasoning_model:
            return REASONING_TOKENS << attempt
        return REASONING_PROBE_TOKENS if self._truncation_counts[question] >= 2 else 0

    def _build_request(self, question: Question, attempt: int, reasoning_tokens: int) -> dict[str, Any]:
        text, logprob_options = question.text, {}
        if question.uses_likelihoods:
            if len(question.choices) > len(ascii_uppercase):
                raise RolecallError(
                    f"An endpoint can score at most 26 choices, not {len(question.choices)}. "
                    "Use --set labelling=joint."
                )
            choice_lines = [
                f"{letter}) {choice}"
                for letter, choice in zip(ascii_uppercase, question.choices, strict=False)
            ]
            text = "\n".join([text, *choice_lines, "Reply with the letter alone."])
            logprob_options = {"logprobs": True, "top_logprobs": TOP_TOKENS}
        content = [*map(_build_image_part, question.views), {"type": "text", "text": text}]
        # An endpoint can't stop at the end of a sentence, so `one_sentence` doubles the token limit.
        max_reply_tokens = (
            1 if question.uses_likelihoods else question.max_tokens << attempt + question.one_sentence
        )
        return {
            "model": self.model,
            "messages": [{"role": "user", "content": content if question.views else text}],
            **({"temperature": 0.7 if attempt else 0} if self._accepts_temperature else {}),
            self._token_limit_parameter: max_reply_tokens + reasoning_tokens,
            **logprob_options,
        }

    def _parse_completion(self, question: Question, completion: ChatCompletion) -> Reply:
        choice = completion.choices[0]
        if choice.finish_reason == "content_filter" or getattr(choice.message, "refusal", None):
            return Reply(failure="the model refused")
        if not question.uses_likelihoods:
            text = self._redact_key(str(getattr(choice.message, "content", None) or "")).strip()
            return Reply(text, failure=TRUNCATED_REPLY if choice.finish_reason == "length" else "")
        if _has_reasoning(completion):
            raise RolecallError(
                f"{self.model!r} is a reasoning model, so its first token is not a choice. "
                "Use --set labelling=joint."
            )
        if not choice.logprobs or not choice.logprobs.content:
            raise RolecallError(f"{self.url} returns no log-probabilities. Use --set labelling=joint.")
        top_logprobs = choice.logprobs.content[0].top_logprobs
        letter_logprobs = [
            [entry.logprob for entry in top_logprobs if entry.token.strip(" ()") == letter]
            for letter in ascii_uppercase[: len(question.choices)]
        ]
        if not any(letter_logprobs):
            return Reply(failure="the reply contains none of the choices", is_retryable=False)
        return Reply(
            likelihoods=[
                float(np.logaddexp.reduce([MISSING_TOKEN_LOGPROB, *logprobs])) for logprobs in letter_logprobs
            ]
        )

    def _record_failure(self, cause: str, *, is_endpoint_fault: bool = True) -> Reply:
        self._failure_count += is_endpoint_fault
        if self._failure_count >= MAX_FAILURES:
            raise RolecallError(
                f"{MAX_FAILURES} consecutive requests to {self.url} failed, the last with: {cause}. "
                "The replies received so far are stored."
            ) from None
        # The client has already retried any transient error.
        return Reply(failure=f"the request failed: {cause}", is_retryable=False)

    @staticmethod
    def _was_connected(error: Exception) -> bool:
        return type(error.__cause__).__name__ != "ConnectError"

    def _describe_error(self, error: Exception | str) -> str:
        return " ".join(self._redact_key(str(error)).split())[:300].rstrip(".")

    def _redact_key(self, text: str) -> str:
        """Redact the API key, which some servers echo. A key under 8 characters is a placeholder."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _get_reported_error(completion: ChatCompletion) -> str:
    """Return the error in a response with status 200, or an empty string."""
    choices = (completion.choices or [])[:1]
    for source in (completion, *choices):
        if error := getattr(source, "error", None):
            return str(error)
    if choices and choices[0].finish_reason in ERROR_FINISH_REASONS:
        return f"its finish_reason is {choices[0].finish_reason!r}"
    return ""


def _has_reasoning(completion: ChatCompletion) -> bool:
    message = completion.choices[0].message
    token_details = completion.usage and completion.usage.completion_tokens_details
    return bool(
        getattr(token_details, "reasoning_tokens", None)
        or any(getattr(message, field, None) for field in ("reasoning", "reasoning_content"))
        or has_reasoning_tag(str(getattr(message, "content", None)))
    )


def _build_image_part(view: ImageView) -> dict[str, Any]:
    view.render_image().save(buffer := io.BytesIO(), "JPEG", quality=90)
    data_url = "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()
    return {"type": "image_url", "image_url": {"url": data_url}}
