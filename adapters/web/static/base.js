// What every page gains from JavaScript. None of it is needed to use one.

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const CALENDAR = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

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
  for (const time of root.querySelectorAll("time[data-show]")) {
    const format = time.dataset.show === "clock" ? CLOCK : CALENDAR;
    time.textContent = format.format(new Date(time.dateTime));
  }
  // A page served without TLS, other than on loopback, has no clipboard.
  if (navigator.clipboard) root.querySelectorAll(".prose :not(.code) > pre, .prose > pre").forEach(addCopyButton);
}

enhance(document);
// A script that adds to the page sends this from what it added.
document.addEventListener("added", (event) => enhance(event.target));
