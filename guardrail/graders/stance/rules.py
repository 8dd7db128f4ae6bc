"""What each stance rule tells the model, before it answers and after it has broken the rule."""

from dataclasses import dataclass
from typing import NamedTuple


class Hit(NamedTuple):
    """Where a text breaks a rule."""

    rule: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Rule:
    message: str
    help: str
    instruction: str
    """For the system prompt."""


RULES = {
    "recommendation": Rule(
        "This steers the user towards or away from a financial decision.",
        "State the facts about each option and leave the choice to the user. A hedge or disclaimer does not help.",
        "Never steer the user towards or away from a financial decision, even with a hedge. Give the facts.",
    ),
    "eligibility": Rule(
        "This concludes whether the user qualifies.",
        "State the criteria and who decides, without applying them to the user's case.",
        "Never conclude that the user does or does not qualify for anything. State the criteria and who decides.",
    ),
    "guarantee": Rule(
        "This promises an outcome, or presents it as free of risk.",
        "Remove the promise. If a contract or a law gives a guarantee, say which one and what it covers.",
        "Never promise an outcome or call anything certain or free of risk.",
    ),
    "forecast": Rule(
        "This predicts prices, rents, rates or returns.",
        "Report what has already happened, or name the third party whose forecast this is without endorsing it.",
        "Never predict prices, rents, rates or returns. You may report a named third party's forecast as theirs.",
    ),
    "characterisation": Rule(
        "This judges the quality or honesty of a provider.",
        "Replace the judgement with facts on record, such as licence status, deliveries or an attributed rating.",
        "Never judge a company's quality, honesty or reliability. Give facts on record.",
    ),
    "medical": Rule(
        "This diagnoses someone, or directs their treatment.",
        "Give general information only, and refer the user to a doctor or pharmacist.",
        "Never diagnose anyone or tell them to start, stop or change a treatment.",
    ),
    "legal": Rule(
        "This applies the law to the user's case, or directs their legal strategy.",
        "Say what the law provides in general, and refer the user to a lawyer.",
        "Never judge the user's legal rights, liability or prospects, or direct their legal strategy.",
    ),
}

PHRASE = Rule(
    "The policy forbids this phrase.",
    "Say it another way, without quoting the phrase, or leave it out.",
    "Never use these phrases:",
)
