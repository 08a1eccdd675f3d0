"""The backend for a local transformers vision or language model."""

import gc
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from math import isqrt
from typing import Any, NamedTuple, cast

import torch
import transformers
from PIL import Image
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torchvision.ops import roi_align
from transformers.modeling_outputs import BaseModelOutputWithPooling

from rolecall.cache.features import Vectors
from rolecall.errors import RolecallError
from rolecall.models.backbones import load_pretrained
from rolecall.models.device import Device
from rolecall.models.genearl.questions import TRUNCATED_REPLY, Question, Reply, ReplyCallback
from rolecall.models.genearl.smolvlm import optimize_layers_for_cpu
from rolecall.models.genearl.views import ImageView
from rolecall.models.hub import ResolvedModel

BATCH_SIZE = 32
CHOICE_BATCH_SIZE = 32
# The default for a model without `max_position_embeddings`, such as T5.
MAX_PROMPT_TOKENS = 4096
# A period after an initial or a title does not end a sentence.
_ABBREVIATION = re.compile(r"\b([A-Z]|Mrs?|Ms|Dr|St|Gen|Gov|Sen|Rep|Lt|Col|Sgt)\.$")
# The encoded patch grid of each view, by `ImageView.key`.
PatchGrids = Mapping[str, Vectors]


class LocalModel:
    def __init__(self, model: ResolvedModel, device: Device, is_vision_model: bool) -> None:
        config = load_pretrained(transformers.AutoConfig, model.path)
        if is_vision_model != hasattr(config, "vision_config"):
            expected_type = (
                "a vision model, such as SmolVLM or LLaVA"
                if is_vision_model
                else "a language model, such as Flan-T5"
            )
            raise RolecallError(f"{model.name!r} has the wrong model type. Specify {expected_type}.")
        auto_class = (
            transformers.AutoModelForImageTextToText
            if is_vision_model
            else transformers.AutoModelForSeq2SeqLM
            if config.is_encoder_decoder
            else transformers.AutoModelForCausalLM
        )
        self.name, self.device, self.seq2seq = model.name, device, config.is_encoder_decoder
        self.network = load_pretrained(auto_class, model.path, dtype=device.dtype).to(device.name)
        optimize_layers_for_cpu(self.network.eval().requires_grad_(False), device)
        self.max_prompt_tokens = getattr(
            config.get_text_config(), "max_position_embeddings", MAX_PROMPT_TOKENS
        )
        self.processor = load_pretrained(
            transformers.AutoProcessor if is_vision_model else transformers.AutoTokenizer, model.path
        )
        self.tokenizer = self.processor.tokenizer if is_vision_model else self.processor
        if is_vision_model and hasattr(
            image_processor := self.processor.image_processor, "do_image_splitting"
        ):
            image_processor.do_image_splitting, image_processor.size = (
                False,
                type(image_processor.size)(**image_processor.max_image_size),
            )
        self.stop_ids = self.network.generation_config.eos_token_id or self.tokenizer.eos_token_id
        self.stop_ids = self.stop_ids if isinstance(self.stop_ids, list) else [self.stop_ids]
        # Tokenization is cached, because the objects of one event type share a prompt.
        self._tokenize = lru_cache(256)(self._tokenize_text)

    def encode_view(self, view: ImageView) -> Vectors:
        """Return the patch vectors of `view` in row-major order."""
        image = view.render_image()
        # Resize without cropping, so that box coordinates map to patches by scaling alone.
        inputs = self.processor.image_processor([image.resize(2 * (max(image.size),))], return_tensors="pt")
        pixels = inputs["pixel_values"].to(self.device.name, self.device.dtype)
        output = self.network.model.get_image_features(pixels, return_dict=True)
        patches = (output.last_hidden_state if self._connector else output.pooler_output)[0]
        if isqrt(len(patches)) ** 2 != len(patches):
            raise RolecallError(f"{self.name} has no square grid of patches. Use it through vision_url.")
        grid: Vectors = patches.half().cpu().numpy()
        return grid

    def generate_replies(self, questions: Sequence[Question], grids: PatchGrids, attempt: int) -> list[Reply]:
        """Generate a reply per question. The prompts must have equal lengths, as they are not padded."""
        first_question, inputs = questions[0], self._build_inputs(questions, grids)
        prompt_token_count = inputs["input_ids"].shape[1]
        reply_offset = 1 if self.seq2seq else prompt_token_count

        def get_reply_length(token_ids: list[int]) -> int | None:
            for token_count, token_id in enumerate(token_ids, 1):
                if token_id in self.stop_ids or (
                    first_question.one_sentence and self._is_sentence_end(token_ids[:token_count])
                ):
                    return token_count
            return None

        def get_finished_mask(output_ids: Tensor, *_: object, **__: object) -> Tensor:
            finished_flags = [
                get_reply_length(token_ids) is not None for token_ids in output_ids[:, reply_offset:].tolist()
            ]
            return torch.tensor(finished_flags, device=output_ids.device)

        output_ids = self.network.generate(
            **inputs,
            do_sample=False,
            max_new_tokens=first_question.max_tokens << attempt,
            stopping_criteria=[get_finished_mask],
            pad_token_id=self.stop_ids[0],
            # A small model's reply is usually truncated because it repeats itself.
            repetition_penalty=1 + 0.2 * attempt,
        )
        replies = []
        for question, token_ids in zip(questions, output_ids[:, reply_offset:].tolist(), strict=True):
            reply_length = get_reply_length(token_ids)
            text = self.tokenizer.decode(token_ids[:reply_length], skip_special_tokens=True)
            replies.append(
                Reply(
                    (text if self.seq2seq else question.reply_prefix + text).strip(),
                    failure="" if reply_length else TRUNCATED_REPLY,
                    prompt_tokens=prompt_token_count,
                    completion_tokens=reply_length or len(token_ids),
                )
            )
        return replies

    def _is_sentence_end(self, token_ids: list[int]) -> bool:
        return token_ids[-1] in self._sentence_end_ids and not _ABBREVIATION.search(
            self.tokenizer.decode(token_ids)
        )

    def score_choices(self, question: Question, grids: PatchGrids) -> Reply:
        """Return the log-likelihood of each choice of `question`, encoding the prompt once."""
        inputs = self._build_inputs([question], grids)
        if self.seq2seq:
            choice_token_ids = self.tokenizer(list(question.choices))["input_ids"]
            prompt_output = self.network.get_encoder()(**inputs)[0]
        else:
            # A choice needs a leading space unless the prompt ends in whitespace.
            separator = "" if self._render_prompt(question)[-1].isspace() else " "
            spaced_choices = [separator + choice for choice in question.choices]
            choice_token_ids = self.tokenizer(spaced_choices, add_special_tokens=False)["input_ids"]
            prompt_output = self.network(**inputs, use_cache=True, logits_to_keep=1)
        likelihoods: list[float] = []
        for batch_start in range(0, len(choice_token_ids), CHOICE_BATCH_SIZE):
            batch = [
                torch.tensor(token_ids)
                for token_ids in choice_token_ids[batch_start : batch_start + CHOICE_BATCH_SIZE]
            ]
            target_ids = pad_sequence(batch, batch_first=True, padding_value=-100).to(self.device.name)
            logits = self._compute_choice_logits(prompt_output, target_ids)
            losses = torch.nn.functional.cross_entropy(logits.float().mT, target_ids, reduction="none")
            likelihoods += (-losses.sum(1)).tolist()
        return Reply(likelihoods=likelihoods, prompt_tokens=inputs["input_ids"].shape[1])

    def encode_prompt(self, question: Question) -> list[int]:
        return self._tokenize(self._render_prompt(question), len(question.views))

    def _tokenize_text(self, prompt: str, image_count: int) -> list[int]:
        has_no_chat_template = not getattr(self.processor, "chat_template", None)
        if not image_count:
            return list(self.tokenizer(prompt, add_special_tokens=has_no_chat_template)["input_ids"])
        # The processor needs images only to count their tokens.
        placeholder_images = [[Image.new("RGB", (32, 32))] * image_count]
        has_bos_token = bool(self.tokenizer.bos_token) and prompt.startswith(self.tokenizer.bos_token)
        inputs = self.processor(
            text=[prompt], images=placeholder_images, add_special_tokens=not has_bos_token
        )
        return list(map(int, inputs["input_ids"][0]))

    def _compute_choice_logits(self, prompt_output: Any, target_ids: Tensor) -> Tensor:
        if self.seq2seq:
            encoder_outputs = (prompt_output.expand(len(target_ids), -1, -1),)
            return cast(Tensor, self.network(encoder_outputs=encoder_outputs, labels=target_ids).logits)
        prompt_output.cache.batch_repeat_interleave(len(target_ids))
        logits = self.network(input_ids=target_ids.clamp(min=0), cache=prompt_output.cache).logits
        prompt_output.cache.crop(-target_ids.shape[1])
        prompt_output.cache.batch_select_indices(torch.tensor([0], device=target_ids.device))
        return torch.cat([prompt_output.logits.expand(len(target_ids), -1, -1), logits[:, :-1]], 1)

    def _render_prompt(self, question: Question) -> str:
        text = question.text
        # Remove added tokens from the text, so that a caption can't inject control tokens.
        while (sanitized_text := self._added_token_pattern.sub(" ", text)) != text:
            text = sanitized_text
        if not getattr(self.processor, "chat_template", None):
            return f"{text}\n{question.reply_prefix}".strip()
        content = [*({"type": "image"} for _ in question.views), {"type": "text", "text": text}]
        message = {"role": "user", "content": content if self.processor is not self.tokenizer else text}
        prompt: str = self.processor.apply_chat_template(
            [message], add_generation_prompt=True, tokenize=False
        )
        return (
            prompt
            + (" " if question.reply_prefix and not prompt[-1].isspace() else "")
            + question.reply_prefix
        )

    def _build_inputs(self, questions: Sequence[Question], grids: PatchGrids) -> dict[str, Any]:
        input_ids = torch.tensor(
            [self.encode_prompt(question) for question in questions], device=self.device.name
        )
        inputs: dict[str, Any] = {"input_ids": input_ids, "attention_mask": torch.ones_like(input_ids)}
        if image_tokens := [
            self._build_image_tokens(view, grids) for question in questions for view in question.views
        ]:
            inputs["mm_encoder_outputs"] = {"image": BaseModelOutputWithPooling(pooler_output=image_tokens)}  # type: ignore[arg-type]
        return inputs

    def _build_image_tokens(self, view: ImageView, grids: PatchGrids) -> Tensor:
        patches = torch.tensor(grids[view.encoder_view.key], device=self.device.name).float()
        if view.style == "patches":
            # Resample the patches inside the box to a full grid, so that the photo is encoded only once.
            grid_size, photo_dimensions = (
                isqrt(len(patches)),
                torch.tensor(2 * (view.photo.width, view.photo.height)),
            )
            region = (torch.tensor([view.box]) / photo_dimensions).clamp(0, 1).to(patches) * grid_size
            grid = patches.T.reshape(1, -1, grid_size, grid_size)
            patches = roi_align(grid, [region], grid_size, aligned=True)[0].flatten(1).T.contiguous()
        patches = patches.to(self.device.dtype)
        tokens: Tensor = self._connector(patches[None])[0] if self._connector else patches
        return tokens

    @property
    def _connector(self) -> Any:
        """SmolVLM's module that merges adjacent patches into tokens, or None. It runs after cropping."""
        return getattr(self.network.model, "connector", None)

    @cached_property
    def _added_token_pattern(self) -> re.Pattern[str]:
        added_tokens = [token.content for token in self.tokenizer.added_tokens_decoder.values()]
        return re.compile("|".join(re.escape(token) for token in added_tokens if token.strip()) or "(?!)")

    @cached_property
    def _sentence_end_ids(self) -> list[int]:
        return [token_id for token, token_id in self.tokenizer.get_vocab().items() if token in (".", '."')]


_loaded_models: dict[tuple[ResolvedModel, Device, bool], LocalModel] = {}


def load_local_model(model: ResolvedModel, device: Device, is_vision_model: bool) -> LocalModel:
    if (key := (model, device, is_vision_model)) not in _loaded_models:
        # Free the previous model first, because two large models don't fit in one GPU's memory.
        _loaded_models.clear()
        gc.collect()
        _loaded_models[key] = LocalModel(*key)
    return _loaded_models[key]


class LocalBackend(NamedTuple):
    model: LocalModel
    read_grids: Callable[[list[str]], PatchGrids]

    def answer_questions(
        self, questions: Sequence[Question], attempt: int, on_replies: ReplyCallback
    ) -> None:
        model = self.model
        groups: dict[object, list[Question]] = defaultdict(list)
        for question in questions:
            if (
                token_count := len(model.encode_prompt(question))
            ) + question.max_tokens > model.max_prompt_tokens:
                failure = f"the prompt has {token_count:,} tokens, too many for {model.name}. Use fewer shots"
                on_replies([(question, Reply(failure=failure, is_retryable=False))])
            else:
                batch_key = token_count, question.max_tokens, question.one_sentence
                groups[None if question.uses_likelihoods else batch_key].append(question)
        for group in groups.values():
            for batch in (
                group[batch_start : batch_start + BATCH_SIZE]
                for batch_start in range(0, len(group), BATCH_SIZE)
            ):
                grids = self.read_grids(
                    [view.encoder_view.key for question in batch for view in question.views]
                )
                if batch[0].uses_likelihoods:
                    replies = [model.score_choices(question, grids) for question in batch]
                else:
                    replies = model.generate_replies(batch, grids, attempt)
                on_replies(list(zip(batch, replies, strict=True)))
