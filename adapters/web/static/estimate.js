// Keeps a new debate's estimated cost in step with its form.

const PAUSE_MS = 500;

const region = document.getElementById("estimate");
const form = region?.closest("form");
let timer;
let latest;

async function update() {
  const body = new FormData(form);
  body.set("estimate", "1");
  const asked = (latest = fetch("/new", { method: "POST", body }));
  const text = await asked.then((response) => response.ok && response.text()).catch(() => null);
  if (asked !== latest) return;
  const fresh = new DOMParser().parseFromString(text || "<p>No estimate could be made.</p>", "text/html");
  region.replaceChildren(...fresh.body.childNodes);
  region.ariaBusy = null;
}

document.getElementById("update-estimate")?.remove();
form?.addEventListener("input", () => {
  region.ariaBusy = "true";
  clearTimeout(timer);
  timer = setTimeout(update, PAUSE_MS);
});
form?.addEventListener("submit", () => clearTimeout(timer));
