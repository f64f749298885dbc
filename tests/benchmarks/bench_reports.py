"""What a report's page costs at 10,000 debates, against 100.

One debate in ten is a council, and the rest are committees that people voted in. Every one has an
interjection, so each of the four reports grows a hundredfold.
"""

import sys
import time
from statistics import median

from benchmarks.stores import cached

from moothall.application.messages.commands import CloseDebate, Interject
from support.access import in_process
from support.desk import Desk

FEW, MANY, TRIES, BOUND = 100, 10_000, 15, 3
REPORTS = ("decisions", "interventions", "usage", "agreement")


def fill(home, debates):
    with Desk(home) as desk:
        for number in range(debates):
            name = f"d{number}"
            if number % 10 == 0:
                desk.ask(id=name, models=["offline"])
                desk.force_close(id=name)
                continue
            desk.open("committee", id=name, opening="Shall we?")
            desk.do(Interject, id=name, content="The budget was halved.")
            for member, vote in enumerate(("GO.", "GO.", "NO-GO."), 1):
                desk.say(f"member-{member}", vote, id=name, model=f"m{number % 3}", input_tokens=9)
            desk.do(CloseDebate, id=name, synthesis="We shall.")


def milliseconds(client, report):
    start = time.process_time()
    client.get("/reports", params={"report": report}).raise_for_status()
    return (time.process_time() - start) * 1000


def main():
    met = True
    with (
        Desk(cached("reports", fill, FEW)) as few,
        Desk(cached("reports", fill, MANY)) as many,
        in_process(few) as small,
        in_process(many) as large,
    ):
        for report in REPORTS:
            pairs = [[milliseconds(c, report) for c in (small, large)] for _ in range(TRIES)]
            before, after = map(median, zip(*pairs, strict=True))
            print(
                f"{report}: {before:.1f} ms, then {after:.1f} ms; {after / before:.1f} times "
                f"(at most {BOUND}). The first view took {pairs[0][1]:,.0f} ms."
            )
            met &= after <= before * BOUND
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
