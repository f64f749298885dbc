"""How each seat of the offline provider weighs the signals, and the stock things it says."""

from dataclasses import dataclass

from moothall.adapters.providers.offline.keywords import Signal


@dataclass(frozen=True)
class Persona:
    lean: float
    """Its score before any signal. Above zero supports; below -2 opposes."""
    weights: dict[Signal, float]
    concern: str
    comfort: str
    doubt: str
    advice: str
    risk: str
    action: str
    critique: str
    condition: str


PERSONAS = {
    "strategist": Persona(
        lean=1,
        weights={Signal.GAIN: 1, Signal.HAZARD: -1.5, Signal.HASTE: -0.5, Signal.SPRAWL: -1},
        concern="lasting value",
        comfort="Nothing stated works against the long-term direction.",
        doubt="No lasting gain is named.",
        advice="tie it to one goal that will still matter next year",
        risk="The work may crowd out something that matters more.",
        action="Write down the goal this serves and how it will be measured.",
        critique="Caution has a price too: waiting keeps today's problem in place.",
        condition="It is tied to a stated goal.",
    ),
    "skeptic": Persona(
        lean=-1,
        weights={Signal.EVIDENCE: 1.5, Signal.GAIN: 0.25, Signal.HAZARD: -1, Signal.SPRAWL: -1.5},
        concern="evidence",
        comfort="The premises hold as far as they are stated.",
        doubt="The question offers too little evidence that the problem is real.",
        advice="measure the present problem first",
        risk="The problem may be smaller than assumed, or lie somewhere else.",
        action="Measure the current situation, to have a baseline.",
        critique="The gains are asserted, while the disruption is certain.",
        condition="A measurement shows that the problem is real.",
    ),
    "risk_analyst": Persona(
        lean=-0.5,
        weights={Signal.SAFEGUARD: 1, Signal.HAZARD: -1.75, Signal.HASTE: -1, Signal.GAIN: 0.25},
        concern="limiting harm",
        comfort="No serious hazard is named.",
        doubt="The question does not say how a failure would be undone.",
        advice="keep a tested way back",
        risk="A failure during the change may be hard to undo.",
        action="Rehearse the way back before the first real step.",
        critique="Moving quickly leaves less room to recover from a mistake.",
        condition="A way back exists and has been rehearsed.",
    ),
    "execution_planner": Persona(
        lean=1,
        weights={
            Signal.SAFEGUARD: 0.5,
            Signal.SPRAWL: -2,
            Signal.HASTE: -1.5,
            Signal.HAZARD: -1.25,
        },
        concern="a workable sequence",
        comfort="The work can be done in small steps.",
        doubt="No workable order of steps is in sight.",
        advice="start with the smallest piece that can stand alone",
        risk="Hidden dependencies may stretch the schedule.",
        action="Pick one small first step, with an owner and a date.",
        critique="A staged change is safer, but old and new must run side by side for a while.",
        condition="The work is split into steps that can each be finished alone.",
    ),
    "cost_roi": Persona(
        lean=0,
        weights={Signal.GAIN: 1, Signal.EVIDENCE: 0.5, Signal.EXPENSE: -1.5, Signal.HAZARD: -1},
        concern="payback",
        comfort="No large expense is named.",
        doubt="Nothing stated shows that the return covers the cost.",
        advice="cap the spending until the first results are in",
        risk="Upkeep may cost more than the change saves.",
        action="Estimate a year's cost, upkeep included, against the expected return.",
        critique="Every safeguard adds cost and delays the payback.",
        condition="The expected return exceeds a year's cost.",
    ),
}
PERSONAS |= {"wind": PERSONAS["strategist"], "wall": PERSONAS["risk_analyst"]}

MEANINGS = {
    Signal.GAIN: "points to a gain",
    Signal.EVIDENCE: "offers some evidence",
    Signal.SAFEGUARD: "names a safeguard",
    Signal.HAZARD: "carries a hazard",
    Signal.EXPENSE: "implies real expense",
    Signal.HASTE: "is under time pressure",
    Signal.SPRAWL: "is a large change in one step",
}
