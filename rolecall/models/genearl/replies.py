"""Parses a model's reply. An ambiguous reply is a failure."""

import re

from rolecall.models.genearl.questions import Question, Reply

_REFUSAL_PATTERN = re.compile(
    r"\W*(i['’]?m sorry|i am sorry|sorry,|i apologi[sz]e|as an ai|i (can['’]?t|cannot|won['’]t)\b(?! see)"
    r"|i(['’]m| am) (unable|not able))",
    re.IGNORECASE,
)
# "Object 2: Agent", "2. **Agent**", "- Role of object 2 = Agent (he wears a uniform)"
_NUMBERED_ANSWER_PATTERN = re.compile(
    r"^[^\w\n]*+(?:[a-z ]*object\W*)?(\d+)[^\w\n]+(.+)$", re.IGNORECASE | re.MULTILINE
)
_REASONING_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)


def has_reasoning_tag(text: str) -> bool:
    return bool(_REASONING_TAG.search(text))


def strip_reasoning(reply: Reply) -> Reply:
    """Remove `<think>` blocks from `reply.text`. An unclosed block is a failure."""
    if not has_reasoning_tag(reply.text):
        return reply
    first_segment, *remaining_parts = _REASONING_TAG.split(reply.text)
    segments, is_inside_block = [first_segment], False
    for closing_slash, segment in zip(remaining_parts[::2], remaining_parts[1::2], strict=True):
        if closing_slash:
            # Some chat templates put the opening tag in the prompt.
            if not is_inside_block:
                segments.clear()
            segments.append(segment)
        is_inside_block = not closing_slash
    if is_inside_block:
        return reply._replace(text="", failure=reply.failure or "the reply ends inside a <think> block")
    return reply._replace(text="".join(segments).strip())


def get_reply_error(question: Question, reply: Reply) -> str:
    """Return the reason that `reply` is unusable, or an empty string."""
    if reply.failure or question.uses_likelihoods:
        return reply.failure
    if not re.search(r"\w", reply.text.removeprefix(question.reply_prefix)):
        return "the reply was empty"
    if _REFUSAL_PATTERN.match(reply.text):
        return "the model refused"
    try:
        parse_choices(question, reply.text)
    except ValueError as error:
        return str(error)
    return ""


def parse_choices(question: Question, text: str) -> list[int]:
    """Return the index in `question.choices` of each of the `question.answer_count` answers in `text`."""
    choice_indices = {_normalize_name(choice): index for index, choice in enumerate(question.choices)}
    answers_by_number: dict[int, set[str]] = {}
    for answer_number, answer_text in _NUMBERED_ANSWER_PATTERN.findall(text):
        answers_by_number.setdefault(int(answer_number), set()).add(answer_text)
    if question.answer_count == 1 and not answers_by_number:
        answers_by_number[1] = {text.strip().split("\n")[0]}
    indices = []
    for answer_number in range(1, question.answer_count + 1):
        if len(answers_by_number.get(answer_number, ())) != 1:
            raise ValueError(
                f"the reply has no single answer for number {answer_number} of {question.answer_count}"
            )
        (answer_text,) = answers_by_number[answer_number]
        # An explanation may follow the name.
        matching_names = [
            _normalize_name(name)
            for name in (answer_text, re.split(r" \(| [-–—] ", answer_text)[0])
            if _normalize_name(name) in choice_indices
        ]
        if not matching_names:
            raise ValueError(
                f"the reply contains {answer_text.strip()[:60]!r}, which is not among the choices"
            )
        indices.append(choice_indices[matching_names[0]])
    return indices


def _normalize_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()
