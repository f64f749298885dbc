// Keeps a debate's page true. Each message lists every region's blocks by digest, with the HTML
// of those that are new; a block that has not changed is never touched.

const address = document.querySelector("[data-live]").dataset.live;
const adrift = document.getElementById("adrift");
const NEAR_THE_END = 80;
const RETRY_MS = 5000;
const NARROWED_MS = 500;
let source;
let ended = false;

function build(digest, html) {
  const block = document.createElement("div");
  block.dataset.digest = digest;
  block.innerHTML = html;
  return block;
}

// Moves what was typed, opened or closed to the block's successor. False if text has nowhere to go.
function handOver(block, successors) {
  const heirOf = ({ id }) => successors.map((each) => each.querySelector(`#${id}`)).find(Boolean);
  for (const fold of block.querySelectorAll("details[id][data-chosen]")) {
    const heir = heirOf(fold);
    if (heir) [heir.open, heir.dataset.chosen] = [fold.open, ""];
  }
  let complete = true;
  for (const field of block.querySelectorAll("textarea, input[id], select")) {
    const heir = heirOf(field);
    if (!heir) complete &&= !(field.matches("textarea") && field.value.trim());
    else if (field.type === "radio") heir.checked = field.checked;
    else if (!heir.options || [...heir.options].some((each) => each.value === field.value)) {
      heir.value = field.value;
      if (field.closest("details")?.open) heir.closest("details").open = true;
    }
  }
  return complete;
}

function reconcile(region, digests, blocks) {
  const old = new Map([...region.children].map((block) => [block.dataset.digest, block]));
  const wanted = digests.map((digest) => old.get(digest) ?? build(digest, blocks[digest]));
  const added = wanted.filter((block) => !block.isConnected);
  for (const [digest, block] of old) {
    if (!digests.includes(digest) && handOver(block, added)) block.remove();
  }
  wanted.forEach((block, index) => {
    if (block.isConnected) return;
    if (index) wanted[index - 1].after(block);
    else region.prepend(block);
    block.dispatchEvent(new Event("added", { bubbles: true }));
  });
}

const topOf = (element) => element.getBoundingClientRect().top;

function inView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// What must stay where it is on the screen: the field in use, the end for one who follows it,
// or else the turn that is being read.
function anchor() {
  const [focused, now] = [document.activeElement, document.getElementById("now")];
  if (focused.closest("#forms") && inView(focused)) return focused.id ? focused : focused.closest("#forms");
  if (!scrollY) return null;
  const following = inView(now) && topOf(now) < innerHeight - NEAR_THE_END;
  return following ? now : [...document.querySelectorAll("#lead, .entry")].find(inView);
}

function inPlace(change) {
  const fixed = anchor();
  const before = fixed && topOf(fixed);
  change();
  const after = fixed && document.getElementById(fixed.id);
  const shift = after && topOf(after) - before;
  if (shift) scrollBy(0, shift); // even a scroll of nothing would halt the reader's own
}

function update({ moved, regions, blocks }) {
  const focused = document.activeElement;
  const { selectionStart, selectionEnd } = focused;
  for (const [id, digests] of Object.entries(regions)) {
    reconcile(document.getElementById(id), digests, blocks);
  }
  document.title = `${document.querySelector("h1").textContent} · Moothall`;
  if (moved) history.replaceState(null, "", moved + location.search + location.hash);
  if (!focused.isConnected) {
    const link = focused.href && [...document.links].find((each) => each.href === focused.href);
    const heir = document.getElementById(focused.id) ?? link;
    heir?.focus({ preventScroll: true });
    if (heir?.selectionStart != null) heir.setSelectionRange(selectionStart, selectionEnd);
  }
}

// seats.js draws them.
function showSeats(seats) {
  inPlace(() => document.dispatchEvent(new CustomEvent("seats", { detail: seats })));
}

function stop() {
  ended = true;
  source?.close();
}

function stopAtDamage() {
  stop();
  adrift.hidden = true;
  document.getElementById("damaged").hidden = false;
}

function end(status) {
  document.dispatchEvent(new CustomEvent("refused", { detail: status }));
}

// An EventSource does not say why it was turned away, so the same request is made by hand.
async function findOutWhy(delay) {
  source.close();
  const response = await fetch(address).catch(() => null);
  if (response?.status === 500 && (await response.text()).includes('id="damaged-debate"')) return stopAtDamage();
  if (response?.ok) response.body.cancel();
  if ([401, 403, 404].includes(response?.status)) return end(response.status);
  if (!response?.ok) adrift.hidden = false;
  setTimeout(listen, response?.ok ? delay : RETRY_MS);
}

// A browser has only six connections to a server, so a tab that nobody sees gives its own up.
function listen() {
  source?.close();
  if (document.hidden || ended) return;
  source = new EventSource(address);
  source.addEventListener("page", (event) => {
    adrift.hidden = true;
    inPlace(() => update(JSON.parse(event.data)));
  });
  source.addEventListener("seats", (event) => showSeats(JSON.parse(event.data)));
  source.addEventListener("error", ({ data, target }) => {
    const code = data && JSON.parse(data).code;
    showSeats([]);
    if (code === "unauthenticated") end(401);
    else if (code === "data_loss") stopAtDamage();
    // Access that has narrowed may still cover this debate.
    else if (code === "permission_denied") findOutWhy(NARROWED_MS);
    else if (target.readyState === EventSource.CLOSED) findOutWhy(RETRY_MS);
    else adrift.hidden = false;
  });
}

document.addEventListener("visibilitychange", listen);
listen();
document.addEventListener("refused", stop);
document.addEventListener("click", ({ target }) => {
  target.closest("summary")?.parentElement.toggleAttribute("data-chosen", true);
  // Not every browser unfolds what a link leads to.
  const wanted = target.closest(".onward [href^='#']")?.hash;
  if (wanted) document.querySelector(wanted)?.closest("details")?.setAttribute("open", "");
});
// A refusal that is about no one field is brought into view.
if (!document.querySelector("[autofocus]")) document.getElementById("refused")?.focus();
