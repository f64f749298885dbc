// Shows the seats that are being asked: each one's words so far, as text, and the time elapsed.

const list = document.getElementById("asked");
const blank = document.getElementById("asked-seat").content.firstElementChild;
const shown = new Map();

function setText(card, selector, text) {
  const element = card.querySelector(selector);
  if (element.textContent !== text) element.textContent = text; // or a selection would be lost
}

function tick() {
  for (const { card, since } of shown.values()) {
    const seconds = Math.floor((performance.now() - since) / 1000);
    setText(card, ".elapsed", seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`);
  }
}

function showSeats({ detail: seats }) {
  for (const [seat, { card }] of shown) {
    if (seats.some((each) => each.seat === seat)) continue;
    card.remove();
    shown.delete(seat);
  }
  seats.forEach(({ seat, name, note, words, seconds }, index) => {
    const card = shown.get(seat)?.card ?? blank.cloneNode(true);
    if (!card.isConnected) list.insertBefore(card, list.children[index] ?? null);
    shown.set(seat, { card, since: performance.now() - seconds * 1000 });
    setText(card, "b", name);
    setText(card, ".note", note);
    setText(card, ".words p", words);
  });
  tick();
}

document.addEventListener("seats", showSeats);
setInterval(tick, 500);
