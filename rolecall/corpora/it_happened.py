"""It Happened (Rudinger, White and Van Durme 2018), as JSON Lines by Jiang and de Marneffe (2021)."""

from pathlib import Path
from typing import Any

from rolecall.core.statuses import NON_FACTUAL_STATUSES
from rolecall.corpora.corpus import Tokens, parse_lines
from rolecall.corpora.status_labels import StatusLabel, StatusSentence

# Ratings range from -3 to 3. Annotators disagree on predicates whose absolute rating is below this.
MIN_ABSOLUTE_RATING = 1.5
# The corpus rates habits as having happened.
POSITIVE_STATUSES = ("happened", "general")


def read_it_happened(path: Path) -> list[StatusSentence]:
    """Read the sentences of one split with an absolute rating of at least `MIN_ABSOLUTE_RATING`."""
    return [sentence for sentence in parse_lines(path, _parse_record) if sentence.labels]


def _parse_record(record: dict[str, Any]) -> StatusSentence:
    tokens = Tokens(record["text"].split(" "))
    labels = [
        StatusLabel(
            **tokens.get_span(*target["span1"]),
            statuses=POSITIVE_STATUSES if target["label"] > 0 else NON_FACTUAL_STATUSES,
        )
        for target in record["targets"]
        if abs(target["label"]) >= MIN_ABSOLUTE_RATING
    ]
    return StatusSentence(tokens.text, labels)
