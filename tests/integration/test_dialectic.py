from support.model_server import error, sensible


def order(server):
    return [f"{r.seat}{'?' if r.form == 'ballot' else ''}" for r in server.asked()]


def test_two_approvals_conclude_with_doors_words(desk, server):
    debate = desk.ask(protocol="dialectic")
    assert order(server) == ["Wind", "Wall", "Door", "Wind?", "Wall?"]
    assert (debate.status, debate.decision.outcome) == ("decided", "answered")
    assert debate.decision.synthesis == "Words of rooD."


def test_door_hears_the_objection_and_voters_see_the_refinement(desk, server):
    def script(request):
        if request.seat == "Door":
            return "Second draft." if "Too costly" in request.user else "First draft."
        if (request.seat, request.form) == ("Wall", "ballot") and "First draft." in request.user:
            return "REJECT. Too costly."
        return None

    server.script = script
    debate = desk.ask(protocol="dialectic")
    assert order(server)[3:] == ["Wind?", "Wall?", "Door", "Wind?", "Wall?"]
    assert (debate.status, debate.decision.synthesis) == ("decided", "Second draft.")


def test_unreadable_ballots_are_rejections_and_end_in_stalemate(desk, server):
    server.script = lambda r: "I cannot approve this." if r.form == "ballot" else None
    debate = desk.ask(protocol="dialectic")
    assert (debate.status, debate.decision.outcome) == ("stalemate", None)
    assert len(debate.transcript) == 6
    assert [(b.seat, b.vote, b.unreadable) for b in debate.ballots] == [
        ("Wind", "oppose", True)
    ] * 4
    assert debate.decision.minority_report[0].reasons == ["I cannot approve this."]


def test_a_failed_call_pauses_rather_than_rejects(desk, server):
    server.script = lambda r: error(400) if (r.seat, r.form) == ("Wall", "ballot") else None
    assert desk.ask(protocol="dialectic").pause.absent == ["Wall"]


def test_a_round_budget_ends_the_run_as_exhausted(desk, server):
    server.script = lambda request: sensible(request, "conditional")
    debate = desk.ask(protocol="dialectic", max_rounds=2)
    assert (debate.status, debate.limit_reached, debate.turn_count) == ("exhausted", "rounds", 4)
