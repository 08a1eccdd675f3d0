"""Matching of predictions to gold labels under each protocol, as specified in docs/scoring.md."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Set
from typing import Any, NamedTuple

from rolecall.core.geometry import SAME_BOX_IOU, compute_iou
from rolecall.evaluation.labels import ArgumentLabel, Labels, Link, Scene, Trigger

PROTOCOLS = ("strict", "paper")
MODALITIES = ("text", "image", "multimedia")
TASKS = ("event", "argument")


class MetricKey(NamedTuple):
    protocol: str
    modality: str
    task: str


class MatchResult[Item: (Trigger, Scene, ArgumentLabel, Link)](NamedTuple):
    gold: Set[Item]
    predicted: Set[Item]
    # Each gold item and each prediction is in one pair at most.
    pairs: list[tuple[Item, Item]]


def match_labels(
    gold_labels: Labels, predicted_labels: Labels
) -> Iterator[tuple[MetricKey, MatchResult[Any]]]:
    """Yield the match results by metric. The multimedia argument key occurs twice: for spans and boxes."""
    for protocol in PROTOCOLS:
        is_strict = protocol == "strict"
        yield (
            MetricKey(protocol, "text", "event"),
            match_identical_items(gold_labels.triggers, predicted_labels.triggers),
        )
        yield (
            MetricKey(protocol, "text", "argument"),
            match_spans(gold_labels.spans, predicted_labels.spans, is_strict),
        )
        yield (
            MetricKey(protocol, "image", "event"),
            match_identical_items(gold_labels.scenes, predicted_labels.scenes),
        )
        yield MetricKey(protocol, "image", "argument"), match_boxes(gold_labels.boxes, predicted_labels.boxes)
        if not (gold_labels.links or predicted_labels.links):
            continue
        link_matches = (
            match_identical_items(gold_labels.links, predicted_labels.links)
            if is_strict
            else _match_links_by_either_event(gold_labels.links, predicted_labels.links)
        )
        yield MetricKey(protocol, "multimedia", "event"), link_matches
        correctly_linked_events = {event for link, _ in link_matches.pairs for event in link}
        for match_result in (
            match_spans(
                _select_linked_arguments(gold_labels.spans, gold_labels),
                _select_linked_arguments(predicted_labels.spans, predicted_labels),
                is_strict,
            ),
            match_boxes(
                _select_linked_arguments(gold_labels.boxes, gold_labels),
                _select_linked_arguments(predicted_labels.boxes, predicted_labels),
            ),
        ):
            pairs = [
                pair
                for pair in match_result.pairs
                if not is_strict or pair[1].event in correctly_linked_events
            ]
            yield MetricKey(protocol, "multimedia", "argument"), match_result._replace(pairs=pairs)


def is_same_location(argument: ArgumentLabel, other_argument: ArgumentLabel) -> bool:
    if isinstance(argument.event, Scene):
        return compute_iou(argument.location, other_argument.location) >= SAME_BOX_IOU
    return argument.location == other_argument.location


def match_identical_items[Item: (Trigger, Scene, ArgumentLabel, Link)](
    gold_items: Set[Item], predicted_items: Set[Item]
) -> MatchResult[Item]:
    return MatchResult(gold_items, predicted_items, [(item, item) for item in gold_items & predicted_items])


def match_spans(
    gold_spans: Set[ArgumentLabel], predicted_spans: Set[ArgumentLabel], strict: bool
) -> MatchResult[ArgumentLabel]:
    if strict:
        return match_identical_items(gold_spans, predicted_spans)
    return _match_items_within_groups(
        gold_spans,
        predicted_spans,
        lambda argument: (argument.event.type, argument.role, argument.location),
        is_same_location,
    )


def match_boxes(
    gold_boxes: Set[ArgumentLabel], predicted_boxes: Set[ArgumentLabel]
) -> MatchResult[ArgumentLabel]:
    return _match_items_within_groups(
        gold_boxes, predicted_boxes, lambda argument: (argument.event, argument.role), is_same_location
    )


def _match_links_by_either_event(gold_links: Set[Link], predicted_links: Set[Link]) -> MatchResult[Link]:
    return _match_items_within_groups(
        gold_links,
        predicted_links,
        lambda link: link.scene.type,
        lambda gold_link, predicted_link: (
            gold_link.trigger == predicted_link.trigger or gold_link.scene == predicted_link.scene
        ),
    )


def _select_linked_arguments(arguments: Set[ArgumentLabel], labels: Labels) -> set[ArgumentLabel]:
    linked_events = {event for link in labels.links for event in link}
    return {argument for argument in arguments if argument.event in linked_events}


def _match_items_within_groups[Item: (Trigger, Scene, ArgumentLabel, Link)](
    gold_items: Set[Item],
    predicted_items: Set[Item],
    get_group_key: Callable[[Item], Hashable],
    is_match: Callable[[Item, Item], bool],
) -> MatchResult[Item]:
    """Compute a maximum bipartite matching within each group. Greedy matching would be order-dependent."""
    groups: dict[Hashable, tuple[list[Item], list[Item]]] = defaultdict(lambda: ([], []))
    for side_index, items in enumerate((gold_items, predicted_items)):
        for item in sorted(items):
            groups[get_group_key(item)][side_index].append(item)
    pairs = []
    for gold_group, predicted_group in (group for group in groups.values() if all(group)):
        match_matrix = [
            [is_match(gold_item, predicted_item) for predicted_item in predicted_group]
            for gold_item in gold_group
        ]
        assignment: Any = [(0, 0)]
        if len(gold_group) + len(predicted_group) > 2:
            from scipy.optimize import linear_sum_assignment

            assignment = zip(*linear_sum_assignment(match_matrix, maximize=True), strict=True)
        pairs += [
            (gold_group[row], predicted_group[column])
            for row, column in assignment
            if match_matrix[row][column]
        ]
    return MatchResult(gold_items, predicted_items, pairs)
