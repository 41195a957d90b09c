"""The client of Thicket, a game-AI daemon. docs/client-python.md is its manual."""

from .actions import Actions, Order
from .asynchronous import AsyncClient
from .blocking import Client, Pending
from .errors import ThicketError
from .tick import Cancel, Command, Tick

__all__ = [
    "Actions",
    "AsyncClient",
    "Cancel",
    "Client",
    "Command",
    "Order",
    "Pending",
    "ThicketError",
    "Tick",
]
