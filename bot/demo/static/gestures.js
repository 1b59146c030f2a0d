// One gesture is one action: a double tap presses once, and the arrow keys only browse.

// A tap is a repeat if it comes this many milliseconds after the last, or its answer, and lands this many pixels from it.
const REPEAT_TIME = 350, REPEAT_DISTANCE = 24;
const PRESSABLE = "button, select, a, li, label";

let lastTap = { time: -Infinity }, isRepeat = false, isBrowsing = false;

function onPointerDown({ timeStamp: time, clientX: x, clientY: y }) {
  isRepeat = time - lastTap.time < REPEAT_TIME && Math.hypot(x - lastTap.x, y - lastTap.y) < REPEAT_DISTANCE;
  if (!isRepeat) lastTap = { time, x, y };
}

// A click that comes from the keyboard has no `detail`.
function dropRepeat(event) {
  if (!isRepeat || !event.detail || !event.target.closest(PRESSABLE)) return;
  event.preventDefault();
  event.stopPropagation();
}

// A slow answer can put another button under a finger that is already on its way down.
export function noteAnswer() {
  lastTap.time = performance.now();
}

// The arrows move among a message's buttons, as they lie on the screen.
function moveFocus(event) {
  const direction = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!direction) return;
  const [across, down] = direction, from = event.target.getBoundingClientRect();
  let nearest, shortest = Infinity;
  for (const button of event.target.closest(".message").querySelectorAll("button[name]:enabled")) {
    const { x, y } = button.getBoundingClientRect();
    const ahead = (x - from.x) * across + (y - from.y) * down;
    const aside = Math.abs((x - from.x) * down + (y - from.y) * across);
    if (ahead > 4 && ahead + 4 * aside < shortest) [nearest, shortest] = [button, ahead + 4 * aside];
  }
  nearest?.focus();
  event.preventDefault();
}

// `choose` is called with a card's menu, once a choice in it is meant.
export function watchGestures(channel, choose) {
  addEventListener("pointerdown", onPointerDown, true);
  addEventListener("mousedown", dropRepeat, true);
  addEventListener("click", dropRepeat, true);
  // A key that is held down would press each button that the focus moves on to.
  addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  });

  // On a closed menu, a browser takes each arrow or letter for a choice. Here only Enter is one.
  function onMenuKey(event) {
    if (event.key === "Enter" && event.target.value) {
      event.preventDefault();
      return choose(event.target);
    }
    isBrowsing = true;
    setTimeout(() => (isBrowsing = false));
  }
  channel.onkeydown = channel.onkeypress = (event) => {
    if (event.target.matches("select")) onMenuKey(event);
    else if (event.target.matches("button[name]")) moveFocus(event);
  };
  channel.onchange = ({ target }) => {
    if (!isBrowsing) choose(target);
  };
  channel.addEventListener("focusout", ({ target }) => {
    if (target.matches("select")) target.value = "";
  });
}
