"""Fits the weights of the `GENERIC_*` scorers of rolecall/incidents/scoring.py on ECB+'s training topics.

python benchmarks/incident_weights.py [STORE]
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np
from harness import DATA
from incidents import extract_ecb_records, split_ecb_records
from scipy.special import expit

from rolecall.corpora import ecbplus
from rolecall.incidents import clustering
from rolecall.incidents.article_blocks import compare_mentions
from rolecall.incidents.scoring import GENERIC_ARTICLE_SCORER, GENERIC_COLLECTION_SCORER

NEWTON_STEPS, L2_PENALTY = 9, 1.0


def extract_mentions(records, store):
    """Return the mentions that a run on `records` passes to `complete_reports`, by document id."""
    with (
        tempfile.TemporaryDirectory() as directory,
        patch.object(clustering, "complete_reports", wraps=clustering.complete_reports) as complete_reports,
    ):
        extract_ecb_records(records, Path(directory), store)
    return {call.args[0][0].event["doc_id"]: call.args[0] for call in complete_reports.call_args_list}


def fit_weights(blocks, labels, scorer, *, within_articles):
    """Return the logistic regression of coreference on the features of `scorer`, over `blocks`."""
    inputs, targets = [], []
    for mentions in blocks:
        features, has_conflict, _ = compare_mentions([mentions])
        keys = [
            (mention.event["doc_id"], mention.event["start"], mention.event["end"]) for mention in mentions
        ]
        doc_ids, incidents = np.array([key[0] for key in keys]), np.array([labels[key] for key in keys])
        mask = np.tril((doc_ids[:, None] == doc_ids) == within_articles, -1) & ~has_conflict[0]
        inputs.append(
            np.stack([np.ones(mask.sum()), *(features[name][0][mask] for name in scorer.weights)], 1)
        )
        targets.append((incidents[:, None] == incidents)[mask])
    inputs, targets = np.concatenate(inputs), np.concatenate(targets)
    weights = np.zeros(inputs.shape[1])
    for _ in range(NEWTON_STEPS):
        probabilities = expit(inputs @ weights)
        hessian = inputs.T * (probabilities * (1 - probabilities)) @ inputs + L2_PENALTY * np.eye(
            len(weights)
        )
        weights -= np.linalg.solve(hessian, inputs.T @ (probabilities - targets) + L2_PENALTY * weights)
    return dict(zip(["bias", *scorer.weights], weights.round(1).tolist(), strict=True))


def print_weights(records, mentions_by_document):
    labels = {
        (record["id"], event["start"], event["end"]): event["incident"]
        for record in records
        for event in record["events"]
    }
    # Each topic has two stories, whose file names end with `ecb` and `ecbplus`.
    stories = defaultdict(list)
    for record in records:
        stories[record["topic"], record["id"].endswith("plus")] += mentions_by_document.get(record["id"], [])
    print(fit_weights(mentions_by_document.values(), labels, GENERIC_ARTICLE_SCORER, within_articles=True))
    print(fit_weights(stories.values(), labels, GENERIC_COLLECTION_SCORER, within_articles=False))


if __name__ == "__main__":
    training_records = split_ecb_records(list(ecbplus.read_records(DATA / "ecbplus")))["training topics"]
    print_weights(training_records, extract_mentions(training_records, sys.argv[1] if sys.argv[1:] else None))
