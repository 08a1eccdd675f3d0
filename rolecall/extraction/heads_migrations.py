"""Converts the `model.json` of earlier releases to the current format."""

from typing import Any

from rolecall.extraction.calibration import RAW_ROLES, RAW_TRIGGERS


def migrate_model_card(fields: Any) -> Any:
    """Return the parsed `model.json` in the current format. Invalid content is left to `ModelCard`."""
    match fields:
        case {"format": 1, "settings": dict(settings)} if isinstance(fields.get("thresholds", {}), dict):
            # Format 1 used uncalibrated scores, other default thresholds, and mentions as argument spans.
            thresholds = {**RAW_TRIGGERS, **RAW_ROLES, "trigger_threshold": 0.7, "role_threshold": 0.4}
            return fields | {
                "format": 2,
                "settings": settings | {"argument_spans": "mentions"},
                "thresholds": thresholds | fields.get("thresholds", {}),
            }
    return fields
