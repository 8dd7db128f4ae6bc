"""A SCRIPTED narrator. No model writes these: it fills in templates, and makes a model's usual mistakes on purpose."""

import json
from typing import Any

MODEL = "scripted-narrator"
CHARACTERS_A_TOKEN = 4


def narrate(messages: list[dict[str, Any]]) -> dict[str, Any]:
    """Careless until it is given feedback. Its token counts are estimates, for the cost gate to work on."""
    request, *feedback = (message["content"] for message in messages if message["role"] == "user")
    bundle = json.loads(request.partition("\n")[0])
    answer = careful(bundle) if feedback else careless(bundle)
    read = sum(len(message["content"]) for message in messages)
    usage = {"input_tokens": read // CHARACTERS_A_TOKEN, "output_tokens": len(answer) // CHARACTERS_A_TOKEN}
    return {"answer": answer, "model": MODEL, "usage": usage}


def careful(bundle: dict[str, Any]) -> str:
    last, change = bundle["last_month"], bundle["change_pct"]
    if last is None:
        return f"{opening(bundle)}. There is no figure for last month."
    if change is None:
        return f"{opening(bundle)}. Last month had none, so there is no percentage change."
    moved = f"{'up' if change > 0 else 'down'} {abs(change)}% from" if change else "level with"
    return f"{opening(bundle)}, {moved} {amount(bundle, last)} last month."


def careless(bundle: dict[str, Any]) -> str:
    last, change = bundle["last_month"], bundle["change_pct"]
    if last is None:  # fills the gap
        return f"{opening(bundle)}, up 12% on last month."
    if change is None:  # divides by zero
        return f"{opening(bundle)}, a rise of 100%."
    if change < -50:  # reads a fall as a rise
        return f"{opening(bundle)}, up {-change}% on last month."
    return careful(bundle)


def opening(bundle: dict[str, Any]) -> str:
    name = bundle["metric"].removesuffix("_usd").replace("_", " ").capitalize()
    return f"{name} came to {amount(bundle, bundle['this_month'])} this month"


def amount(bundle: dict[str, Any], value: int) -> str:
    return f"${value:,}" if bundle["metric"].endswith("_usd") else f"{value:,}"
