"""A daemon's address, and the TLS settings and token that are needed to connect."""

import codecs
import ipaddress
import os
import re
import ssl
from pathlib import Path

from .errors import ThicketError

DEFAULT_ADDRESS = "127.0.0.1:7411"
ATTEMPT_SECONDS = 10.0
_MAX_SOCKET_PATH_BYTES = 107

FilePath = str | os.PathLike[str]


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _decode_token_file(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # The daemon ignores an odd last byte, such as a newline that a shell has appended.
        return data[: len(data) // 2 * 2].decode("utf-16")
    return data.decode("utf-8-sig")


def read_token(path: FilePath) -> str:
    try:
        token = _decode_token_file(Path(path).read_bytes()).strip(" \t\r\n")
    except (OSError, UnicodeError) as error:
        raise ThicketError("bad_request", f"cannot use the token file {path}: {error}") from error
    if not re.fullmatch(r"[^\x00-\x1f]+", token):
        raise ThicketError("bad_request", f"the token file {path} is not one line of text")
    return token


def _socket_path(address: str) -> str | None:
    """The path of unix:PATH. "unix:7411" has none: it is a port of the host "unix"."""
    if not address.startswith("unix:") or re.fullmatch(r"unix:[0-9]*", address):
        return None
    path = address.removeprefix("unix:")
    if "\0" in path:
        raise ThicketError("bad_request", "the path of a Unix socket cannot hold a zero byte")
    if (size := len(os.fsencode(path))) > _MAX_SOCKET_PATH_BYTES:
        raise ThicketError(
            "bad_request",
            f"the path of a Unix socket has at most {_MAX_SOCKET_PATH_BYTES} bytes, "
            f"and this one has {size}",
        )
    return path


def _name_and_port(address: str) -> tuple[str, int]:
    parts = re.fullmatch(r"(?:\[([\da-fA-F:.]+)\]|(\w[\w.-]*)):(\d{1,5})", address, re.ASCII)
    if not parts or int(parts[3]) > 65535:
        raise ThicketError(
            "bad_request",
            f"{address!r} is no address: write NAME:PORT, IPV4:PORT, [IPV6]:PORT or unix:PATH",
        )
    return parts[1] or parts[2], int(parts[3])


class Endpoint:
    def __init__(self, address: str, ca_file: FilePath | None, trusted_network: bool) -> None:
        self.path = _socket_path(address)
        # The certificate must have this name.
        self.name, self.port = ("localhost", 0) if self.path else _name_and_port(address)
        self.host = "127.0.0.1" if self.name == "localhost" else self.name
        self.tls: ssl.SSLContext | None = None
        if ca_file or not (_is_loopback(self.host) or trusted_network):
            try:
                self.tls = ssl.create_default_context(cafile=ca_file)
            except OSError as error:
                raise ThicketError("bad_request", f"cannot use {ca_file}: {error}") from error
