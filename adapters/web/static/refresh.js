// Brings a list up to date now and then.

const EVERY_MS = 10_000;

const linksOf = (region) => [...region.querySelectorAll("a")];
const topicsOf = (region) => linksOf(region).map((link) => link.textContent).join();

async function refresh() {
  if (document.hidden) return;
  const response = await fetch(location.href).catch(() => null);
  if ([401, 403, 404].includes(response?.status)) {
    document.dispatchEvent(new CustomEvent("refused", { detail: response.status }));
  }
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const region of document.querySelectorAll("[data-refresh]")) {
    const [successor, focused] = [fresh.getElementById(region.id), document.activeElement];
    const inUse = region.contains(focused) || getSelection().containsNode(region, true);
    // A list that is in use is left alone, unless its topics changed: one may have been erased.
    if (inUse && topicsOf(region) === topicsOf(successor)) continue;
    region.replaceChildren(...successor.childNodes);
    if (!focused.isConnected) linksOf(region).find((link) => link.href === focused.href)?.focus({ preventScroll: true });
    region.dispatchEvent(new Event("added", { bubbles: true }));
  }
}

const timer = setInterval(refresh, EVERY_MS);
document.addEventListener("visibilitychange", refresh);
document.addEventListener("refused", () => {
  clearInterval(timer);
  document.removeEventListener("visibilitychange", refresh);
});
