"""GenEARL's baselines, which assign a crop the role of its nearest sentence, with optional projections."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.cache.features import Vectors

# From appendix B.1, with a higher learning rate and a minimum step count because the towers are frozen.
BATCH_SIZE, STEPS, WARM_UP_STEPS, LEARNING_RATE = 32, 300, 100, 3e-4
LOGIT_SCALE = 100


def build_role_sentence(event_type: str, role: str) -> str:
    """Return the sentence template of the paper's section 4.3 for `event_type` and `role`."""
    return f"An object playing {role} role in the {event_type} event."


class Projections(NamedTuple):
    """The projection matrices for crop vectors and sentence vectors."""

    crops: NDArray[np.float32]
    sentences: NDArray[np.float32]


def find_nearest_sentence(crop: Vectors, sentences: Vectors, projections: Projections | None) -> int:
    crop_vectors, sentence_vectors = crop.astype(np.float32)[0], sentences.astype(np.float32)
    if projections:
        crop_vectors, sentence_vectors = (
            crop_vectors @ projections.crops,
            sentence_vectors @ projections.sentences,
        )
    return int((sentence_vectors @ crop_vectors / np.linalg.norm(sentence_vectors, axis=1)).argmax())


def train_projections(crops: Vectors, sentences: Vectors, seed: int) -> Projections:
    """Train projections contrastively on paired rows of `crops` and `sentences`, from the identity."""
    import torch
    from torch.nn.functional import cross_entropy, normalize
    from transformers import get_cosine_schedule_with_warmup

    inputs = [torch.from_numpy(vectors.astype(np.float32)) for vectors in (crops, sentences)]
    residuals = [torch.zeros(2 * vectors.shape[1:], requires_grad=True) for vectors in inputs]
    optimiser = torch.optim.AdamW(residuals, LEARNING_RATE)
    scheduler = get_cosine_schedule_with_warmup(
        optimiser, WARM_UP_STEPS, step_count := max(STEPS, 5 * len(crops) // BATCH_SIZE)
    )
    rng = np.random.default_rng(seed)
    for _ in range(step_count):
        batch_indices = rng.choice(len(crops), min(BATCH_SIZE, len(crops)), replace=False).tolist()
        crop_vectors, sentence_vectors = (
            normalize(vectors[batch_indices] + vectors[batch_indices] @ residual)
            for vectors, residual in zip(inputs, residuals, strict=True)
        )
        # All crops with an identical sentence are positives for that sentence.
        positive_mask = (inputs[1][batch_indices, None] == inputs[1][batch_indices]).all(-1).float()
        logits, targets = (
            LOGIT_SCALE * crop_vectors @ sentence_vectors.T,
            positive_mask / positive_mask.sum(1, keepdim=True),
        )
        optimiser.zero_grad()
        (cross_entropy(logits, targets) + cross_entropy(logits.T, targets)).backward()
        optimiser.step()
        scheduler.step()
    return Projections(*((torch.eye(len(residual)) + residual).detach().numpy() for residual in residuals))
