// Sends the visitor's wishes to the demo, and keeps the channel in step with its news.

import { Commands } from "./commands.js";
import { compose, openComposer } from "./composer.js";
import { drawMessage, element, names, tellTime } from "./messages.js";

// Milliseconds without an answer, until the page says why that may be.
const PATIENCE = 1500;
const CONTROLS = "button[name], select[name]";

const $ = (selector) => document.querySelector(selector);
const seat = () => $("#seats :checked").value;
const socket = new WebSocket(new URL("channel", location.href.replace(/^http/, "ws")));
// By their number. The first is the welcome, which opening the socket asks for.
const wishes = new Map([[0, { since: Date.now(), answered() {} }]]);
let commands, sent = 0, played = null, playedAt = 0;

function notice(selector, text) {
  $(selector).hidden = !text;
  $(selector).textContent = text;
}

// Resolves to the error, if there is one.
function ask(wish, since = Date.now()) {
  notice("#error", "");
  document.body.ariaBusy = true;
  socket.send(JSON.stringify({ ...wish, id: ++sent, seat: seat() }));
  return new Promise((answered) => wishes.set(sent, { ...wish, since, answered }));
}

// The menu of boards, which the shortcuts go by, follows any board that a wish names.
function follow(text) {
  for (const option of $("#board").options) option.selected ||= text.includes(option.value);
}

// Returns nothing if the text is no command.
function run(text, since) {
  try {
    const wish = commands.parse(text, seat() === "Host");
    follow(wish.options.board ?? "");
    $("#scroller").scrollTop = 0;
    return ask(wish, since).then((error) => notice("#error", error));
  } catch (error) {
    notice("#error", error.message);
  }
}

async function shortcut(button) {
  const duel = `opponent:@${seat() === "Host" ? "Guest" : "Host"}`;
  const text = button.dataset.command
    .replace("{board}", `board:${$("#board").value}`)
    .replace("{opponent}", $("#opponent").value === "duel" ? duel : $("#opponent").value);
  const answer = run(text);
  if (!answer) return compose(`${text} `);
  await answer;
  if (document.activeElement === button) newest()?.focus({ preventScroll: true });
}

async function press(control, values) {
  if (control.ariaBusy) return;
  control.ariaBusy = true;
  follow(`${control.name} ${values}`);
  const error = await ask({ message: control.closest(".message").id.slice(1), control: control.name, values });
  control.ariaBusy = null;
  if (values) control.value = "";
  if (error) notice("#error", "That message had just changed. Press again.");
}

async function simulate() {
  const error = await ask({ simulate: true });
  if (error) return notice("#error", error);
  await run("/leaderboard", playedAt);
  await run("/winrate board:connect4", playedAt);
}

const newest = () => [...$("#channel").children].findLast(({ hidden }) => !hidden);

function showOrHide(message) {
  message.hidden = !["", seat()].includes(message.dataset.for);
}

// The focus stays at the same place in a message that is redrawn, or near it.
function redraw(message, drawn) {
  const focused = message.contains(document.activeElement);
  const at = [...message.querySelectorAll(CONTROLS)].indexOf(document.activeElement);
  message.replaceChildren(...drawn.children);
  const controls = [...message.querySelectorAll(CONTROLS)], usable = (control) => !control.disabled;
  const near = at >= 0 && (controls.slice(at).find(usable) ?? controls.findLast(usable));
  if (focused) (near || message).focus({ preventScroll: true });
}

function showNews(news) {
  const last = newest();
  for (const id of news.gone) $(`#m${id}`).remove();
  for (const changed of news.changed) {
    const message = drawMessage(changed, (name) => commands.has(name)), old = $(`#m${changed.id}`);
    showOrHide(message);
    if (old) redraw(old, message);
    else $("#channel").append(message);
  }
  if (newest() !== last) $("#scroller").scrollTop = 0;
  if (news.played !== null && news.played !== played) playedAt = Date.now();
  played = news.played;
  $("#simulating").hidden = played === null;
  $("#simulating progress").value = played ?? 0;
  $("#simulating span").textContent = played < 50 ? `Simulated members have played ${played} of 50 games…` : "The pupil is studying their games…";
  wishes.get(news.answered)?.answered(news.error);
  wishes.delete(news.answered);
  showWaits();
}

function showWaits() {
  const isSlow = ({ since, simulate }) => Date.now() - Math.max(since, simulate ? playedAt : 0) > PATIENCE;
  $("#slow").hidden = ![...wishes.values()].some(isSlow);
  document.body.ariaBusy = wishes.size > 0;
}

function setUp({ commands: registered, named }) {
  commands = new Commands(registered, named);
  Object.values(named).flat().forEach(([id, name]) => names.set(id, name));
  const { options } = commands.all.find(({ name }) => name === "play");
  const choices = (wanted, prefix) => options.find(({ name }) => name === wanted).choices
    .map(({ name, value }) => element("option", { value: prefix + value }, name));
  $("#board").append(...choices("board", ""));
  $("#opponent").append(...choices("level", "level:"), element("option", { value: "duel" }, "a duel with the other seat"));
  openComposer(commands, run);
}

// The arrows move among a message's buttons, as they lie on the screen.
function onArrow(event) {
  const [across, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
  if (across === undefined || !event.target.matches("button[name]")) return;
  const from = event.target.getBoundingClientRect();
  const ahead = [...event.target.closest(".message").querySelectorAll("button[name]:enabled")].map((button) => {
    const { x, y } = button.getBoundingClientRect(), [right, below] = [x - from.x, y - from.y];
    return { button, along: right * across + below * down, aside: Math.abs(right * down + below * across) };
  }).filter(({ along }) => along > 4);
  ahead.sort((one, other) => one.along + 4 * one.aside - other.along - 4 * other.aside)[0]?.button.focus();
  event.preventDefault();
}

socket.onmessage = ({ data }) => (commands ? showNews : setUp)(JSON.parse(data));
socket.onclose = () => {
  wishes.clear();
  $("#stopped").hidden = false;
  $("#simulating").hidden = true;
  document.querySelectorAll("button, select, #composer input").forEach((control) => (control.disabled = true));
};
document.onclick = ({ target }) => {
  const button = commands && target.closest("button");
  if (button?.dataset.command) shortcut(button);
  else if (button?.name) press(button);
  else if (button?.id === "simulate") simulate();
};
$("#channel").onchange = ({ target }) => press(target, [target.value]);
$("#channel").onkeydown = onArrow;
$("#seats").onchange = () => document.querySelectorAll(".message").forEach(showOrHide);
setInterval(showWaits, 100);
setInterval(() => [...document.getElementsByClassName("R")].forEach(tellTime), 1000);
