"""Fine-tuning an encoder under the CRF loss, whose gradient the chain core supplies."""

import hashlib
import os
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from cws.chain.sequence import Inference, free_lattice
from cws.chain.topology import Chain
from cws.files import StrPath, replacing
from cws.jit import Array
from cws.kinds.bert.encoder import Encoder, batches
from cws.notices import notify, progress

ENCODER_RATE, HEAD_RATE = 6e-5, 2e-3
WARM_UP = 0.05  # of all steps
CHECKPOINT_SECONDS = 180.0


class Example(NamedTuple):
    text: str
    positions: Array  # the characters whose scores stand for the tokens
    tags: Array


def crf_gradient(chain: Chain, scores: Array, transitions: Array, tags: Array) -> tuple[Array, Array]:
    """Return the negative log-likelihood's gradient by scores and by transitions: expected - gold."""
    inference = Inference(chain, free_lattice(chain, scores, transitions))
    by_score, by_arc = inference.tag_marginals(), inference.arc_counts()
    by_score[np.arange(len(tags)), tags] -= 1
    np.subtract.at(by_arc, (chain.gold_arcs(tags)[1:], tags[1:]), 1)
    return by_score, by_arc


def fit(
    encoder: Encoder, transitions: Array, chain: Chain, examples: Sequence[Example], *, passes: int, seed: int,
    checkpoint: StrPath | None,
) -> Array:  # fmt: skip
    """Train the encoder in place, and return the transitions learned with it."""
    pieces = [piece for example in examples for piece in _pieces(example, encoder.window)]
    ids = [encoder.ids(piece.text) for piece in pieces]
    steps = _schedule([len(piece) for piece in ids], passes, seed)
    arcs = torch.nn.Parameter(torch.tensor(transitions, dtype=torch.float32, device=encoder.device))
    trained = {"arcs": arcs, **_unfreeze_upper_layers(encoder)}
    groups = [
        {"params": [part for name, part in trained.items() if name.startswith("body.") == in_body], "peak": rate}
        for in_body, rate in ((True, ENCODER_RATE), (False, HEAD_RATE))
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    saved = _Checkpoint(checkpoint, _job_digest(encoder, ids, pieces, steps), trained, optimiser)
    done = saved.resume()
    with progress("training", len(steps) - done, "batch") as advance:
        for step in range(done, len(steps)):
            torch.manual_seed(seed * len(steps) + step)  # so that a resumed run repeats the dropout
            scores = encoder([ids[index] for index in steps[step]])
            _backpropagate(chain, scores, arcs, [pieces[index] for index in steps[step]])
            torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
            elapsed = (step + 0.5) / len(steps)
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(elapsed / WARM_UP, (1 - elapsed) / (1 - WARM_UP))
            optimiser.step()
            optimiser.zero_grad()
            saved.save_if_due(step + 1, last=step + 1 == len(steps))
            advance(1)
    return arcs.detach().cpu().numpy()


def _backpropagate(chain: Chain, scores: torch.Tensor, arcs: torch.Tensor, pieces: list[Example]) -> None:
    values, transitions = scores.detach().cpu().double().numpy(), arcs.detach().cpu().double().numpy()
    by_score, by_arc = np.zeros_like(values), np.zeros_like(transitions)
    for row, piece in enumerate(pieces):
        by_score[row, piece.positions], arc_part = crf_gradient(
            chain, values[row, piece.positions], transitions, piece.tags
        )
        by_arc += arc_part
    tokens = sum(len(piece.tags) for piece in pieces)
    scores.backward(torch.from_numpy(by_score / tokens).to(scores))
    arcs.grad = torch.from_numpy(by_arc / tokens).to(arcs)


def _pieces(example: Example, window: int) -> Iterator[Example]:
    """Split a long example between tokens, after a full stop or a comma where there is one."""
    text, positions, tags = example
    while len(positions):
        start, stop = positions[0], positions[0] + window
        if stop < len(text):
            stop = next((at + 1 for mark in "。，" if (at := text.rfind(mark, start + window // 3, stop)) > 0), stop)
        count = int(np.searchsorted(positions, stop))
        yield Example(text[start:stop], positions[:count] - start, tags[:count])
        positions, tags = positions[count:], tags[count:]


def _schedule(lengths: list[int], passes: int, seed: int) -> list[list[int]]:
    random, steps = np.random.default_rng(seed), []
    for _ in range(passes):
        groups = batches((lengths + 2 * random.random(len(lengths))).tolist())  # jitter regroups each pass
        steps += [groups[index] for index in random.permutation(len(groups))]
    return steps


def _unfreeze_upper_layers(encoder: Encoder) -> dict[str, torch.nn.Parameter]:
    """Freeze the embeddings and the lowest third of the layers, which saves a quarter of the time."""
    encoder.train()
    layers = getattr(getattr(encoder.body, "encoder", None), "layer", [])
    for module in (encoder.body.embeddings, *layers[: len(layers) // 3]):
        module.eval().requires_grad_(False)
    return {name: part for name, part in encoder.named_parameters() if part.requires_grad}


def _job_digest(encoder: Encoder, ids: list[Array], pieces: list[Example], steps: list[list[int]]) -> str:
    digest = hashlib.sha256(repr(steps).encode())
    starting_point = encoder.body.get_input_embeddings().weight, encoder.head.weight
    for array in (
        *ids,
        *(piece.tags.astype(np.int64) for piece in pieces),
        *(w.detach().cpu().numpy() for w in starting_point),
    ):
        digest.update(array.tobytes())
    return digest.hexdigest()


class _Checkpoint:
    """The state of a training run, on disk. One left by a different job is ignored."""

    def __init__(self, path: StrPath | None, job: str, trained: dict[str, Any], optimiser: Any) -> None:
        self.path, self.job, self.trained, self.optimiser = path, job, trained, optimiser
        self.saved_at = time.monotonic()

    def resume(self) -> int:
        """Restore the state, and return the number of steps already taken."""
        if not self.path or not os.path.exists(self.path):
            return 0
        state = torch.load(self.path, weights_only=True, map_location="cpu")
        if state["job"] != self.job:
            return 0
        for name, part in self.trained.items():
            part.data.copy_(state["weights"][name])
        self.optimiser.load_state_dict(state["optimiser"])
        notify(f"resuming from {self.path}, after {state['steps']} batches")
        return int(state["steps"])

    def save_if_due(self, steps: int, last: bool) -> None:
        if self.path and (last or time.monotonic() - self.saved_at >= CHECKPOINT_SECONDS):
            weights = {name: part.data for name, part in self.trained.items()}
            with replacing(self.path) as file:
                torch.save(
                    {"job": self.job, "steps": steps, "weights": weights, "optimiser": self.optimiser.state_dict()},
                    file,
                )
            self.saved_at = time.monotonic()
