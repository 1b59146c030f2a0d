// Turns what the visitor does into wishes for the demo, and shows the news that comes back.

import { keepInView, newest, removeWhere, show, showSeat } from "./channel.js";
import { Commands } from "./commands.js";
import { compose, openComposer } from "./composer.js";
import { ask, connect, waiting } from "./connection.js";
import { noteAnswer, watchGestures } from "./gestures.js";
import { drawMessage, element, names, tellTime } from "./messages.js";

// Milliseconds without an answer, until the page says why that may be.
const SLOW_AFTER = 1500;

const $ = (selector) => document.querySelector(selector);
const seat = () => $("#seats :checked").value;
const otherSeat = () => (seat() === "Host" ? "Guest" : "Host");
const messageOf = (control) => control.closest(".message");
let commands, pressed = null;
// How many games the simulated members have played, or null if they are not playing; and when that last rose.
let played = null, playedAt = 0;

function showError(text) {
  $("#error").hidden = !text;
  $("#error").textContent = text;
}

// Resolves to the error, if there is one.
function wishFor(wish, since = Date.now()) {
  showError("");
  document.body.ariaBusy = true;
  return ask({ ...wish, seat: seat() }, since);
}

// Returns nothing if the text is no command.
function run(text, since) {
  try {
    const wish = commands.parse(text, seat() === "Host");
    keepInView(newest());
    return wishFor(wish, since).then(showError);
  } catch (error) {
    showError(error.message);
  }
}

// With no board or opponent picked, the bot goes by the server's settings and the last game.
async function runShortcut(button) {
  const opponent = $("#opponent").value === "duel" ? `opponent:@${otherSeat()}` : $("#opponent").value;
  const text = button.dataset.command.replace("{board}", $("#board").value).replace("{opponent}", opponent);
  const answer = run(text);
  if (!answer) return compose(`${text} `);
  await answer;
  if ([button, document.body].includes(document.activeElement)) newest()?.focus({ preventScroll: true });
}

async function press(control, values) {
  pressed = messageOf(control);
  const error = await wishFor({ message: pressed.id.slice(1), control: control.name, values });
  pressed = null;
  if (values) control.value = "";
  if (error) showError("That message had just changed. Press again.");
}

async function simulate() {
  const error = await wishFor({ simulate: true });
  if (error) return showError(error);
  await run("/leaderboard", playedAt);
  await run("/winrate board:connect4", playedAt);
}

// A control does nothing more until its last press has been answered.
async function onceAtATime(control, act) {
  if (control.ariaBusy) return;
  control.ariaBusy = true;
  await act(control);
  control.ariaBusy = null;
  noteAnswer();
}

function sit(name) {
  $(`#seats [value=${name}]`).checked = true;
  sessionStorage.seat = name;
  showSeat(name);
}

function showMore(isOpen) {
  $("#more").ariaExpanded = isOpen;
}

function onClick({ target }) {
  const button = target.closest("button");
  if (!button || !commands) return;
  if (button.id === "more") return showMore(button.ariaExpanded !== "true");
  showMore(false);
  if (button.dataset.command) onceAtATime(button, runShortcut);
  else if (button.name) onceAtATime(button, press);
  else if (button.id === "simulate") onceAtATime(button, simulate);
  else if (button.matches(".dismiss")) wishFor({ dismiss: messageOf(button).id.slice(1) });
  else if (button.dataset.seat) sit(button.dataset.seat);
}

function setUp(registered, named) {
  commands = new Commands(registered, named);
  Object.values(named).flat().forEach(([id, name]) => names.set(id, name));
  const { options } = commands.all.find(({ name }) => name === "play");
  const choices = (wanted) => options.find(({ name }) => name === wanted).choices
    .map(({ name, value }) => element("option", { value: `${wanted}:${value}` }, name));
  $("#board").append(...choices("board"));
  $("#opponent").append(...choices("level"), element("option", { value: "duel" }, "a duel with the other seat"));
  openComposer(commands, run);
}

// `present` has the ids of the channel's messages. Others went while the page was cut off.
function onGreeting({ commands: registered, named, present }) {
  if (!commands) setUp(registered, named);
  removeWhere((id) => !present.includes(id));
  $("#lost").hidden = true;
}

function onNews(news) {
  removeWhere((id) => news.gone.includes(id));
  for (const message of news.changed) show(drawMessage(message, (name) => commands.has(name)), seat(), pressed);
  if (news.played !== null && news.played !== played) playedAt = Date.now();
  played = news.played;
  const progress = $("#simulating progress");
  progress.value = played ?? 0;
  $("#simulating").hidden = played === null;
  $("#simulating span").textContent = played < progress.max
    ? `Simulated members have played ${played} of ${progress.max} games…`
    : "The pupil is studying their games…";
}

function onLost() {
  $("#lost").hidden = false;
  $("#simulating").hidden = true;
}

function showWaits() {
  const isSlow = ({ wish, since }) => Date.now() - Math.max(since, wish.simulate ? playedAt : 0) > SLOW_AFTER;
  $("#slow").hidden = !$("#lost").hidden || ![...waiting.values()].some(isSlow);
  document.body.ariaBusy = waiting.size > 0;
}

sit(sessionStorage.seat ?? "Host");
$("#seats").onchange = ({ target }) => sit(target.value);
document.onclick = onClick;
watchGestures($("#channel"), (menu) => onceAtATime(menu, () => press(menu, [menu.value])));
connect({ onGreeting, onNews, onSettled: showWaits, onLost });
setInterval(showWaits, 100);
setInterval(() => [...document.getElementsByClassName("R")].forEach(tellTime), 1000);
