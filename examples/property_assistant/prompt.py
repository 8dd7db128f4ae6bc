"""The system prompt: the assistant's own brief, then the rules that its policy will hold it to."""

from pathlib import Path

from groundwire import Guard

PROMPT_FILE = Path(__file__).with_name("prompt.md")


def system_prompt(guard: Guard) -> str:
    return f"{PROMPT_FILE.read_text(encoding='utf-8').strip()}\n\n{guard.instructions()}"
