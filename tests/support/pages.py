"""The dashboard with no browser, and so with no JavaScript."""

import html
import re
from contextlib import contextmanager

from support.access import in_process


@contextmanager
def visitor(desk):
    """A client whose forms come from the server's own pages."""
    with in_process(desk) as client:
        client.headers["Origin"] = "http://127.0.0.1"
        yield client


def words(response, status=200):
    """What the page's main part says."""
    assert response.status_code == status, response.text
    main = response.text.partition("<main")[2].partition(">")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())
