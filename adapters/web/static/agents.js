// Presets in the agent form, and a connection test that does not leave the page.

function hostOf(url) {
  try {
    return new URL(url).hostname.replace(/\.+$/, "");
  } catch {
    return null;
  }
}

// Only the store's admin has a field for the URL.
function followProvider({ provider, model, url, token, clear_token: saved, no_new_token: waiver }) {
  let usual = "";

  function requireToken() {
    const hosted = [...provider.options].some((option) => option.dataset.host === hostOf(url?.value));
    const askedAgain = waiver && !waiver.checked;
    token.required = provider.value !== "offline" && Boolean(askedAgain || (hosted && !saved));
  }

  function show() {
    const served = provider.value !== "offline";
    usual = provider.selectedOptions[0].dataset.url;
    for (const part of document.querySelectorAll("[data-served]")) part.hidden = !served;
    model.required = served;
    model.setAttribute("list", `models-${provider.value}`);
    model.placeholder = model.list.options.length ? `Such as ${model.list.options[0].value}` : "";
    requireToken();
  }

  provider.addEventListener("change", () => {
    // What the last preset filled in gives way; what a person typed stays.
    if (["", usual].includes(url?.value)) url.value = provider.selectedOptions[0].dataset.url;
    if ([...model.list.options].some((option) => option.value === model.value)) model.value = "";
    show();
  });
  token.form.addEventListener("input", requireToken);
  show();
}

async function testConnection(event) {
  event.preventDefault();
  const form = event.target;
  const card = form.closest(".agent");
  const result = card.querySelector(".result");
  if (form.dataset.busy) return;
  const say = (textContent, tone) =>
    result.replaceChildren(Object.assign(document.createElement("p"), { className: `notice ${tone}`, textContent }));
  form.dataset.busy = "yes";
  say("Asking it for one word…", "plain");
  try {
    const response = await fetch(form.action, { method: "POST" });
    if (!response.ok) return form.submit(); // the server's own page says why
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    result.replaceChildren(...page.querySelector(`#${card.id} .result`).children);
  } catch {
    say("Moothall's server did not answer.", "bad");
  } finally {
    delete form.dataset.busy;
  }
}

const form = document.getElementById("agent-form");
if (form) followProvider(form.elements);
for (const test of document.querySelectorAll("form[data-test]")) test.addEventListener("submit", testConnection);
