"""The old name of `NetworkRunner`."""

from bot.training.network_runner import NetworkRunner

Lender = NetworkRunner
