// The list of messages, and which of them is in view.

const CONTROLS = "button[name], select[name]";

const channel = document.querySelector("#channel"), scroller = document.querySelector("#scroller");
// The message that is kept in view until the visitor scrolls, and where that left the scroller.
let followed = null, restingAt = 0;

export const newest = () => [...channel.children].findLast(({ hidden }) => !hidden);

// Scrolls as little as shows all of it. One that is too tall shows from its top, where its headline is.
export function keepInView(message) {
  followed = message;
  if (!message?.isConnected || message.hidden) return;
  const top = message.offsetTop, bottom = top + message.offsetHeight;
  scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, bottom - scroller.clientHeight));
  restingAt = scroller.scrollTop;
}

// Pictures load late, and a phone's keyboard takes room.
const resizes = new ResizeObserver(() => keepInView(followed));
resizes.observe(channel);
resizes.observe(scroller);
scroller.onscroll = () => {
  if (Math.abs(scroller.scrollTop - restingAt) > 2) followed = null;
};

// A private message shows only to its own seat.
function showOrHide(message, seat) {
  message.hidden = !["", seat].includes(message.dataset.for);
}

export function showSeat(seat) {
  for (const message of channel.children) showOrHide(message, seat);
  keepInView(newest());
}

// The focus stays at the same place in a message that is redrawn, or near it.
function redraw(message, drawn) {
  const hadFocus = message.contains(document.activeElement);
  const place = [...message.querySelectorAll(CONTROLS)].indexOf(document.activeElement);
  message.className = drawn.className;
  message.replaceChildren(...drawn.children);
  if (!hadFocus) return;
  const controls = place < 0 ? [] : [...message.querySelectorAll(CONTROLS)];
  const usable = (control) => !control.disabled;
  (controls.slice(place).find(usable) ?? controls.findLast(usable) ?? message).focus({ preventScroll: true });
}

const headline = (message) => message.querySelector(".text > *")?.textContent;

// Adds a message, or redraws it. `pressed` is the message whose press waits for its answer, if any does.
export function show(drawn, seat, pressed) {
  const old = document.getElementById(drawn.id), isNote = drawn.classList.contains("note");
  if (old) {
    const hasNews = headline(old) !== headline(drawn);
    redraw(old, drawn);
    if (pressed && hasNews && !isNote && !old.hidden) keepInView(old);
    return;
  }
  showOrHide(drawn, seat);
  // A note goes under the board that it is about, so that both stay in view.
  if (isNote && pressed?.isConnected) pressed.after(drawn);
  else channel.append(drawn);
  if (!drawn.hidden) keepInView(drawn);
}

export function removeWhere(isGone) {
  for (const message of [...channel.children]) {
    if (isGone(message.id.slice(1))) message.remove();
  }
}
