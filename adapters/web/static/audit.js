// The slider shows each event in place. One request is in flight at a time, and the last wins.

const form = document.getElementById("slider");
const slider = form.elements.at;
let shown = slider.defaultValue;
let loading = false;

async function show(at) {
  const address = `${form.action}?at=${at}`;
  const response = await fetch(address);
  if ([401, 403, 404].includes(response.status)) {
    document.dispatchEvent(new CustomEvent("refused", { detail: response.status }));
    throw new Error("refused");
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const moment = page.getElementById("moment");
  const fresh = page.getElementById("at");
  const before = document.getElementById("moment");
  const focused = before.contains(document.activeElement);
  moment.querySelector("#event details").open = before.querySelector("#event details").open;
  before.replaceWith(moment);
  moment.dispatchEvent(new Event("added", { bubbles: true }));
  if (focused) document.getElementById(`go-${at}`).focus();
  slider.max = document.getElementById("version").textContent = fresh.max;
  slider.setAttribute("aria-valuetext", fresh.getAttribute("aria-valuetext"));
  history.replaceState(null, "", address);
  shown = at;
}

async function follow() {
  form.querySelector("output").value = slider.value;
  if (loading) return;
  loading = true;
  const failure = form.querySelector("[role=alert]");
  try {
    while (shown !== slider.value) await show(slider.value);
    failure.hidden = true;
  } catch {
    failure.hidden = false;
  } finally {
    loading = false;
  }
}

slider.addEventListener("input", follow);
document.addEventListener("click", (event) => {
  const link = event.target.closest("#events a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  slider.value = new URL(link.href).searchParams.get("at");
  follow();
});
follow();
