"""What holds on every page of the dashboard, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from support.api import bearer
from support.organisation import with_key
from support.site import ADMIN, furnish, routes_missed

NO_PAGES = {
    *("/static/{name}", "/sign-in/company", "/sign-in/callback", "/discussions/{number}"),
    *("/reports/csv", "/evaluations/{name}/csv", "/debates/{debate_id}/live"),
    "/debates/{debate_id}/audit/download/{kind}",
}

FLAWS_ON_A_PHONE = """() => {
  document.querySelectorAll("details").forEach((each) => (each.open = true));
  const all = (css) => [...document.querySelectorAll(css)].filter((e) => e.checkVisibility());
  const box = (e) => e.getBoundingClientRect();
  // A link among words is as high as its line, which WCAG allows.
  const amongWords = (e) =>
    getComputedStyle(e).display === "inline" &&
    e.closest("p, li, dd, td, th, h2, h3, div")?.innerText.trim() !== e.innerText.trim();
  const targets = all("a:not(.skip), button, summary, select, textarea, input")
    .filter((e) => !(e.matches("a") && amongWords(e)))
    .map((e) => (e.matches("[type=radio], [type=checkbox]") ? e.labels[0] : e));
  const named = (flaw) => (e) => `${flaw}: ${e.outerHTML.slice(0, 120)}`;
  const whole = all("html, .tabs, .tabs a, .account bdi");
  return [
    ...whole.filter((e) => e.scrollWidth > e.clientWidth + 1).map(named("cut off")),
    ...targets.filter((e) => Math.min(box(e).width, box(e).height) < 43.9).map(named("small")),
  ];
}"""


@pytest.fixture
def site(desk, server):
    return furnish(desk, server)


@pytest.fixture
def key(desk):
    return with_key(desk, "ada", scope="admin").credential


def signed_in(tab, key):
    tab.allow(404)
    tab.page.goto("/sign-in")
    tab.page.get_by_label("API key").fill(key)
    tab.page.get_by_role("button", name="Sign in").click()
    expect(tab.page.locator(".account")).to_be_visible()
    return tab.page


def test_every_page_fits_a_phone_and_gives_its_times_in_utc(site, api, open_tab):
    key, addresses = site
    assert routes_missed("GET", addresses) == NO_PAGES
    phone = {"viewport": {"width": 320, "height": 640}, "timezone_id": "America/Los_Angeles"}
    page, flaws = signed_in(open_tab(api.origin, **phone), key), []
    for address in addresses:
        assert page.goto(address).status == (404 if address == "/nowhere" else 200), address
        if address != "/sign-in":
            expect(page.locator(".account bdi")).to_have_text(ADMIN)
            expect(page.locator(".account bdi")).to_be_in_viewport(ratio=1)
        flaws += [f"{address} {flaw}" for flaw in page.evaluate(FLAWS_ON_A_PHONE)]
        for at, shown in page.locator("time").evaluate_all(
            "all => all.map(each => [each.dateTime, each.textContent])"
        ):
            if shown not in (f"{at[:10]} {at[11:16]} UTC", f"{at[11:19]} UTC"):
                flaws.append(f"{address} shows {at} as {shown}")
    assert not flaws, "\n".join(dict.fromkeys(flaws))


def test_an_unknown_path_is_not_found_in_a_browser_and_as_before_elsewhere(key, api, open_tab):
    tab = open_tab(api.origin)
    tab.allow(404)
    paths = ("/login", "/agent", "/login/", "/agents/a/b/c", "/sign-in/x", "/api/x", "/v1/x.json")
    for names in ([], ["ada"]):
        page = signed_in(tab, key) if names else tab.page
        for path in paths:
            assert page.goto(path).status == 404, path
            expect(page.get_by_role("heading")).to_have_text("Not found")
            expect(page.locator(".account bdi")).to_have_text(names)
    page.goto("/agents/")
    expect(page).to_have_url(re.compile("/agents$"))

    assert api.http.get("/login").json()["code"] == "unauthenticated"
    admitted = api.http.get("/login", headers=bearer(key))
    assert (admitted.status_code, admitted.json()["code"]) == (404, "unimplemented")
    for path in ("/openapi.json", "/api/agents", "/metrics"):  # a cookie opens no API
        refused = tab.context.request.get(path, headers={"Accept": "text/html"})
        assert (refused.status, refused.headers["content-type"]) == (401, "application/json")
