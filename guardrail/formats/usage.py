"""What a model's reply says about itself."""

from dataclasses import dataclass

from .blocks import as_mapping


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    model: str | None = None


def read_usage(reply: object) -> Usage:
    """From a LangChain message, or from any API response with `usage` and `model`."""
    fields = as_mapping(reply) or {}
    counts = as_mapping(fields.get("usage_metadata") or fields.get("usage")) or {}
    model = fields.get("model") or (as_mapping(fields.get("response_metadata")) or {}).get("model_name")

    def count(*keys: str) -> int:
        return next((counts[key] for key in keys if isinstance(counts.get(key), int)), 0)

    return Usage(
        count("input_tokens", "prompt_tokens"),
        count("output_tokens", "completion_tokens"),
        model if isinstance(model, str) else None,
    )
