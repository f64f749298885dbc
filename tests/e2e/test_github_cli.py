from moothall.application.messages import commands
from support.command_line import finish
from support.github_server import ISSUE, REPO
from support.publisher import debate

SYNC = ("github", "sync", "d", REPO, ISSUE)


def test_a_killed_sync_is_finished_by_two_at_once(github, desk, moothall):
    debate(desk)
    github.after = lambda number: number == 2 and (moothall.started[0].kill() or True)
    finish(moothall.start(*SYNC), expect=-9)
    racing = [moothall.start(*SYNC) for _ in range(2)]
    said = sorted(finish(process).stdout for process in racing)
    assert said == ["Posted 0 comments.\n", "Posted 2 comments.\n"]
    assert len(github.comments) == 3


def test_interject_and_ratify(github, desk, moothall):
    debate(desk)
    comment = str(github.add(ISSUE, "Mind the frost.").number)
    assert moothall.json("github", "interject", "d", REPO, ISSUE, comment)["author"] == "visitor"
    desk.do(commands.CloseDebate, synthesis="Done.")
    ratified = moothall.json("github", "ratify", "d", REPO, "3", "--folder", "decisions/")
    assert ratified["adr_path"].startswith("decisions/ADR-003-should-we-move")
