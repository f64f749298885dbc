// What every page gains from JavaScript. None of it is needed to use one.

const LOCAL_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

function addCopyButton(block) {
  const frame = Object.assign(document.createElement("div"), { className: "code" });
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    className: "small",
    textContent: "Copy",
  });
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(block.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  block.replaceWith(frame);
  frame.append(block, button);
}

function enhance(root) {
  for (const time of root.querySelectorAll("time[data-show]")) time.title = LOCAL_TIME.format(new Date(time.dateTime));
  // A page served without TLS, other than on loopback, has no clipboard.
  if (navigator.clipboard) root.querySelectorAll(".prose :not(.code) > pre, .prose > pre").forEach(addCopyButton);
}

// What was on the page goes, but for a draft, which nobody else has.
function endPage(status) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const [heading, reason] =
    status === 401
      ? ["Signed out", "Your session has ended, so this page has stopped."]
      : ["No access", "You no longer have access to this page, so it has stopped."];
  const href = `/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`;
  const notice = make("div", { className: "slim card stack" });
  notice.append(
    make("h1", { textContent: heading }),
    make("p", { role: "alert", textContent: reason }),
    make("a", { className: "button primary", href, textContent: "Sign in" }),
  );
  if (status !== 401) notice.append(make("a", { href: "/", textContent: "Go to the home page" }));
  for (const { value, defaultValue } of document.querySelectorAll("textarea")) {
    if (!value.trim() || value === defaultValue) continue;
    notice.append(
      make("p", { className: "label unsent", textContent: "Not sent" }),
      make("p", { className: "verbatim unsent", textContent: value }),
    );
  }
  if (status === 401) document.querySelectorAll(".masthead :is(nav, form)").forEach((each) => each.remove());
  document.title = `${heading} · Moothall`;
  document.getElementById("main").replaceChildren(notice);
  document.getElementById("main").focus();
}

// A page with no stream hears nothing from the server, so it asks whether its access has changed.
function watchSession() {
  const EVERY_MS = 5000;
  let known;
  async function check() {
    if (document.hidden) return;
    const answer = await fetch("/sign-in", { headers: { Accept: "application/json" } });
    if (!answer.ok) return;
    const access = await answer.text();
    if (access !== known && (known || access === "null")) {
      const { status, body } = await fetch(location.href);
      body?.cancel();
      if (status >= 500) return;
      if ([401, 403, 404].includes(status)) document.dispatchEvent(new CustomEvent("refused", { detail: status }));
    }
    known = access;
  }
  const tryCheck = () => check().catch(() => {}); // a server that is away has refused nothing
  const timer = setInterval(tryCheck, EVERY_MS);
  document.addEventListener("visibilitychange", tryCheck);
  document.addEventListener("refused", () => {
    clearInterval(timer);
    document.removeEventListener("visibilitychange", tryCheck);
  });
  tryCheck();
}

// Reloading the answer to a form would send the form again, so it fetches the form's page instead.
function forgetPost(address) {
  const { origin, href } = new URL(address || document.referrer || "/", location);
  if (origin === location.origin) history.replaceState(null, "", href);
}

enhance(document);
if ("reloadsAs" in document.body.dataset) forgetPost(document.body.dataset.reloadsAs);
if (document.querySelector("form[action='/sign-out']")) watchSession();
// A script that the server has turned away sends this, with the status as its detail.
document.addEventListener("refused", (event) => endPage(event.detail), { once: true });
// A script that adds to the page sends this from what it added.
document.addEventListener("added", (event) => enhance(event.target));
