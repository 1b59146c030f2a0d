"""/help."""

from discord import ButtonStyle, ui

from bot.chat.client import Client, Interaction
from bot.chat.layouts import ButtonId, Part, button, card
from bot.chat.options import slash

# Each line's emoji, the key of its words, and its commands.
TOPICS = (
    ("🎮", "help.play", "play", "resume"),
    ("🏆", "help.rankings", "leaderboard", "stats", "event show"),
    ("🧩", "help.improve", "review", "coach", "puzzle"),
    ("📈", "help.learning", "winrate", "brain"),
    ("⚙️", "help.settings", "privacy", "settings"),
)


def _link(client: Client, name: str) -> str:
    """A command's name, which can be clicked once its id is known."""
    key = client.command_ids.get(name.split()[0])
    return f"</{name}:{key}>" if key else f"`/{name}`"


@slash("command.help", named="help")
async def show_help(interaction: Interaction) -> None:
    client = interaction.client
    async with client.answering(interaction, private=True) as exchange:
        tr = exchange.tr
        topics: list[Part] = []
        for emoji, key, *names in TOPICS:
            # A host may have removed a feature.
            present = [name for name in names if client.tree.get_command(name.split()[0])]
            if present:
                links = " ".join(_link(client, name) for name in present)
                topics.append(ui.TextDisplay(f"{emoji} {links}\n{tr.small(tr(key))}"))
        intro = tr("help.intro", play=_link(client, "play"))
        teach = button(tr("button.teach"), ButtonId("teach"), ButtonStyle.green)
        title = tr.heading(tr("help.title"))
        await exchange.send(card(title, intro, [teach], ui.Separator(), *topics))
