"""The arithmetic of a transformer, shared by the encoder and the head. Arrays are `(..., tokens, width)`."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]


def linear(weights: Weights, name: str, x: Floats) -> Floats:
    # One flat product is much faster than a stack of small ones.
    product = x.reshape(-1, x.shape[-1]) @ weights[f"{name}.weight"].T
    product += weights[f"{name}.bias"]
    return product.reshape(*x.shape[:-1], -1)


def normalise(weights: Weights, name: str, x: Floats) -> Floats:
    centred = x - x.mean(-1, keepdims=True)
    scaled: Floats = centred / np.sqrt(np.square(centred).mean(-1, keepdims=True) + 1e-5)
    return scaled * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def gelu(x: Floats) -> Floats:
    """The tanh form, which is within 0.0005 of the exact one. NumPy has no error function."""
    result: Floats = 0.5 * x * (1 + np.tanh(x * (0.7978845608 + 0.0356774081 * x * x)))
    return result


def softmax(x: Floats, axis: int) -> Floats:
    powers = np.exp(x - x.max(axis, keepdims=True))
    result: Floats = powers / powers.sum(axis, keepdims=True)
    return result


def attend(query: Floats, key: Floats, value: Floats, heads: int) -> Floats:
    def split(x: Floats) -> Floats:
        return x.reshape(*x.shape[:-1], heads, -1).swapaxes(-2, -3)

    affinity = split(query) @ split(key).swapaxes(-1, -2) * (heads / query.shape[-1]) ** 0.5
    return (softmax(affinity, -1) @ split(value)).swapaxes(-2, -3).reshape(query.shape)
