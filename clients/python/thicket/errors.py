from __future__ import annotations

from typing import Any


class ThicketError(Exception):
    """An error of the daemon, or with the code "connection" a failure to reach it.

    `details` is the daemon's whole error, which may have "diagnostics" or "expected".
    """

    def __init__(self, code: str, message: str, details: dict[str, Any] | None = None) -> None:
        super().__init__(code, message, details)
        self.code = code
        self.message = message
        self.details = details or {}

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"
