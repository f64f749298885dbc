// Keeps what is typed into a `data-draft` form until the server says that it was recorded.
// Drafts are in the tab's own storage, so they outlast a reload and a sign-in, but not the tab.

const KEY = "drafts";
const TURN = "written for";
const FIELDS = "textarea, select, input:not([type=hidden])";
const page = document.querySelector("[data-drafts-of]");
const signOuts = new BroadcastChannel("sign-out");

function stored() {
  try {
    const { owner, forms } = JSON.parse(sessionStorage.getItem(KEY));
    return owner === page.dataset.draftsOf ? forms : {};
  } catch {
    return {}; // there are none, or the browser allows no storage
  }
}

function store(forms) {
  try {
    if (Object.keys(forms).length) sessionStorage.setItem(KEY, JSON.stringify({ owner: page.dataset.draftsOf, forms }));
    else sessionStorage.removeItem(KEY);
  } catch {
    // Storage is full or forbidden; the form still works.
  }
}

// Only fields that were touched, so that a stale default is never restored.
function keep({ target: field }) {
  if (!field.form?.matches("[data-draft]")) return;
  const forms = stored();
  const draft = (forms[field.form.getAttribute("action")] ??= {});
  Object.assign(draft, { [field.name]: field.value, [TURN]: turnOf(field.form) });
  store(forms);
}

function turnOf(form) {
  const fixed = ["seat", "phase"].map((name) => form.querySelector(`input[type=hidden][name=${name}]`)?.value);
  return fixed.filter(Boolean).join(" · ");
}

// Someone else may have taken the turn, and the form is now for the next one.
function warnIfMoved(form, draft) {
  if (!draft.content?.trim() || !draft[TURN] || draft[TURN] === turnOf(form)) return;
  const notice = Object.assign(document.createElement("p"), { className: "notice warn", role: "status" });
  notice.textContent = `You wrote this draft for another turn: ${draft[TURN]}. Read it again before you send it.`;
  form.prepend(notice);
}

function restore(root) {
  const forms = stored();
  for (const form of root.querySelectorAll("form[data-draft]")) {
    const draft = forms[form.getAttribute("action")] ?? {};
    warnIfMoved(form, draft);
    for (const field of form.querySelectorAll(FIELDS)) {
      const value = draft[field.name];
      if (value === undefined || (field.options && ![...field.options].some((each) => each.value === value))) continue;
      if (field.type === "radio") field.checked = field.value === value;
      else field.value = value;
      if (value) field.closest("details")?.setAttribute("open", "");
    }
  }
}

function discard() {
  store({});
  for (const field of document.querySelectorAll("[data-draft] textarea")) field.value = "";
  document.querySelectorAll(".unsent").forEach((each) => each.remove());
}

if (page) {
  const forms = stored();
  delete forms[page.dataset.sent];
  store(forms);
  // Otherwise a reload would say again that the form was sent, and clear the next draft.
  const address = new URL(location);
  if (address.searchParams.has("sent")) {
    address.searchParams.delete("sent");
    history.replaceState(null, "", address);
  }
  restore(document);
  document.addEventListener("input", keep);
  document.addEventListener("added", (event) => restore(event.target));
}
signOuts.addEventListener("message", discard);
document.querySelector("form[action='/sign-out']")?.addEventListener("submit", () => {
  discard();
  signOuts.postMessage(null);
});
