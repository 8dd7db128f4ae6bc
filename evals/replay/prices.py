"""What tokens cost."""

from collections.abc import Mapping
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

_MILLION = 1_000_000
_TIER_STEP = 1000
"""Listed prices change only at whole thousands of input tokens."""


class _Rates(NamedTuple):
    """US dollars a token."""

    input: float
    output: float
    cached: float


class Prices:
    """Your own prices, then the list that comes with `genai-prices` if the `evals` extra is installed.

    `overrides` maps a model's name, in which `*` is a wildcard, to US dollars a million input and output tokens.
    """

    def __init__(self, overrides: Mapping[str, tuple[float, float]] | None = None) -> None:
        self._overrides = dict(overrides or {})

    def cost(
        self, model: str | None, input_tokens: int | None, output_tokens: int | None, cached_tokens: int | None = None
    ) -> float | None:
        """US dollars, or None if the price or a count is unknown. Cached tokens are part of the input."""
        if not model or input_tokens is None or output_tokens is None:
            return None
        rates = self._own_rates(model) or _listed_rates(model, -(-max(1, input_tokens) // _TIER_STEP) * _TIER_STEP)
        if rates is None:
            return None
        cached = min(cached_tokens or 0, input_tokens)
        return round((input_tokens - cached) * rates.input + cached * rates.cached + output_tokens * rates.output, 12)

    def _own_rates(self, model: str) -> _Rates | None:
        for pattern, (input_price, output_price) in self._overrides.items():
            if fnmatchcase(model, pattern):
                return _Rates(input_price / _MILLION, output_price / _MILLION, input_price / _MILLION)
        return None


@lru_cache(maxsize=4096)
def _listed_rates(model: str, size: int) -> _Rates | None:
    """A look-up takes milliseconds, so it is made once for each model and size of prompt."""
    try:
        from genai_prices import Usage, calc_price
    except ImportError:
        return None
    noon = datetime.now(UTC).replace(hour=12, minute=0)  # some prices change with the time of day
    for name in dict.fromkeys((model, model.rpartition("/")[2])):
        try:
            fresh = calc_price(Usage(input_tokens=size, output_tokens=size), name, genai_request_timestamp=noon)
        except (LookupError, ValueError):
            continue
        cached = fresh.model_price.calc_price(Usage(input_tokens=size, cache_read_tokens=size))["input_price"]
        return _Rates(float(fresh.input_price) / size, float(fresh.output_price) / size, float(cached) / size)
    return None
