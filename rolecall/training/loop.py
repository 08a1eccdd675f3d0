"""The training loop, which is seeded and resumable and keeps the weights with the best validation score."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from rolecall.cache.store import Store
from rolecall.errors import RolecallError
from rolecall.models.device import Device
from rolecall.utils.progress import open_progress_bar

WARM_UP_FRACTION = 0.05
MAX_CHECKPOINTS = 25
# Computes the loss of one batch.
Step = Callable[[], Tensor]


class BatchSource(NamedTuple):
    """`generate_steps` yields the batches of one epoch, and is called `epochs` times."""

    generate_steps: Callable[[np.random.Generator], Iterable[Step]]
    epochs: int


def batch_indices_by_length(
    lengths: Sequence[int], batch_size: int, rng: np.random.Generator
) -> list[list[int]]:
    """Return batches of indices with similar `lengths`. Noise from `rng` varies them between epochs."""
    sorted_indices = np.argsort(np.array(lengths) + rng.uniform(0, 8, len(lengths))).tolist()
    return [
        sorted_indices[batch_start : batch_start + batch_size]
        for batch_start in range(0, len(sorted_indices), batch_size)
    ]


@dataclass
class Trainer:
    device: Device
    seed: int
    store: Store
    # The path of this training's checkpoints, relative to `store`.
    checkpoint_directory: str

    def fit_head(
        self,
        head_name: str,
        head: nn.Module,
        sources: Sequence[BatchSource],
        *,
        learning_rate: float,
        weight_decay: float,
        validate: Callable[[], float] | None = None,
    ) -> None:
        """Train the weights that require gradients, with a checkpoint after each epoch of `sources[0]`."""
        weights = {key: weight for key, weight in head.named_parameters() if weight.requires_grad}
        optimiser = torch.optim.AdamW(weights.values(), learning_rate, weight_decay=weight_decay, fused=True)
        scaler = torch.GradScaler(self.device.name, enabled=self.device.dtype == torch.float16)
        schedule = self._build_schedule(sources)
        epoch_count = min(sources[0].epochs, MAX_CHECKPOINTS)
        checkpoint_path = f"{self.checkpoint_directory}/{head_name}.safetensors"
        completed_epochs, best_score, best_weights = self._restore_checkpoint(
            checkpoint_path, weights, optimiser
        )
        with open_progress_bar(f"train {head_name}", len(schedule)) as advance_progress:
            advance_progress(len(schedule) * completed_epochs // epoch_count)
            for epoch in range(completed_epochs, epoch_count):
                torch.manual_seed(self.seed * 1000 + epoch)
                head.train()
                for step_index in range(
                    len(schedule) * epoch // epoch_count, len(schedule) * (epoch + 1) // epoch_count
                ):
                    progress = (step_index + 0.5) / len(schedule)
                    optimiser.param_groups[0]["lr"] = learning_rate * min(
                        progress / WARM_UP_FRACTION, (1 - progress) / (1 - WARM_UP_FRACTION)
                    )
                    with self.device.enable_autocast():
                        loss = schedule[step_index]()
                    if not loss.isfinite():
                        raise RolecallError(
                            f"Training {head_name} diverged at learning_rate = {learning_rate}. Decrease it."
                        )
                    optimiser.zero_grad()
                    scaler.scale(loss).backward()
                    scaler.step(optimiser)
                    scaler.update()
                    advance_progress(1)
                head.eval()
                if validate and (score := validate()) >= best_score:
                    best_score, best_weights = (
                        score,
                        {key: weight.detach().cpu().clone() for key, weight in weights.items()},
                    )
                state = {"progress": torch.tensor([epoch + 1, best_score], dtype=torch.float64)}
                for key, weight in weights.items():
                    tensors = {
                        "weight": weight,
                        **optimiser.state.get(weight, {}),
                        **({"best": best_weights[key]} if best_weights else {}),
                    }
                    state |= {
                        f"{key}/{tensor_name}": value.detach().cpu().contiguous()
                        for tensor_name, value in tensors.items()
                    }
                self.store.write_file(checkpoint_path, safetensors.torch.save(state))
        head.eval().load_state_dict(best_weights, strict=False)

    def delete_checkpoints(self) -> None:
        for checkpoint_path in self.store.list_names(self.checkpoint_directory, ".safetensors"):
            self.store.remove_file(checkpoint_path)

    def _build_schedule(self, sources: Sequence[BatchSource]) -> list[Step]:
        """Return all steps in order, with each source's epochs spread evenly over the schedule."""
        rng = np.random.default_rng(self.seed)
        timed_steps = [
            ((epoch + rng.random()) / source.epochs, step)
            for source in sources
            for epoch in range(source.epochs)
            for step in source.generate_steps(rng)
        ]
        return [step for _, step in sorted(timed_steps, key=lambda pair: pair[0])]

    def _restore_checkpoint(
        self, checkpoint_path: str, weights: dict[str, nn.Parameter], optimiser: torch.optim.Optimizer
    ) -> tuple[int, float, dict[str, Tensor]]:
        """Load a checkpoint, and return its epoch count, best validation score and best weights."""
        with suppress(FileNotFoundError, safetensors.SafetensorError):
            state = safetensors.torch.load(self.store.get(checkpoint_path))
            completed_epochs, best_score = state.pop("progress").tolist()
            best_weights = {}
            for state_key, value in state.items():
                key, _, tensor_name = state_key.rpartition("/")
                if tensor_name == "weight":
                    weights[key].data.copy_(value)
                elif tensor_name == "best":
                    best_weights[key] = value
                else:
                    optimiser.state[weights[key]][tensor_name] = value.to(weights[key].device, copy=True)
            return int(completed_epochs), best_score, best_weights
        return 0, -1.0, {}
