"""MLflow Tracing, which encodes every value as JSON."""

from ..spans import Span
from ..steps import Kind, Step
from .fields import mapping, only_prepares, text, with_usage

_SETTING = "remove the MLflow span processor that masks inputs and outputs"
_KINDS: dict[str | None, Kind] = {
    "CHAT_MODEL": "model",
    "LLM": "model",
    "TOOL": "tool",
    "RETRIEVER": "retriever",
    "RERANKER": "retriever",
    "AGENT": "agent",
    "CHAIN": "chain",
    "WORKFLOW": "chain",
    "UNKNOWN": "chain",
    "GUARDRAIL": "aside",
    "EVALUATOR": "aside",
}


def read(span: Span) -> Step | None:
    attributes = span.attributes
    if "mlflow.spanType" not in attributes:
        return None
    kind = "other" if only_prepares(span) else _KINDS.get(text(attributes, "mlflow.spanType"), "other")
    given, returned = attributes.get("mlflow.spanInputs"), attributes.get("mlflow.spanOutputs")
    returned = None if returned == "null" else returned
    if kind in ("tool", "retriever"):
        return Step(
            kind,
            outputs=(returned,),
            name=text(attributes, "name") or span.name,
            call_id=text(attributes, "tool_call_id"),
        )
    if kind != "model":
        return Step(kind) if kind in ("other", "aside") else Step(kind, (given,), (returned,), setting=_SETTING)
    name = text(attributes, "mlflow.llm.model", "model")
    step = Step(kind, (given,), (returned,), name=name, setting=_SETTING)
    return with_usage(step, mapping(attributes.get("mlflow.chat.tokenUsage")))
