"""Training with small pretrained backbones and a few examples."""

import json
import shutil
from functools import partial

import pytest
import torch
from PIL import Image, ImageOps
from support.results import get_computed_counts

import rolecall
from rolecall.cli.demo import get_demo_photo
from rolecall.config.ontology import load_ontology
from rolecall.config.settings import Architecture, load_settings
from rolecall.corpora.inline_markup import parse_line
from rolecall.errors import RolecallError
from rolecall.extraction.heads import Heads
from rolecall.models.candidates import pool_boxes
from rolecall.models.hub import resolve_model
from rolecall.models.template_prompts import build_prompts
from rolecall.models.weights import read_head

SENTENCES = [
    "{Police|1:Agent} {arrested|1=Arrest-Jail} two {men|1:Person} near the {bank}.",
    "A {thief|1:Person} was {held|1=Arrest-Jail} by {guards|1:Agent} in {Leeds|1:Place}.",
    "{Rebels|1:Attacker} {attacked|1=Attack} the {convoy|1:Target}, {officials} said.",
    "The {base|1:Target} was {shelled|1=Attack} by the {army|1:Attacker}.",
]
# The box rules never assign these roles, so predicting them requires training.
BOXES = [([17, 231, 801, 768], "Origin"), ([50, 400, 245, 905], "Vehicle"), ([670, 380, 810, 880], None)]
SMALL_MODEL_SETTINGS = {
    "text_encoder": "google-t5/t5-small",
    "text_layers": 2,
    "patch_encoder": "google/vit-base-patch16-224",
    "width": 32,
    "fewest_steps": 0,
    "text_epochs": 2,
    "image_epochs": 2,
}
MMUTF_SETTINGS = {"image_roles": "mmutf"}


@pytest.fixture(scope="module")
def data_directory(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("data")
    texts = [
        parse_line(line, str(index), load_ontology()).model_dump() for index, line in enumerate(SENTENCES)
    ]
    shutil.copyfile(get_demo_photo(), output_directory / "bus.jpg")
    ImageOps.mirror(Image.open(get_demo_photo())).save(output_directory / "sub.jpg")
    mirrored_boxes = [([810 - box[2], box[1], 810 - box[0], box[3]], role) for box, role in BOXES]
    photos = []
    for name, boxes in (("bus", BOXES), ("sub", mirrored_boxes)):
        event = {
            "type": "Movement:Transport",
            "arguments": [{"role": role, "box": box} for box, role in boxes if role],
        }
        photos.append(
            {
                "id": name,
                "images": [
                    {"path": f"{name}.jpg", "boxes": [{"box": box} for box, _ in boxes], "event": event}
                ],
            }
        )
    for name, documents in (("text", texts), ("photos", photos), ("both", texts + photos)):
        (output_directory / f"{name}.jsonl").write_text("\n".join(map(json.dumps, documents)))
    return output_directory


@pytest.fixture(scope="module")
def small_vit(tmp_path_factory):
    """The first two of the pretrained ViT's twelve layers, for speed."""
    from transformers import AutoImageProcessor, AutoModel

    source, model_directory = (
        resolve_model(SMALL_MODEL_SETTINGS["patch_encoder"], "patch_encoder").path,
        tmp_path_factory.mktemp("vit"),
    )
    AutoModel.from_pretrained(source, num_hidden_layers=2, add_pooling_layer=False).save_pretrained(
        model_directory
    )
    AutoImageProcessor.from_pretrained(source).save_pretrained(model_directory)
    return str(model_directory)


@pytest.fixture
def train(prefect, data_directory, small_vit, tmp_path):
    from rolecall.flows.train import train as flow

    def run_training(
        name="both", out="heads", base_settings=SMALL_MODEL_SETTINGS, recipe=None, store=None, **settings
    ):
        backbone = {"patch_encoder": small_vit} if base_settings else {}
        merged_settings = {**base_settings, **backbone, **settings}
        return flow(
            [str(data_directory / f"{name}.jsonl")],
            str(tmp_path / out),
            store=store,
            recipe=recipe,
            settings=merged_settings,
        )

    return run_training


def extract_roles(data_directory, model, name="both"):
    result = rolecall.extract(
        data_directory / f"{name}.jsonl", model=model, given="events,mentions,boxes", settings=MMUTF_SETTINGS
    )
    return sorted(
        zip(result.arguments.doc_id, result.arguments.role, result.arguments.text.fillna(""), strict=True)
    )


TEXT_ROLES = [
    (str(index), argument.role, document.text[argument.start : argument.end])
    for index, document in enumerate(parse_line(line, "line", load_ontology()) for line in SENTENCES)
    for argument in document.events[0].arguments
]
PHOTO_ROLES = [(name, role, "") for name in ("bus", "sub") for role in ("Origin", "Vehicle")]


def read_matcher_weights(model_directory):
    return read_head(Heads(model_directory).weights["matcher"])[0]


def test_status_uses_the_builtin_backbone_with_heads_on_another_encoder(train, tmp_path):
    train("text", trainable_layers=1)
    document = parse_line("Police did not {arrest|1=Arrest-Jail} the mayor.", "a", load_ontology())
    (tmp_path / "a.jsonl").write_text(document.model_dump_json())
    result = rolecall.extract(tmp_path / "a.jsonl", model=tmp_path / "heads", given="events")
    assert list(result.events.status) == ["negated"]
    assert result.run["models"]["text_encoder"]["name"] == "google-t5/t5-small"
    assert result.run["models"]["builtin_text_encoder"]["name"] == "FacebookAI/roberta-base"


@pytest.mark.slow
def test_full_fine_tuning_with_paper_recipe_fits_both_modalities(train, data_directory, tmp_path):
    steps = {"text_epochs": 2, "fewest_steps": 120, "image_epochs": 80, "learning_rate": 1e-3}
    train(recipe="paper", mentions="head", dropout=0, validation_share=0, **steps)
    assert extract_roles(data_directory, tmp_path / "heads") == sorted(TEXT_ROLES + PHOTO_ROLES)
    from transformers import T5Model

    trained_weights, pretrained_model = (
        read_matcher_weights(tmp_path / "heads"),
        T5Model.from_pretrained(resolve_model(SMALL_MODEL_SETTINGS["text_encoder"], "").path),
    )
    for prefix, pretrained_module in (
        ("sentence_states.top.network", pretrained_model.encoder),
        ("queries.decoder", pretrained_model.decoder),
    ):
        initial_weights = pretrained_module.block[0].layer[0].SelfAttention.q.weight.half()
        assert not torch.equal(
            trained_weights[f"{prefix}.block.0.layer.0.SelfAttention.q.weight"], initial_weights
        )


TEXT, PHOTO, QUERIES = {"sentence_states", "spans"}, {"photo_states", "boxes.project", "boxes"}, {"queries"}


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("joint", [TEXT | PHOTO | QUERIES]),
        ("image_locked", [TEXT | QUERIES | {"boxes"}]),
        ("text_then_image", [TEXT | QUERIES, PHOTO]),
        ("image_then_text", [PHOTO | QUERIES, TEXT]),
    ],
)
def test_each_strategy_updates_only_its_modules(train, monkeypatch, strategy, expected):
    from rolecall.training.loop import Trainer

    changed_modules, fit_head = [], Trainer.fit_head

    def fit_and_record_changes(trainer, name, head, *args, **options):
        initial_weights = {key: weight.clone() for key, weight in head.named_parameters()}
        fit_head(trainer, name, head, *args, **options)
        keys = [
            key for key, weight in head.named_parameters() if not torch.equal(weight, initial_weights[key])
        ]
        if name.startswith("matcher"):
            changed_modules.append(
                {"boxes.project" if key.startswith("boxes.project") else key.split(".")[0] for key in keys}
            )
            assert not [key for key in keys if "embed" in key or "decoder.block.4" in key]

    monkeypatch.setattr(Trainer, "fit_head", fit_and_record_changes)
    train(strategy=strategy, trainable_layers=1, query_model="decoder")
    assert changed_modules == expected


@pytest.mark.parametrize("name", ["google-t5/t5-small", "FacebookAI/roberta-base"])
def test_frozen_and_trainable_layers_reproduce_the_text_encoder(name):
    from rolecall.models.device import Device
    from rolecall.models.states import SentenceStates
    from rolecall.models.text_encoder import TextEncoder

    model, sentences = (
        resolve_model(name, "text_encoder"),
        [[" Police", " came", "."], [" They", " re", "-", "arrested", " Xiaoyu", "."]],
    )
    encoder = TextEncoder(model, 3, Device("cpu", half=False))
    trainable_layers = SentenceStates(Architecture(text_layers=3, trainable_layers=1), model).eval()
    words, attention_mask = trainable_layers.compute_states(
        list(encoder.encode_frozen_layers(sentences, 64, 1)), torch.device("cpu")
    )
    for expected, actual, mask in zip(
        encoder.encode_sentences(sentences, 64), words, attention_mask, strict=True
    ):
        torch.testing.assert_close(actual[mask].half(), torch.from_numpy(expected), atol=2e-3, rtol=2e-3)


def test_frozen_and_trainable_layers_reproduce_the_image_encoder(small_vit):
    from rolecall.models.device import Device
    from rolecall.models.image_encoder import ImageEncoder
    from rolecall.models.states import PhotoStates

    model, images = resolve_model(small_vit, "patch_encoder"), [Image.open(get_demo_photo())]
    encoder = ImageEncoder(model, Device("cpu", half=False))
    ((_, expected),) = encoder.encode_images(images)
    for layers in (1, "all"):
        trainable_layers = PhotoStates(Architecture(trainable_layers=layers), model).eval()
        states, _ = trainable_layers.compute_states(
            list(encoder.encode_frozen_layers(images, layers)), torch.device("cpu")
        )
        torch.testing.assert_close(states[0].half(), torch.from_numpy(expected), atol=2e-3, rtol=2e-3)


def test_training_resumes_from_a_checkpoint_and_is_deterministic(train, monkeypatch, tmp_path):
    from rolecall.training import matcher

    compute_loss, steps, failing_step = matcher._compute_loss, [], [None]

    def count_and_compute_loss(*args):
        if len(steps) == failing_step[0]:
            raise MemoryError
        steps.append(None)
        return compute_loss(*args)

    monkeypatch.setattr(matcher, "_compute_loss", count_and_compute_loss)
    run_training = partial(train, text_epochs=4, validation_share=0.3, tune_thresholds=True)
    run_training(out="whole")
    total_step_count, failing_step[0] = len(steps), 2 * len(steps) - 1
    with pytest.raises(MemoryError):
        run_training(store=str(tmp_path / "store"))
    steps.clear()
    run_training(out="resumed", store=str(tmp_path / "store"))
    assert 0 < len(steps) < total_step_count / 2
    assert not list((tmp_path / "store").glob("checkpoints/*/*"))
    revisions = [
        {name: weights.revision for name, weights in Heads(tmp_path / out).weights.items()}
        for out in ("whole", "resumed")
    ]
    assert revisions[0] == revisions[1]
    assert set(Heads(tmp_path / "whole").card.thresholds) >= {"role_threshold", "box_threshold"}
    run_training(out="other", seed=1)
    assert Heads(tmp_path / "other").weights["matcher"].revision != revisions[0]["matcher"]


@pytest.mark.parametrize(
    "variant",
    [
        {"cross_attention": False, "box_pooling": "mean"},
        {"shared_queries": False, "box_pooling": "roi", "template_style": "enriched"},
        {"query_model": "prototypes", "box_features": False},
    ],
    ids=str,
)
def test_architecture_variant_fits_the_data_and_reuses_encodings(train, data_directory, tmp_path, variant):
    train(out="base")
    record = train(text_epochs=30, image_epochs=40, learning_rate=5e-3, dropout=0, **variant)
    assert {"encode_text", "encode_images"}.isdisjoint(get_computed_counts(record))
    assert get_computed_counts(record)["train_heads"] == 1
    assert extract_roles(data_directory, tmp_path / "heads") == sorted(TEXT_ROLES + PHOTO_ROLES)


def test_training_on_photos_only_preserves_the_builtin_text_weights(train, data_directory, tmp_path):
    record = train("photos", base_settings={}, image_epochs=60)
    assert "built-in" in " ".join(record["summary"])
    assert extract_roles(data_directory, tmp_path / "heads", "photos") == PHOTO_ROLES
    trained_weights = read_matcher_weights(tmp_path / "heads")
    assert all(
        torch.equal(trained_weights[name], weight) for name, weight in read_matcher_weights(None).items()
    )


def test_trained_heads_extract_their_training_events_from_raw_text(train, data_directory, tmp_path):
    train("text", base_settings={})
    result = rolecall.extract(data_directory / "text.jsonl", model=tmp_path / "heads")
    assert list(result.events.text) == ["arrested", "held", "attacked", "shelled"]
    assert sorted(
        zip(result.arguments.doc_id, result.arguments.role, result.arguments.text, strict=True)
    ) == sorted(TEXT_ROLES)


@pytest.mark.parametrize(
    ("settings", "expected_message"),
    [
        ({"text_encoder": "google-t5/t5-small"}, "were trained with 'FacebookAI/roberta-base'"),
        ({"template_style": "enriched"}, "were trained with 'standard'"),
        (MMUTF_SETTINGS, "not trained on photos"),
    ],
)
def test_heads_reject_incompatible_settings(settings, expected_message):
    with pytest.raises(RolecallError, match=expected_message):
        Heads().bind_settings(load_settings(None, settings))


def test_heads_of_a_newer_format_are_rejected(tmp_path):
    card = shutil.copytree(Heads().directory, tmp_path / "heads") / "model.json"
    card.write_text(json.dumps({**json.loads(card.read_text()), "format": 3}))
    with pytest.raises(RolecallError, match="newer Rolecall"):
        Heads(card.parent)


def test_invalid_label_error_includes_file_and_line(prefect, data_directory, tmp_path):
    from rolecall.flows.train import train

    (invalid_file := tmp_path / "bad.jsonl").write_text(
        (data_directory / "text.jsonl").read_text().replace("Attacker", "Atacker")
    )
    with pytest.raises(RolecallError, match=r"bad\.jsonl:3: .*'Atacker'\. Did you mean 'Attacker'"):
        train([str(invalid_file)], str(tmp_path / "out"))


@pytest.mark.parametrize(
    ("architecture_settings", "expected_text"),
    [
        ({}, "entity met at place."),
        ({"template_style": "concatenated", "template_names_type": True}, "contact meet: entity place"),
        ({"template_style": "enriched"}, "entity (Who takes part) met at place (Where they meet)."),
    ],
)
def test_template_style_determines_prompt_text_and_role_ranges(architecture_settings, expected_text):
    passage, roles = build_prompts(load_ontology(), Architecture(**architecture_settings))["Contact:Meet"]
    assert passage.text == expected_text
    assert {role: expected_text[slice(*passage.get_offsets(words))] for role, words in roles.items()} == {
        "Entity": "entity",
        "Place": "place",
    }


def test_pool_boxes_pools_the_covered_patches():
    patches = torch.arange(16.0).reshape(4, 4, 1)
    patches[1, 3] = 99
    box = [[0.3, 0.3, 0.7, 0.7]]
    assert pool_boxes(patches, box, "max").item() == 10
    assert pool_boxes(patches, box, "mean").item() == (5 + 6 + 9 + 10) / 4
    assert 7.5 < pool_boxes(patches, box, "roi").item() < 10
    assert pool_boxes(patches, [[1, 1, 1, 1]], "max").item() == 15


def test_training_adds_an_event_type_without_false_triggers(prefect, tmp_path):
    from rolecall.flows.train import train

    (ontology := tmp_path / "mine.yaml").write_text(
        'events: {"Business:Acquire": {template: "[Buyer] bought [Company] from [Seller].", triggers: [buy]}}'
    )
    lines = [
        "{Alda|1:Buyer} {bought|1=Acquire} {Brix|1:Company} from {Corven|1:Seller} last year.",
        "The {bank|1:Buyer} {acquired|1=Acquire} a small {insurer|1:Company} from its {founders|1:Seller}.",
        "{Dunmore|1:Company} was {purchased|1=Acquire} by {Elko|1:Buyer}.",
    ]
    documents = [parse_line(line, line, load_ontology(ontology)).model_dump_json() for line in lines]
    (tmp_path / "gold.jsonl").write_text("\n".join(documents))
    train([str(tmp_path / "gold.jsonl")], str(tmp_path / "heads"), ontology=str(ontology))
    (tmp_path / "a.txt").write_text("Siemens bought a factory from Bosch for $2 million. It rained in Rome.")
    result = rolecall.extract(tmp_path / "a.txt", model=tmp_path / "heads")
    assert list(zip(result.events.event_type, result.events.text, strict=True)) == [
        ("Business:Acquire", "bought")
    ]
    roles = dict(zip(result.arguments.text, result.arguments.role, strict=True))
    assert roles == {"Siemens": "Buyer", "factory": "Company", "Bosch": "Seller"}
