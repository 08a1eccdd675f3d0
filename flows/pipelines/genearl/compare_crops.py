from collections.abc import Sequence

import numpy as np

from rolecall.cache.features import read_vectors
from rolecall.cache.store import Table
from rolecall.core.photos import Crop
from rolecall.errors import RolecallError
from rolecall.models.contrast import Projections, build_role_sentence, find_nearest_sentence
from rolecall.models.genearl.cases import Case, Participant
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import run_stage
from rolecall.tasks.encode_crops import EncodeCrops
from rolecall.tasks.encode_phrases import EncodePhrases, read_phrase_vectors
from rolecall.tasks.fit_contrastive_maps import FitContrastiveMaps

# Cross-validation: a photo that is also an example is labelled by projections trained on the other folds.
FOLD_COUNT = 5


def compare_crops(
    context: RunContext, cases: Sequence[Case], examples: Sequence[Case]
) -> dict[Participant, str]:
    """Return the role of each crop's nearest sentence, with projections trained on any `examples`."""
    comparisons = {
        participant: (
            Crop(case.photo, participant.detection.box),
            [build_role_sentence(case.event.name, role.name) for role in participant.roles],
        )
        for case in cases
        for participant in case.objects
    }
    example_pairs = [
        (Crop(case.photo, participant.detection.box), build_role_sentence(case.event.name, participant.role))
        for case in examples
        for participant in case.objects
        if participant.role
    ]
    crop_table = run_stage(
        context, EncodeCrops(context.settings), [crop for crop, _ in (*comparisons.values(), *example_pairs)]
    )
    sentences = [
        *(sentence for _, role_sentences in comparisons.values() for sentence in role_sentences),
        *(sentence for _, sentence in example_pairs),
    ]
    phrase_table = run_stage(context, EncodePhrases(context.settings), sentences)
    folds_by_photo = {
        key: index % FOLD_COUNT
        for index, key in enumerate(sorted({crop.photo.key for crop, _ in example_pairs}))
    }

    def get_fold(crop: Crop) -> int:
        return folds_by_photo.get(crop.photo.key, FOLD_COUNT)

    roles = {}
    for fold_index in range(FOLD_COUNT + 1):
        if fold_comparisons := {
            participant: comparison
            for participant, comparison in comparisons.items()
            if get_fold(comparison[0]) == fold_index
        }:
            training_pairs = [pair for pair in example_pairs if get_fold(pair[0]) != fold_index]
            if example_pairs and not training_pairs:
                raise RolecallError(
                    "`examples` contains only the photo being labelled. Add other labelled photos."
                )
            projections = (
                _train_projections(context, training_pairs, crop_table, phrase_table)
                if training_pairs
                else None
            )
            crop_vectors, sentence_vectors = (
                read_vectors(crop_table, (crop.key for crop, _ in fold_comparisons.values())),
                read_phrase_vectors(phrase_table, sentences),
            )
            for participant, (crop, role_sentences) in fold_comparisons.items():
                role_index = find_nearest_sentence(
                    crop_vectors[crop.key],
                    np.concatenate([sentence_vectors[sentence] for sentence in role_sentences]),
                    projections,
                )
                roles[participant] = participant.roles[role_index].name
    return roles


def _train_projections(
    context: RunContext, training_pairs: Sequence[tuple[Crop, str]], crop_table: Table, phrase_table: Table
) -> Projections:
    stage = FitContrastiveMaps(context.settings, crop_table, phrase_table)
    table, key = run_stage(context, stage, [training_pairs]), stage.get_item_key(training_pairs)
    return Projections(*(read_vectors(table, [key], column)[key] for column in Projections._fields))
