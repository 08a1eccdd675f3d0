"""Areas and overlaps of boxes."""

from collections.abc import Sequence

# The minimum IoU at which a box matches a gold box.
SAME_BOX_IOU = 0.5


def compute_area(box: Sequence[float]) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])


def compute_iou(first: Sequence[float], second: Sequence[float]) -> float:
    intersection_area = compute_area([*map(max, first[:2], second[:2]), *map(min, first[2:], second[2:])])
    return (
        intersection_area / (compute_area(first) + compute_area(second) - intersection_area)
        if intersection_area
        else 0.0
    )
