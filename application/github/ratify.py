"""One ratification: a branch, a file and a pull request, each made only if it is missing."""

from functools import partial

from moothall.application.github.debate_log import DebateLog
from moothall.application.messages.github import Ratified, RatifyDebate
from moothall.application.ports.github import AdrPages, File, Repository, Wording
from moothall.domain.errors import AlreadyExists, Refused
from moothall.domain.github import adr as adr_rules
from moothall.domain.github.adr import Adr, PullRequest, Ratification
from moothall.domain.github.sync import mirror_of
from moothall.domain.texts import ERASED


class Ratifier:
    """The caller holds the debate's GitHub lock."""

    def __init__(self, debate_log: DebateLog, repository: Repository, wording: Wording) -> None:
        self._debate_log = debate_log
        self._repository = repository
        self._wording = wording
        self._debate = debate_log.view()

    def run(self, command: RatifyDebate) -> Ratified:
        repo, number = command.repo, command.adr_number
        adr = adr_rules.name_adr(repo, number, command.adr_path, self._debate.topic)
        self._pages(adr)  # refuses an undecided debate before any request
        earlier = self._debate_log.read(
            partial(adr_rules.ratification_of, repo=repo, number=number)
        )
        if earlier is None:
            pull = self._begin(adr)
        else:
            adr = earlier.adr
            if adr.path != ERASED and adr.path.rpartition("/")[0] != command.adr_path:
                raise Refused(f"{adr_rules.label(number)} is at {adr.path}; name that folder.")
            pull = earlier.pull or self._resume(earlier)
        return Ratified(
            id=self._debate.id,
            adr_number=number,
            adr_path=adr.path,
            branch_name=adr.branch,
            pr_number=pull.number,
            pr_url=pull.url,
        )

    def _begin(self, adr: Adr) -> PullRequest:
        base = self._repository.default_branch()
        if self._repository.tip(adr.branch):
            raise _taken(f"the branch {adr.branch}", adr)
        if self._repository.file(base, adr.path):
            raise _taken(adr.path, adr)
        started = self._debate_log.change(partial(adr_rules.start_ratification, adr=adr))
        self._branch(adr, base)
        return self._propose(started, base, None)

    def _resume(self, started: Ratification) -> PullRequest:
        adr = started.adr
        for pull, description in self._repository.pulls(adr.branch):
            if self._wording.is_marked(description, self._debate):
                return self._finish(started, pull)
        base = self._repository.default_branch()
        if self._repository.tip(adr.branch) is None:
            self._branch(adr, base)
        file = self._repository.file(adr.branch, adr.path)
        if file and file.text is not None and not self._wording.is_marked(file.text, self._debate):
            raise _taken(adr.path, adr)
        return self._propose(started, base, file)

    def _branch(self, adr: Adr, base: str) -> None:
        commit = self._repository.tip(base)
        if commit is None:
            raise Refused(f"The branch {base} of {adr.repo} has no commit to start from.")
        self._repository.create_branch(adr.branch, commit)

    def _propose(self, started: Ratification, base: str, file: File | None) -> PullRequest:
        adr = started.adr
        self._debate = self._debate_log.view()  # the ADR names the log's head, which has moved
        pages = self._pages(adr)
        if file is None or file.text != pages.file:
            message = f"Add {adr_rules.label(adr.number)}"
            self._repository.write(adr.branch, adr.path, pages.file, message, file)
        pull = self._repository.open_pull(adr.branch, base, pages.title, pages.description)
        return self._finish(started, pull)

    def _finish(self, started: Ratification, pull: PullRequest) -> PullRequest:
        self._debate_log.change(
            lambda draft: adr_rules.finish_ratification(draft, started.seq, pull)
        )
        return pull

    def _pages(self, adr: Adr) -> AdrPages:
        mirror, discussed = self._debate_log.read(mirror_of), None
        if (bound := mirror.binding) and mirror.started:
            discussed = f"{bound.type} {bound.repo}#{mirror.started.discussion_number or bound.id}"
        return self._wording.adr(self._debate, adr, discussed)


def _taken(what: str, adr: Adr) -> AlreadyExists:
    return AlreadyExists(f"{adr.repo} already has {what}; choose another ADR number.")
