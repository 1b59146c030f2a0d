"""A player that knows only what people's games have taught it. Start with `learning`."""
