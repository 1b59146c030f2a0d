// Draws a message from Discord's components. It knows nothing of what they say.

const PRIVATE = 1 << 6, THINKING = 1 << 7;
const STYLES = { 1: "primary", 3: "success", 4: "danger" };
const UNITS = { year: 31536000, month: 2592000, day: 86400, hour: 3600, minute: 60, second: 1 };
const DATES = {
  t: { timeStyle: "short" },
  T: { timeStyle: "medium" },
  d: { dateStyle: "short" },
  D: { dateStyle: "long" },
  f: { dateStyle: "long", timeStyle: "short" },
  F: { dateStyle: "full", timeStyle: "short" },
};

// The names of members, channels and roles, by id.
export const names = new Map();

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const address = (name) => `files/${encodeURIComponent(name)}`;
const picture = ({ media, description }) => element("img", { src: address(media.url), alt: description ?? "" });
const box = (className, parts) => element("div", { className }, ...parts.map(draw));

function emoji({ id, name }) {
  return id ? element("img", { className: "emoji", src: address(`${name}.png`), alt: name.replace(/_v\d+$/, "") }) : name;
}

export function tellTime(time) {
  const moment = new Date(time.dateTime), left = (moment - Date.now()) / 1000;
  const [unit, length] = Object.entries(UNITS).find(([, length]) => Math.abs(left) >= length) ?? ["second", 1];
  const words = time.className === "R"
    ? new Intl.RelativeTimeFormat("en").format(Math.round(left / length), unit)
    : moment.toLocaleString("en", DATES[time.className]);
  if (time.textContent !== words) time.textContent = words;
  return time;
}

// What Discord writes between < and >.
function tag(value) {
  const [first, second, third] = value.split(":");
  if (first === "t") {
    const dateTime = new Date(second * 1000).toISOString();
    return tellTime(element("time", { dateTime, className: third ?? "f", ariaLive: "off" }));
  }
  if (third) return emoji({ name: second, id: third });
  if (first[0] === "/") {
    const link = element("button", { className: "mention" }, first);
    link.dataset.command = first;
    return link;
  }
  return element("span", { className: "mention" }, first[0] + (names.get(first.replace(/\D/g, "")) ?? "unknown"));
}

// A link to a message stays on the page.
function link(anchor) {
  const message = anchor.href.match(/discord\.com\/channels\/.*\/(\d+)$/)?.[1];
  return Object.assign(anchor, message ? { href: `#m${message}` } : { target: "_blank" });
}

// Discord draws two things that have no markup: a lone letter of a flag, and a message's address.
function adorn(words) {
  const pieces = words.data.split(/((?<!\p{RI})🇽(?!\p{RI})|https:\/\/discord\.com\/channels[\d/]+)/u);
  const adorned = (piece) => (piece === "🇽" ? element("span", { className: "letter" }, "X") : element("a", { href: piece }, "#games"));
  words.replaceWith(...pieces.map((piece, at) => (at % 2 ? adorned(piece) : piece)));
}

// The server's Markdown library has escaped all text.
function text({ content }) {
  const made = element("div", { className: "text", innerHTML: content });
  [...made.querySelectorAll("*")].flatMap((part) => [...part.childNodes]).filter((node) => node instanceof Text).forEach(adorn);
  made.querySelectorAll("data").forEach((data) => data.replaceWith(tag(data.value)));
  made.querySelectorAll("a").forEach(link);
  return made;
}

function button(part) {
  const face = [part.emoji && emoji(part.emoji), part.emoji && part.label && " ", part.label];
  if (part.url) return link(element("a", { className: "button", href: part.url }, ...face));
  return element("button", { className: STYLES[part.style] ?? "", name: part.custom_id, disabled: part.disabled }, ...face);
}

function menu({ custom_id, placeholder, options, disabled }) {
  const prompt = element("option", { value: "", hidden: true }, placeholder ?? "Make a selection");
  const choices = options.map(({ label, value, description, default: selected }) =>
    element("option", { value, selected }, description ? `${label} – ${description}` : label));
  return element("select", { name: custom_id, disabled, ariaLabel: prompt.text }, prompt, ...choices);
}

function container({ components, accent_color }) {
  const made = box("container", components);
  if (accent_color != null) made.style.borderColor = `#${accent_color.toString(16).padStart(6, "0")}`;
  return made;
}

// By Discord's number for each kind of component.
const KINDS = {
  1: (row) => box("row", row.components),
  2: button,
  3: menu,
  9: (section) => element("div", { className: "section" }, box("", section.components), draw(section.accessory)),
  10: text,
  11: picture,
  12: (gallery) => element("div", { className: "gallery" }, ...gallery.items.map(picture)),
  13: ({ file, name }) => element("a", { className: "button", href: address(file.url), download: name }, `Save ${name}`),
  14: ({ divider }) => element("hr", { className: divider === false ? "blank" : "" }),
  17: container,
};

function draw(part) {
  return KINDS[part.type](part);
}

function privateFooter(person, wrongSeat) {
  const footer = element("p", { className: "footer" }, "Only you can see this · ", element("button", { className: "dismiss" }, "Dismiss message"));
  if (wrongSeat) {
    const other = person === "Host" ? "Guest" : "Host", change = element("button", { className: "primary" }, `Sit as ${other}`);
    change.dataset.seat = other;
    footer.prepend(element("span", { className: "hint" }, "Both seats are yours. ", change));
  }
  return footer;
}

// `isCommand` says whether a name is one that people can type.
export function drawMessage({ id, flags, components, cause, note, wrong_seat }, isCommand) {
  const person = cause?.user.username, isPrivate = Boolean(flags & PRIVATE);
  const used = isCommand(cause?.name) && `${person} used /${cause.name}`;
  const made = element(
    "article", { id: `m${id}`, className: "message", tabIndex: -1 },
    element("p", { className: "author" }, element("b", {}, "Tinkertoe"), " ", used),
    flags & THINKING ? element("p", { className: "thinking" }, "Tinkertoe is thinking…") : box("parts", components),
    isPrivate && privateFooter(person, wrong_seat),
  );
  made.classList.toggle("private", isPrivate);
  made.classList.toggle("note", note);
  made.dataset.for = isPrivate ? person : "";
  return made;
}
