// Brings a list up to date now and then, unless the reader is using it.

const EVERY_MS = 10_000;

async function refresh() {
  if (document.hidden) return;
  const response = await fetch(location.href).catch(() => null);
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const region of document.querySelectorAll("[data-refresh]")) {
    if (region.contains(document.activeElement) || getSelection().containsNode(region, true)) continue;
    region.replaceChildren(...fresh.getElementById(region.id).childNodes);
    region.dispatchEvent(new Event("added", { bubbles: true }));
  }
}

setInterval(refresh, EVERY_MS);
document.addEventListener("visibilitychange", refresh);
