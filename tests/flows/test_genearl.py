"""GenEARL with local models, its baselines, and what is built on it."""

import csv
import html
import json

import numpy as np
import pandas
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from rolecall.core.photos import Photo
from rolecall.errors import RolecallError
from rolecall.models.device import choose_device
from rolecall.models.genearl.cases import Case, sample_shots
from rolecall.models.genearl.local import LocalBackend, LocalModel
from rolecall.models.genearl.prompts import load_prompt
from rolecall.models.genearl.questions import Question
from rolecall.models.genearl.views import ImageView
from rolecall.models.hub import resolve_local_model, resolve_model
from rolecall.utils.hashing import hash_bytes

VISION_MODEL, CHAT_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct", "HuggingFaceTB/SmolLM2-135M-Instruct"
# The prompt "object" is used because this small model answers the prompt "pointed" with its first option.
SMALL_MODEL_SETTINGS = {
    "image_roles": "genearl",
    "vision_model": VISION_MODEL,
    "describe_prompt": "object",
}
BUS, MAN, OTHER_MAN = [20, 230, 800, 750], [50, 400, 245, 900], [220, 405, 345, 860]
TRANSPORT = "Movement:Transport"


@pytest.fixture(scope="module")
def bus_photo(demo):
    file = next(demo.inputs.glob("*.jpg"))
    return Photo(hash_bytes(file.read_bytes()), file, 810, 1080)


@pytest.fixture(scope="module")
def gold_file(bus_photo, tmp_path_factory):
    roles = [{"role": "Vehicle", "box": BUS}, {"role": "Artifact", "box": MAN}]
    image = {
        "path": str(bus_photo.file),
        "boxes": [{"box": BUS}, {"box": MAN}],
        "event": {"type": TRANSPORT, "arguments": roles},
    }
    file = tmp_path_factory.mktemp("genearl") / "bus.jsonl"
    file.write_text(json.dumps({"id": "bus", "images": [image]}))
    return file


@pytest.fixture
def run_extraction(prefect, gold_file):
    import rolecall

    return lambda out=None, **settings: rolecall.extract(
        gold_file, given="events,boxes", out=out, settings=SMALL_MODEL_SETTINGS | settings
    )


@pytest.fixture(scope="module")
def vision_model():
    return LocalModel(resolve_model(VISION_MODEL, "vision_model"), choose_device("auto", "auto"), True)


@pytest.fixture(scope="module")
def grids(vision_model, bus_photo):
    return {ImageView(bus_photo).key: vision_model.encode_view(ImageView(bus_photo))}


def test_boxes_are_labelled_and_changing_the_labeller_reuses_descriptions(run_extraction, page):
    result = run_extraction()
    description = result.arguments.description[0]
    assert (result.arguments.role[0], "bus" in description) == ("Vehicle", True)
    assert result.run["stages"]["encode_views"]["computed"] <= 1
    page.goto((result.folder / "report.html").as_uri() + "#view=events")
    page.get_by_text(description).first.wait_for()

    relabelled_result = run_extraction(labeller_model=CHAT_MODEL, label_prompt="roles", calibrate_labels=True)
    stages = relabelled_result.run["stages"]
    assert (stages["describe_objects"]["computed"], stages["label_roles"]["computed"]) == (0, 3)
    assert relabelled_result.candidates.description.equals(result.candidates.description)


def test_vision_method_does_not_load_the_labeller(run_extraction):
    result = run_extraction(image_roles="vision", labeller_model="no/such-model")
    assert set(result.candidates.role) <= {"Artifact", "Agent", "Vehicle"}
    assert result.run["stages"]["label_roles"]["computed"] == 2
    assert "describe_objects" not in result.run["stages"]


def test_replies_are_batch_invariant(vision_model, grids, bus_photo):
    questions = [
        Question("What is this?", (ImageView(bus_photo, "patches", tuple(box)),), "It is", 10)
        for box in (BUS, MAN, OTHER_MAN)
    ]
    batched_replies = vision_model.generate_replies(questions, grids, 0)
    assert [
        vision_model.generate_replies([question], grids, 0)[0] for question in questions
    ] == batched_replies
    assert len({reply.text for reply in batched_replies}) > 1


def test_optimized_layers_match_reference_layers(bus_photo, monkeypatch):
    def encode_and_generate():
        model = LocalModel(resolve_model(VISION_MODEL, "vision_model"), choose_device("cpu", "auto"), True)
        grid = model.encode_view(ImageView(bus_photo))
        question = Question("What vehicle is this?", (ImageView(bus_photo),), "It is", 3)
        return torch.tensor(grid).float(), model.generate_replies(
            [question], {ImageView(bus_photo).key: grid}, 0
        )[0].text

    optimized_output = encode_and_generate()
    monkeypatch.setattr("rolecall.models.genearl.local.optimize_layers_for_cpu", lambda *_: None)
    reference_output = encode_and_generate()
    assert torch.cosine_similarity(optimized_output[0], reference_output[0]).mean() > 0.99
    assert "bus" in optimized_output[1] and "bus" in reference_output[1]


def test_one_sentence_does_not_end_at_an_initial(vision_model):
    texts = (" a U.", " a U.S.", " a U.S. soldier.", " Mr.")
    assert [vision_model._is_sentence_end(vision_model.tokenizer(text)["input_ids"]) for text in texts] == [
        False,
        False,
        True,
        False,
    ]


def test_special_tokens_in_a_caption_are_removed(vision_model, bus_photo):
    plain_ids, injected_ids = (
        vision_model.encode_prompt(Question(text, (ImageView(bus_photo),)))
        for text in ("A bus", "A<image><ima<image>ge><end_of_utterance> bus")
    )
    added_tokens = vision_model.tokenizer.added_tokens_decoder
    assert [token_id for token_id in injected_ids if token_id in added_tokens] == [
        token_id for token_id in plain_ids if token_id in added_tokens
    ]


def test_choice_likelihoods_match_a_full_forward_pass(monkeypatch):
    monkeypatch.setattr("rolecall.models.genearl.local.CHOICE_BATCH_SIZE", 2)
    model = LocalModel(resolve_model(CHAT_MODEL, "labeller_model"), choose_device("cpu", "float32"), False)
    question = Question("What is the capital of France?", choices=("Paris", "A very small town", "Rome"))
    prompt, expected = model.encode_prompt(question), []
    for choice in question.choices:
        ids = model.tokenizer(choice)["input_ids"]
        logits = model.network(torch.tensor([prompt + ids])).logits[0, len(prompt) - 1 : -1]
        expected.append(float(logits.log_softmax(-1)[range(len(ids)), ids].sum()))
    assert model.score_choices(question, {}).likelihoods == pytest.approx(expected, abs=1e-3)

    replies = []
    LocalBackend(model, lambda _: {}).answer_questions(
        [Question("word " * 9000), Question("Tell a story.", max_tokens=3)], 0, replies.extend
    )
    assert ["too many" in replies[0][1].failure, replies[1][1].failure] == [True, "the reply was truncated"]


def test_local_model_supports_llava(vision_model, bus_photo, tmp_path):
    """Use random weights, because the pretrained LLaVA requires a GPU."""
    import transformers as hf

    layer_config = {
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
    }
    config = hf.LlavaConfig(
        vision_config=hf.CLIPVisionConfig(**layer_config, image_size=56, patch_size=14),
        text_config=hf.LlamaConfig(**layer_config, vocab_size=len(vision_model.tokenizer)),
        image_token_index=vision_model.tokenizer.convert_tokens_to_ids("<image>"),
    )
    hf.LlavaForConditionalGeneration(config).save_pretrained(tmp_path)
    hf.LlavaProcessor(
        hf.CLIPImageProcessor(size={"shortest_edge": 56}, crop_size=56),
        vision_model.tokenizer,
        patch_size=14,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=vision_model.processor.chat_template,
    ).save_pretrained(tmp_path)
    model = LocalModel(resolve_local_model(tmp_path), choose_device("cpu", "float32"), True)
    views = (
        ImageView(bus_photo),
        ImageView(bus_photo, "crop", tuple(MAN)),
        ImageView(bus_photo, "patches", tuple(MAN)),
    )
    grids = {view.encoder_view.key: model.encode_view(view.encoder_view) for view in views}
    assert model.generate_replies([Question("Who?", views, max_tokens=2)], grids, 0)[0].completion_tokens == 2
    crop_reply, patches_reply = (
        model.score_choices(Question("Who?", (view,), choices=("a", "b")), grids) for view in views[1:]
    )
    assert crop_reply.likelihoods != patches_reply.likelihoods


def test_each_view_style_renders_the_expected_region(bus_photo):
    photo_image, crop_image, surroundings_image, marked_image = (
        ImageView(bus_photo, style, MAN).render_image()
        for style in ("photo", "crop", "surroundings", "marked")
    )
    assert crop_image.size == (195, 500)
    assert surroundings_image.size == (370, 750)
    changed_pixels = (
        np.argwhere((np.array(marked_image) != np.array(photo_image)).any(-1))
        * bus_photo.height
        / photo_image.height
    )
    assert [*changed_pixels.min(0)[::-1], *changed_pixels.max(0)[::-1]] == pytest.approx(MAN, abs=5)


@given(st.integers(0, 9), st.integers(0, 5), st.integers(0, 2**31), st.permutations(range(8)))
def test_shots_are_deterministic_and_exclude_the_query_photo(photo_index, count, seed, order):
    def build_case(index):
        return Case(Photo(str(index), None, 1, 1), index % 2, [], [])

    def sample_shot_keys(indices, shot_count):
        sample_shots([case := build_case(photo_index)], list(map(build_case, indices)), shot_count, seed)
        return [shot.photo.key for shot in case.shots]

    shots = sample_shot_keys(order, count)
    assert len(shots) == count and str(photo_index) not in shots
    assert shots == sample_shot_keys(range(8), count + 1)[:count]


def test_contrastive_baseline_trains_only_on_other_photos(run_extraction, gold_file, bus_photo, tmp_path):
    with pytest.raises(RolecallError, match="contains only the photo being labelled"):
        run_extraction(image_roles="contrastive", examples=gold_file)
    (tmp_path / "copy.jpg").write_bytes(bus_photo.file.read_bytes() + b"\0")
    example = json.loads(gold_file.read_text())
    example["images"][0] |= {"path": "copy.jpg"}
    for argument, role in zip(example["images"][0]["event"]["arguments"], ("Agent", "Vehicle"), strict=True):
        argument["role"] = role
    (tmp_path / "examples.jsonl").write_text(json.dumps(example))
    assert run_extraction(image_roles="zero_shot").arguments.role[0] != "Agent"
    assert run_extraction(
        image_roles="contrastive", examples=tmp_path / "examples.jsonl"
    ).arguments.role.tolist() == [
        "Agent",
        "Vehicle",
    ]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("text: Hello", "List `object` under `images`"),
        ("txt: Hello", "Did you mean 'text'"),
        (None, "is not a file"),
    ],
)
def test_invalid_prompt_file_error_states_the_fix(tmp_path, content, expected_message):
    if content:
        (tmp_path / "mine.yaml").write_text(content)
    with pytest.raises(RolecallError, match=expected_message):
        load_prompt("describe", str(tmp_path / "mine.yaml"))


def test_rate_command_exports_descriptions(run_extraction, gold_file, cli, tmp_path):
    result = run_extraction(out=tmp_path / "results")
    process = cli("rate", gold_file, tmp_path / "results", "--out", tmp_path / "rating")
    assert process.returncode == 0, process.stderr
    with (tmp_path / "rating" / "ratings.csv").open(encoding="utf-8-sig") as ratings_file:
        rows = {row["gold_role"]: (row["description"], row["rating"]) for row in csv.DictReader(ratings_file)}
    assert rows == {
        role: (description, "")
        for role, description in zip(("Vehicle", "Artifact"), result.candidates.description, strict=True)
    }
    assert result.events.description[0] in html.unescape((tmp_path / "rating" / "report.html").read_text())


def test_a_grid_without_training_scores_methods(prefect, gold_file, tmp_path):
    from rolecall.flows.ablate import ablate

    variants = {"GenEARL": {}, "baseline": {"image_roles": "zero_shot"}}
    grid = {
        "train": False,
        "test": str(gold_file),
        "trials": ["gold events, gold boxes"],
        "settings": SMALL_MODEL_SETTINGS,
        "variants": variants,
    }
    (tmp_path / "grid.yaml").write_text(json.dumps(grid))
    record = ablate(str(tmp_path / "grid.yaml"), str(tmp_path / "out"))
    scores = pandas.read_parquet(tmp_path / "out" / "ablation.parquet").query("protocol == 'strict'")
    assert scores.variant.tolist() == ["GenEARL", "baseline"]
    assert scores.accuracy.tolist() == scores.recall.tolist() and scores.accuracy.iloc[0] >= 50
    assert "train_heads" not in record["stages"]


def test_distilled_matcher_reproduces_genearl_labels(prefect, bus_photo, tmp_path):
    import rolecall
    from rolecall.flows.distil import distil

    thresholds = {"scene_threshold": 0.1, "object_threshold": 0.95}
    distil(
        [str(bus_photo.file)],
        str(tmp_path / "heads"),
        settings=SMALL_MODEL_SETTINGS | thresholds | {"image_epochs": 60},
    )
    (labelled_image,) = json.loads((tmp_path / "heads" / "model-labelled.jsonl").read_text())["images"]
    result = rolecall.extract(
        bus_photo.file, model=tmp_path / "heads", settings=thresholds | {"image_roles": "mmutf"}
    )
    assert {(argument["role"], *argument["box"]) for argument in labelled_image["event"]["arguments"]} == {
        (row.role, *row.box) for row in result.arguments.itertuples()
    }
