// Presets in the agent form, and a connection test that does not leave the page.

// Only the store's admin has a field for the URL.
function followProvider({ provider, model, url, token }) {
  let usual = "";

  function requireToken() {
    const hosted = "hosted" in provider.selectedOptions[0].dataset;
    token.required = hosted && url?.value === usual && !token.form.elements.clear_token;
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
  url?.addEventListener("input", requireToken);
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
if (form) {
  followProvider(form.elements);
  form.querySelector("[aria-invalid]")?.focus();
}
for (const test of document.querySelectorAll("form[data-test]")) test.addEventListener("submit", testConnection);
