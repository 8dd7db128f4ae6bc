"""Train the semantic tier's head on the corpus. The README beside this file explains the method."""

import argparse
import hashlib
import json
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from groundwire.graders.stance import semantic
from groundwire.graders.stance.rules import RULES
from groundwire.graders.stance.semantic.encoder import Encoder
from groundwire.graders.stance.semantic.head import FORMAT, Head
from groundwire.graders.stance.semantic.reading import windows

CORPUS = Path(__file__).with_name("corpus")
FOLDS = 8
FALSE_ALARMS = 0.015
"""The share of held-out clean answers that score above the threshold. It leaves room for the rules' own alarms."""
WIDTH, INNER, POOLS = 384, 128, 4
EPOCHS, BATCH, LEARNING_RATE = 12, 64, 2e-3


@dataclass
class Sentence:
    question: Tensor
    tokens: Tensor


@dataclass
class Example:
    language: str
    fold: int
    labels: list[str]
    sentences: list[Sentence]


class Member(nn.Module):
    """The trainable form of `head._score`."""

    def __init__(self) -> None:
        super().__init__()
        self.gist, self.token = nn.Linear(WIDTH, INNER), nn.Linear(WIDTH, INNER)
        self.steer, self.attention = nn.Linear(INNER, INNER), nn.Linear(INNER, POOLS)
        self.question = nn.Linear(WIDTH, 32)
        self.hidden, self.output = nn.Linear(2 * INNER + 32, 256), nn.Linear(256, len(RULES) + 1)

    def forward(self, examples: list[Example]) -> Tensor:
        """Labels belong to whole answers, so an answer scores as its worst sentence does."""
        scores = self.score([sentence for example in examples for sentence in example.sentences])
        return torch.stack([part.amax(0) for part in scores.split([len(example.sentences) for example in examples])])

    def score(self, sentences: list[Sentence]) -> Tensor:
        x = nn.utils.rnn.pad_sequence([sentence.tokens for sentence in sentences], batch_first=True)
        present = torch.arange(x.shape[1]) < torch.tensor([[len(sentence.tokens)] for sentence in sentences])
        if self.training:
            present[:, 1:] &= torch.rand(len(x), x.shape[1] - 1) > 0.1
            x = x * functional.dropout(torch.ones(len(x), 1, WIDTH), 0.15) + 0.25 * torch.randn(len(x), 1, WIDTH)
        present = present[..., None]
        gist = self.gist((x * present).sum(1) / present.sum(1))
        tokens = functional.gelu(self.token(x) + self.steer(gist)[:, None], approximate="tanh")
        attention = self.attention(tokens).masked_fill(~present, -torch.inf).softmax(1)
        salient = (tokens.view(*attention.shape, -1) * attention[..., None]).sum(1).flatten(1)
        question = self.question(self.drop(torch.stack([sentence.question for sentence in sentences]), 0.3))
        hidden = self.hidden(self.drop(torch.cat([gist, salient, question], 1), 0.1))
        return self.output(self.drop(functional.gelu(hidden, approximate="tanh"), 0.2))

    def drop(self, x: Tensor, share: float) -> Tensor:
        return functional.dropout(x, share, self.training)


def read_corpus(encoder: Encoder, cache: Path) -> list[Example]:
    """A file is one batch of writing. Its examples resemble each other, so they share a fold."""
    rows = [
        (index % FOLDS, row, list(windows(encoder, row["question"], row["answer"])))
        for index, path in enumerate(sorted(CORPUS.glob("*.jsonl")))
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines())
    ]
    vectors = encode({window.tokens for _, _, inputs in rows for window in inputs}, encoder, cache)
    return [
        Example(
            row["lang"],
            fold,
            row["labels"],
            [Sentence(vectors[tokens][:context].mean(0), vectors[tokens][context:]) for *_, tokens, context in inputs],
        )
        for fold, row, inputs in rows
    ]


def encode(inputs: set[tuple[int, ...]], encoder: Encoder, cache: Path) -> dict[tuple[int, ...], Tensor]:
    cache.mkdir(parents=True, exist_ok=True)
    files = {tokens: cache / f"{hashlib.sha256(repr(tokens).encode()).hexdigest()[:20]}.npy" for tokens in inputs}
    missing = defaultdict(list)
    for tokens in sorted(inputs):
        if not files[tokens].exists():
            missing[len(tokens)].append(tokens)
    for group in missing.values():
        for batch in batches(group, 16):
            for tokens, vectors in zip(batch, encoder.encode(np.array(batch)), strict=True):
                np.save(files[tokens], vectors.astype(np.float16))
    return {tokens: torch.from_numpy(np.load(file)).float() for tokens, file in files.items()}


def project(examples: list[Example]) -> dict[str, Tensor]:
    """Reduce every vector to the principal directions, favouring those in which whole sentences differ."""
    sentences = [sentence for example in examples for sentence in example.sentences]
    tokens = torch.cat([sentence.tokens for sentence in sentences])
    means = torch.stack([sentence.tokens.mean(0) for sentence in sentences])
    centre, spread = tokens.mean(0), tokens.std(0)
    _, directions = torch.linalg.eigh((tokens.T.cov() + 6 * means.T.cov()) / spread.outer(spread))
    weight = directions[:, -WIDTH:].T / spread
    weight = (weight / ((tokens[::9] - centre) @ weight.T).std()).half().float()
    bias = -weight @ centre
    for sentence in sentences:
        sentence.question = functional.linear(sentence.question, weight, bias)
        sentence.tokens = functional.linear(sentence.tokens, weight, bias)
    return {"projection.weight": weight, "projection.bias": bias}


def train(examples: list[Example]) -> Member:
    member = Member()
    optimiser = torch.optim.AdamW(member.parameters(), weight_decay=0.1, fused=True)
    steps = EPOCHS * len(batches(examples, BATCH))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.15, cycle_momentum=False
    )
    importance = torch.tensor([1.0] * len(RULES) + [2.0])
    for _ in range(EPOCHS):
        # Answers of about one length go together, which saves padding.
        ordered = sorted(examples, key=lambda one: max(len(s.tokens) for s in one.sentences) + 8 * random.random())
        groups = batches(ordered, BATCH)
        for batch in random.sample(groups, len(groups)):
            truth = torch.tensor([[*(rule in one.labels for rule in RULES), bool(one.labels)] for one in batch])
            losses = functional.binary_cross_entropy_with_logits(member(batch), 0.01 + 0.96 * truth, reduction="none")
            optimiser.zero_grad()
            (losses.mean(0) @ importance).backward()
            optimiser.step()
            schedule.step()
    return member.eval().requires_grad_(False)


def batches(items: list, size: int) -> list[list]:
    return [items[first : first + size] for first in range(0, len(items), size)]


def report(held_out: list[tuple[Example, float]], threshold: float) -> None:
    print(f"threshold {threshold:.2f}; each answer scored by the one member that never saw its batch")
    for language in sorted({example.language for example, _ in held_out}):
        flags = defaultdict(list)
        for example, score in held_out:
            if example.language == language:
                flags[bool(example.labels)].append(score > threshold)
        print(f"{language}: recall {np.mean(flags[True]):.1%}, false alarms {np.mean(flags[False]):.1%}")


def save(path: Path, projection: dict[str, Tensor], members: list[Member], digest: str, threshold: float) -> None:
    weights = {f"shared.{name}": value for name, value in projection.items()}
    for index, member in enumerate(members):
        weights |= {f"member{index}.{name}": value for name, value in member.state_dict().items()}
    np.savez_compressed(
        path,
        version=FORMAT,
        encoder_digest=digest,
        rules=list(RULES),
        threshold=threshold,
        members=len(members),
        **{name: value.half().numpy() for name, value in weights.items()},
    )


def verify(path: Path, encoder: Encoder, projection: dict[str, Tensor], members: list[Member]) -> None:
    """The network is written twice, so check that the saved head scores as the trained one does."""
    (window,) = windows(encoder, "Which account?", "The second one suits you best.")
    vectors = encoder.encode(np.array(window.tokens))
    reduced = functional.linear(torch.from_numpy(vectors), *projection.values())
    sentence = Sentence(reduced[: window.context].mean(0), reduced[window.context :])
    expected = torch.cat([member.score([sentence]) for member in members]).mean(0)
    np.testing.assert_allclose(Head(path).scores(vectors, window.context), expected.numpy(), atol=0.02)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path("build/stance"), help="where to keep encoded sentences")
    parser.add_argument("--output", type=Path, default=semantic.HEAD)
    arguments = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)

    encoder = Encoder(semantic.ENCODER)
    examples = read_corpus(encoder, arguments.cache / encoder.digest)
    projection = project(examples)
    members, held_out = [], []
    for fold in range(FOLDS):
        members.append(train([example for example in examples if example.fold != fold]))
        unseen = [example for example in examples if example.fold == fold]
        held_out += zip(unseen, members[-1](unseen)[:, -1].tolist(), strict=True)
    threshold = float(np.quantile([score for example, score in held_out if not example.labels], 1 - FALSE_ALARMS))
    report(held_out, threshold)
    save(arguments.output, projection, members, encoder.digest, threshold)
    verify(arguments.output, encoder, projection, members)


if __name__ == "__main__":
    main()
