"""The command that rebuilds the syntax and coreference heads, on corpora of a few sentences."""

import json

from rolecall.core.syntax_labels import NAME_TAGS
from rolecall.corpora import rams
from rolecall.corpora.coreference import read_marked_passages
from rolecall.corpora.treebank import read_gum
from rolecall.extraction.participants.weights import resolve_participant_weights
from rolecall.models.coreference_head import CoreferenceHead
from rolecall.models.syntax_head import SyntaxHead
from rolecall.models.weights import load_head
from rolecall.training.participants import train_participant_heads
from rolecall.training.syntax import list_lowercase_copies

# Form, tag, parent, relation and entity annotation.
TOKENS = (
    ("Dr.", "NNP", 2, "nmod:desc", "Entity=(1-person-new"),
    ("Ida", "NNP", 4, "nsubj", "_"),
    ("Finch", "NNP", 2, "flat", "Entity=1)"),
    ("sold", "VBD", 0, "root", "_"),
    ("her", "PRP$", 6, "nmod:poss", "Entity=(2-object-new(1-person-giv)"),
    ("car", "NN", 4, "obj", "Entity=2)"),
)


def write_gum(directory):
    rows = (
        f"{number}\t{form}\t_\t_\t{tag}\t_\t{parent}\t{relation}\t_\t{entity}"
        for number, (form, tag, parent, relation, entity) in enumerate(TOKENS, 1)
    )
    block = "\n".join(["# text = Dr. Ida Finch sold her car", *rows])
    directory.mkdir()
    for name in ("held_out", "train"):
        (directory / f"{name}.conllu").write_text(block)
    return directory


def test_gum_labels_are_aligned_to_words(tmp_path):
    document = next(read_gum(write_gum(tmp_path / "gum")))
    labels = document.syntax_labels[0]
    assert labels.parents == [2, 0, 4, 2, 4, 6, 4]
    assert [NAME_TAGS[index] for index in labels.name_tags[:5]] == [
        "outside",
        "outside",
        "begin",
        "inside",
        "outside",
    ]
    assert document.clusters == {4: "1", 19: "1", 23: "2"}


def test_markup_is_removed_from_passages(tmp_path):
    (tmp_path / "passages.txt").write_text("Tom Vale|1 sold his|1 farm|12 today.")
    (document,) = read_marked_passages(tmp_path / "passages.txt")
    assert (document.text, document.clusters) == (
        "Tom Vale sold his farm today.",
        {4: "1", 14: "1", 18: "12"},
    )


def test_lowercase_copy_keeps_the_labels(tmp_path):
    document = next(read_gum(write_gum(tmp_path / "gum")))
    (lowercase_document,) = list_lowercase_copies([document])
    assert "".join(lowercase_document.sentences[0].pieces) == " dr. ida finch sold her car"
    assert lowercase_document.syntax_labels == document.syntax_labels


def test_trained_heads_load(tmp_path):
    write_gum(tmp_path / "gum")
    for name in ("gap", "rams", "wikievents"):
        (tmp_path / name).mkdir()
    (tmp_path / "gap" / "gap-development.tsv").write_text(
        "ID\tText\tPronoun-offset\tA-offset\tA-coref\tB-offset\tB-coref\n"
        "1\tIda Finch told Tom Vale that she had left.\t29\t0\tTRUE\t15\tFALSE\n"
    )
    mention = {"sent_idx": 0, "start": 0, "end": 1, "text": "Troops", "entity_type": "PER"}
    sentence = [[["Troops", 0, 6], ["left", 7, 11]], "Troops left"]
    for split in ("dev", "test"):
        record = {"doc_id": split, "sentences": [sentence], "entity_mentions": [mention]}
        (tmp_path / "wikievents" / f"{split}.jsonl").write_text(json.dumps(record))
    record = {
        "doc_key": "news",
        "sentences": [["Sam", "Roe", "left"]],
        "evt_triggers": [[2, 2, [["movement", 1]]]],
        "gold_evt_links": [],
    }
    (tmp_path / "rams" / "dev.jsonlines").write_text(json.dumps(record))
    (tmp_path / "rams" / rams.MARKER).write_text("movement,<arg1> left,evt001arg01mover\n")
    (tmp_path / "passages.txt").write_text("Tom Vale|1 sold his|1 farm.")
    train_participant_heads(tmp_path, tmp_path / "passages.txt", tmp_path / "heads")
    weights = resolve_participant_weights(tmp_path / "heads")
    for head in (load_head(SyntaxHead, weights.syntax), load_head(CoreferenceHead, weights.coreference)):
        assert all(weight.isfinite().all() for weight in head.state_dict().values())
