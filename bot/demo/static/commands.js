// Reads a typed command, and suggests how it could go on.

const SUBCOMMANDS = [1, 2], TEXT = 3, NUMBERS = [4, 10], BOOLEAN = 5;
const NAMED = { 6: "user", 7: "channel", 8: "role" };
// In characters, as in a message on Discord.
const LONGEST = 2000;

const same = (one, other) => String(one).toLowerCase() === String(other).toLowerCase();

export class Commands {
  // `named` has the id and the name of each member, channel and role.
  constructor(registered, named) {
    this.named = named;
    this.all = registered.filter(({ type }) => type === 1).flatMap((root) => this.#leaves(root, root.name, root));
  }

  #leaves({ description, options = [] }, name, root) {
    const below = options.filter(({ type }) => SUBCOMMANDS.includes(type));
    if (below.length) return below.flatMap((child) => this.#leaves(child, `${name} ${child.name}`, root));
    return { name, description, options, forManagers: Boolean(root.default_member_permissions) };
  }

  has(name) {
    return this.all.some((command) => command.name.split(" ")[0] === name);
  }

  // Each value that an option can have: as it is typed, as it is sent, and its words.
  choices({ type, name: option, choices = [] }) {
    if (type === BOOLEAN) return [{ typed: "True", value: true }, { typed: "False", value: false }];
    const kind = NAMED[type], sign = kind === "channel" ? "#" : "@";
    if (!kind) return choices.map(({ name, value }) => ({ typed: String(value), name, value }));
    const all = this.named[kind].map(([, name], at) => ({ typed: sign + name, name, value: [kind, at] }));
    return all.filter(({ name }) => option !== "opponent" || !name.startsWith("Simulated")); // they take no challenge
  }

  // The command, any words before its first option, and each option with its text.
  #split(text) {
    const line = `${text.trim().replace(/\s+/g, " ")} `;
    const command = this.all.find(({ name }) => line.toLowerCase().startsWith(`/${name} `));
    if (!command) return {};
    const [start, ...rest] = line.slice(command.name.length + 1).split(/ ([a-z_]+):/i);
    const given = [];
    while (rest.length) {
      const [name, value] = rest.splice(0, 2), option = command.options.find((one) => same(one.name, name));
      const last = given.at(-1), inFreeText = last?.option?.type === TEXT && !last.option.choices;
      if (inFreeText && !option) last.value += ` ${name}:${value}`;
      else given.push({ name, option, value });
    }
    return { command, bare: start.split(" ").filter(Boolean), given };
  }

  #choice(option, text) {
    return this.choices(option).find(({ typed, name }) => same(typed, text) || same(name, text));
  }

  #value(option, text) {
    const choices = this.choices(option), choice = this.#choice(option, text);
    if (choice) return choice.value;
    if (choices.length) throw Error(`${option.name} is one of: ${choices.map(({ typed }) => typed).join(", ")}.`);
    if (!NUMBERS.includes(option.type)) return text;
    if (!text || !Number.isFinite(+text)) throw Error(`${option.name} is a number.`);
    return +text;
  }

  // The options that words with no name stand for. A word is taken only where it can mean one thing.
  #nameBareWords(command, words, given) {
    const unused = command.options.filter((option) => !given.some((one) => one.option === option));
    const required = unused.filter((option) => option.required);
    // Discord asks for the required options first, in their order.
    if (required.length) {
      return words.length === required.length ? required.map((option, at) => ({ option, value: words[at] })) : [];
    }
    return words.map((word) => {
      const fitting = unused.filter((option) => this.#choice(option, word));
      if (fitting.length > 1) throw Error(`“${word}” can mean more than one thing. Write ${fitting.map(({ name }) => `${name}:${word}`).join(" or ")}.`);
      return { name: word, option: fitting[0], value: word };
    });
  }

  // What to send for it. An error says what is wrong with it.
  parse(text, isManager) {
    if (text.length > LONGEST) throw Error(`That is too long. A command has at most ${LONGEST} characters.`);
    const { command, bare, given } = this.#split(text);
    if (!command) {
      const near = this.all.filter(({ name }) => `/${name}`.startsWith(text.trim().split(" ")[0]));
      throw Error(near.length ? `Try ${near.map(({ name }) => `/${name}`).join(", ")}.` : "The bot reads only its commands. Type / to see them.");
    }
    if (command.forManagers && !isManager) throw Error(`Only a manager can use /${command.name}. Sit as Host.`);
    given.push(...this.#nameBareWords(command, bare, given));
    const wish = { command: command.name, options: {}, named: {} };
    for (const { name, option, value } of given) {
      const known = command.options.map((one) => `${one.name}:`).join(" ") || "no options";
      if (!option) throw Error(`/${command.name} does not know “${name}”. It takes ${known}`);
      const values = NAMED[option.type] ? wish.named : wish.options;
      if (option.name in values) throw Error(`/${command.name} takes only one ${option.name}.`);
      values[option.name] = this.#value(option, value.trim());
    }
    const missing = command.options.filter((option) => option.required && !given.some((one) => one.option === option));
    if (missing.length) throw Error(`/${command.name} needs ${missing.map(({ name }) => `${name}:…`).join(" and ")}`);
    return wish;
  }

  // Each suggestion has the whole `text` that it leads to.
  suggest(text) {
    if (text.length > LONGEST) return [];
    const { command, given } = this.#split(text);
    const [word] = text.match(/\S*$/), stem = text.slice(0, text.length - word.length);
    const offer = (start, label, description, end = " ") => ({ text: start + label + end, label, description });
    const fitting = (begun) => ({ label }) => label.toLowerCase().replace(/^[@#]/, "").startsWith(begun.toLowerCase().replace(/^[@#]/, ""));
    if (!command || same(text, `/${command.name}`)) {
      return text ? this.all.map(({ name, description }) => offer("", `/${name}`, description)).filter(fitting(text)) : [];
    }
    const [name, begun] = word.split(":"), option = command.options.find((one) => same(one.name, name));
    if (option && begun !== undefined) {
      const describe = ({ typed, name = "" }) => (typed.endsWith(name) ? "" : name.replace(RegExp(`^${typed}[:,] `), ""));
      return this.choices(option).map((choice) => offer(`${stem}${name}:`, choice.typed, describe(choice))).filter(fitting(begun));
    }
    const unused = command.options.filter((one) => !given.some(({ option }) => option === one));
    return unused.map((one) => offer(stem, `${one.name}:`, one.description, "")).filter(fitting(word));
  }
}
