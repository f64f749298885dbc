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

// Moves what was typed into the block's successor. False if some text has nowhere to go.
function handOver(block, successors) {
  let complete = true;
  for (const field of block.querySelectorAll("textarea, input[id], select")) {
    const heir = successors.map((each) => each.querySelector(`#${field.id}`)).find(Boolean);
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

// What must stay where it is on the screen: the form in use, the end for one who follows it,
// or else the turn that is being read.
function anchor() {
  const [focused, now] = [document.activeElement, document.getElementById("now")];
  if (focused.closest("#forms") && inView(focused)) return focused.closest("#forms");
  if (!scrollY) return null;
  const following = inView(now) && topOf(now) < innerHeight - NEAR_THE_END;
  return following ? now : [...document.querySelectorAll("#lead, .entry")].find(inView);
}

function update({ title, regions, blocks }) {
  const [focused, fixed] = [document.activeElement, anchor()];
  const { selectionStart, selectionEnd } = focused;
  const before = fixed && topOf(fixed);
  for (const [id, digests] of Object.entries(regions)) {
    reconcile(document.getElementById(id), digests, blocks);
  }
  document.title = `${title} · Moothall`;
  if (!focused.isConnected) {
    const link = focused.href && [...document.links].find((each) => each.href === focused.href);
    const heir = document.getElementById(focused.id) ?? link;
    heir?.focus({ preventScroll: true });
    if (heir?.selectionStart != null) heir.setSelectionRange(selectionStart, selectionEnd);
  }
  const after = fixed && document.getElementById(fixed.id);
  if (after) scrollBy(0, topOf(after) - before);
}

function end(status) {
  document.dispatchEvent(new CustomEvent("refused", { detail: status }));
}

// An EventSource does not say why it was turned away, so the same request is made by hand.
async function findOutWhy(delay) {
  source.close();
  const response = await fetch(address).catch(() => null);
  response?.body.cancel();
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
    update(JSON.parse(event.data));
  });
  source.addEventListener("error", ({ data, target }) => {
    const code = data && JSON.parse(data).code;
    if (code === "unauthenticated") end(401);
    // Access that has narrowed may still cover this debate.
    else if (code === "permission_denied") findOutWhy(NARROWED_MS);
    else if (target.readyState === EventSource.CLOSED) findOutWhy(RETRY_MS);
    else adrift.hidden = false;
  });
}

document.addEventListener("visibilitychange", listen);
listen();
document.addEventListener("refused", () => {
  ended = true;
  source?.close();
});
