import pytest

from moothall.domain.webhooks.attempts import RETRY_SECONDS, Reply, after_attempt


@pytest.mark.parametrize(
    ("reply", "attempts", "chance", "expected"),
    [
        (Reply(200), 1, 0, ("delivered", None)),
        (Reply(299), 10, 0, ("delivered", None)),
        (Reply(302), 1, 0, ("pending", 5)),
        (Reply(fault="timeout"), 2, 0, ("pending", 300)),
        (Reply(500), 2, 1, ("pending", 330)),
        (Reply(500), 9, 0, ("pending", 86_400)),
        (Reply(500), 10, 0, ("failed", None)),
        (Reply(410), 1, 0, ("gone", None)),
        (Reply(503, retry_after=60), 1, 0, ("pending", 60)),
        (Reply(503, retry_after=60), 2, 0, ("pending", 300)),
        (Reply(429, retry_after=float("inf")), 1, 0, ("pending", 86_400)),
    ],
)
def test_what_follows_an_attempt(reply, attempts, chance, expected):
    assert after_attempt(reply, attempts, RETRY_SECONDS, chance) == expected
