"""The trained part: a committee of small networks that score a sentence from its token vectors."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .layers import Floats, Weights, gelu, linear, softmax

FORMAT = 1


class Head:
    """`benchmarks/stance/train.py` writes the file, and holds the same network in trainable form."""

    def __init__(self, path: Path) -> None:
        with np.load(path, allow_pickle=False) as stored:
            self.encoder_digest = str(stored["encoder_digest"])
            self.rules: list[str] = stored["rules"].tolist()
            self.threshold = float(stored["threshold"])
            self._projection = _weights(stored, "shared.")
            self._members = [_weights(stored, f"member{index}.") for index in range(int(stored["members"]))]

    def scores(self, vectors: Floats, context: int) -> Floats:
        """The log-odds of each rule, then of any. The first `context` vectors are the question's."""
        reduced = linear(self._projection, "projection", vectors)
        question, sentence = reduced[:context].mean(0), reduced[context:]
        mean: Floats = np.mean([_score(member, question, sentence) for member in self._members], axis=0)
        return mean

    def broken_rules(self, scores: Floats) -> list[str]:
        """None below the threshold. Above it, the likeliest rule and each that is more likely than not."""
        by_rule, overall = scores[:-1], scores[-1]
        if overall <= self.threshold:
            return []
        return [rule for rule, score in zip(self.rules, by_rule, strict=True) if score > 0 or score == by_rule.max()]


def _score(member: Weights, question: Floats, sentence: Floats) -> Floats:
    gist = linear(member, "gist", sentence.mean(0))
    tokens = gelu(linear(member, "token", sentence) + linear(member, "steer", gist))
    attention = softmax(linear(member, "attention", tokens), axis=0)
    salient = (tokens.reshape(*attention.shape, -1) * attention[..., None]).sum(0).ravel()
    summary = np.concatenate([gist, salient, linear(member, "question", question)])
    return linear(member, "output", gelu(linear(member, "hidden", summary)))


def _weights(stored: Mapping[str, NDArray[Any]], prefix: str) -> Weights:
    return {key.removeprefix(prefix): stored[key].astype(np.float32) for key in stored if key.startswith(prefix)}
