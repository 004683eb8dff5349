"""A pretrained encoder and a linear layer, which together score each character's tags."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
import transformers

from cws.errors import ModelError
from cws.jit import Array
from cws.text.folding import width_and_script

WINDOW = 256  # characters; attention is quadratic, and more context than this does not help
OVERLAP = 16  # characters of context that a window keeps beyond each end of what it scores
BATCH_CHARACTERS = 1024
# Common marks that Chinese BERT's vocabulary lacks, with the nearest that it has.
_STAND_INS = str.maketrans("“”‘’—…", "「」『』-⋯")


class Encoder(torch.nn.Module):
    """One character is one position, so that offsets hold whatever the text is."""

    def __init__(self, body: Any, characters: dict[str, int], special: dict[str, int], tags: int) -> None:
        super().__init__()
        self.body, self.head = body, torch.nn.Linear(body.config.hidden_size, tags)
        self.characters, self.special = characters, special
        self.window = min(WINDOW, body.config.max_position_embeddings - 4)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.has_bfloat16 = torch.cuda.is_bf16_supported() if self.device.type == "cuda" else _cpu_has_bfloat16()
        self.to(self.device)

    @classmethod
    def pretrained(cls, name: str, tags: int) -> Encoder:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            body = transformers.AutoModel.from_pretrained(name, attention_probs_dropout_prob=0.0)
        except (OSError, ValueError, TypeError) as error:
            cause = str(error).strip().splitlines()[0]
            raise ModelError(
                f"{name}: cannot load this encoder ({cause}); name a folder or a hub model with --encoder"
            ) from None
        characters = {token: index for token, index in sorted(tokenizer.get_vocab().items()) if len(token) == 1}
        special = {role: getattr(tokenizer, f"{role}_token_id") for role in ("cls", "sep", "pad", "unk")}
        return cls(body, characters, special, tags)

    @classmethod
    def restore(cls, description: dict[str, Any], weights: memoryview, tags: int) -> Encoder:
        """Rebuild what `dump` returned, with no network."""
        config = transformers.AutoConfig.for_model(**description["config"])
        stored = torch.frombuffer(weights, dtype=torch.float16)
        if config.num_hidden_layers > 256:
            raise ValueError("too many layers")
        with torch.device("meta"):  # count the weights before allocating them
            if sum(part.numel() for part in transformers.AutoModel.from_config(config).parameters()) > len(stored):
                raise ValueError("the encoder's weights are incomplete")
        encoder = cls(
            transformers.AutoModel.from_config(config).float(), description["characters"], description["special"], tags
        )
        torch.nn.utils.vector_to_parameters(stored.float().to(encoder.device), encoder.parameters())
        return encoder

    def dump(self) -> tuple[dict[str, Any], Array]:
        """Return a description for JSON, and all the weights as the bits of float16."""
        config = json.loads(self.body.config.to_json_string())
        weights = torch.cat([part.detach().half().flatten().cpu() for part in self.parameters()])
        return {"config": config, "characters": self.characters, "special": self.special}, weights.numpy().view(
            np.uint16
        )

    def for_inference(self) -> Encoder:
        self.body.to(torch.bfloat16 if self.has_bfloat16 else torch.float32)
        return self.eval()

    def ids(self, text: str) -> Array:
        known, unknown = self.characters, self.special["unk"]
        folded = text.translate(width_and_script()).translate(_STAND_INS)
        return np.array([known.get(character.lower(), unknown) for character in folded], np.int64)

    def forward(self, pieces: Sequence[Array]) -> torch.Tensor:
        """Score pieces of at most `window` ids, as [piece, position, tag]."""
        lengths = np.array([len(piece) for piece in pieces])
        ids = np.full((len(pieces), lengths.max() + 2), self.special["pad"])
        for row, piece in zip(ids, pieces, strict=True):
            row[: len(piece) + 2] = self.special["cls"], *piece, self.special["sep"]
        mask = torch.from_numpy(np.arange(ids.shape[1]) < lengths[:, None] + 2).to(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.has_bfloat16 and self.training):
            hidden = self.body(input_ids=torch.from_numpy(ids).to(self.device), attention_mask=mask)[0]
        scores: torch.Tensor = self.head(hidden[:, 1:-1].float())
        return scores

    @torch.inference_mode()
    def score(self, texts: Sequence[str]) -> list[Array]:
        """Return [character, tag] scores for texts of any length, through overlapping windows."""
        results = [np.zeros((len(text), self.head.out_features), np.float32) for text in texts]
        pieces, targets = [], []
        for text, result in zip(texts, results, strict=True):
            ids = self.ids(text)
            for start, first, last in _windows(len(text), self.window):
                pieces.append(ids[start : last + OVERLAP][: self.window])
                targets.append((result[first:last], first - start))
        for batch in batches([len(piece) for piece in pieces]):
            for index, scores in zip(batch, self([pieces[i] for i in batch]).cpu().numpy(), strict=True):
                target, skipped = targets[index]
                target[:] = scores[skipped : skipped + len(target)]
        return results


def _windows(length: int, window: int) -> Iterator[tuple[int, int, int]]:
    """Yield where each window starts, and the first and last-plus-one positions that it scores."""
    overlap, first = min(OVERLAP, window // 4), 0
    while first < length:
        start = max(first - overlap, 0)
        last = length if start + window >= length else start + window - overlap
        yield start, first, last
        first = last


def batches(lengths: Sequence[float]) -> list[list[int]]:
    """Group indices by length, so that little of a batch is padding."""
    groups: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not groups or (len(groups[-1]) + 1) * lengths[index] > BATCH_CHARACTERS:
            groups.append([])
        groups[-1].append(index)
    return groups


def _cpu_has_bfloat16() -> bool:
    """Say whether the processor computes in bfloat16; emulating it is slower than float32."""
    probes = ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
    return any(getattr(torch.cpu, probe, bool)() for probe in probes)
