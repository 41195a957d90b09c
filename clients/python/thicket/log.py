import logging

_logger = logging.getLogger("thicket")


def warn(line: str, error: BaseException | None = None) -> None:
    """Logs one line, whatever the names and values in it hold."""
    escaped = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    _logger.warning("%s", escaped, exc_info=error)
