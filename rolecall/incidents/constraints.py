"""The properties that all events of an incident must agree on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rolecall.incidents.signatures import hash_text
from rolecall.utils.rows import Row

# A positive code for each of `CONSTRAINT_NAMES`, or 0 if it is unknown. Two events conflict if a code is
# known in both and differs. It is a plain tuple, because that is several times faster to pickle.
type Constraints = tuple[int, ...]

CONSTRAINT_NAMES = ("year", "month", "day", "country", "admin1", "town", "scope")
DAY_INDEX = CONSTRAINT_NAMES.index("day")
_DATE_SLICE, _PLACE_SLICE = slice(0, 3), slice(3, 6)
UNKNOWN_SCOPE, SINGLE_SCOPE, TOTAL_SCOPE = range(3)


def build_constraints(event: Row, scope: int) -> Constraints:
    year, month, day, *_ = *map(int, (event.get("event_date") or "0").split("-")), 0, 0
    # In an undated article, "on Monday" conflicts with any date and any other weekday.
    if not year and (weekday := event.get("unresolved_weekday")):
        year = hash_text(weekday[:3])
    # A town of the user's gazetteer may have no GeoNames id.
    town = event.get("geo_precision") == "town" and f"{event['place_name']} {event['geonames_id']}"
    places = [
        hash_text(name) if name else 0 for name in (event.get("country_code"), event.get("admin1"), town)
    ]
    return year, month, day, *places, scope


def merge_constraints(constraints: Sequence[Constraints]) -> Constraints:
    """Return the known codes of `constraints`, no two of which conflict."""
    return constraints[0] if len(constraints) == 1 else tuple(map(max, *constraints, strict=True))


def complete_constraints(constraints: Constraints, defaults: Constraints) -> Constraints:
    """Return `constraints`, with the date of `defaults` if it has none, and likewise the place."""
    date, place = constraints[_DATE_SLICE], constraints[_PLACE_SLICE]
    return (
        *(date if any(date) else defaults[_DATE_SLICE]),
        *(place if any(place) else defaults[_PLACE_SLICE]),
        constraints[-1],
    )


def have_conflict(first: Constraints, second: Constraints) -> bool:
    return any(code and other and code != other for code, other in zip(first, second, strict=True))


def compare_constraints(
    blocks: Sequence[Sequence[Constraints]],
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return the conflicts [block, row, column], and the known equal codes [code, block, row, column]."""
    codes = np.array(blocks).transpose(2, 0, 1).copy()
    rows, columns = codes[..., None], codes[:, :, None]
    is_known = (rows != 0) & (columns != 0)
    is_equal = is_known & (rows == columns)
    return (is_known != is_equal).any(0), is_equal
