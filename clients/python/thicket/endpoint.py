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


class Endpoint:
    def __init__(self, address: str, ca_file: FilePath | None, trusted_network: bool) -> None:
        parts = re.fullmatch(r"(?:\[([\da-fA-F:.]+)\]|(\w[\w.-]*)):(\d{1,5})", address, re.ASCII)
        if not parts or int(parts[3]) > 65535:
            raise ThicketError(
                "bad_request",
                f"{address!r} is no address: write NAME:PORT, IPV4:PORT or [IPV6]:PORT",
            )
        self.name = parts[1] or parts[2]  # which the certificate must have
        self.host = "127.0.0.1" if self.name == "localhost" else self.name
        self.port = int(parts[3])
        self.tls: ssl.SSLContext | None = None
        if ca_file or not (_is_loopback(self.host) or trusted_network):
            try:
                self.tls = ssl.create_default_context(cafile=ca_file)
            except OSError as error:
                raise ThicketError("bad_request", f"cannot use {ca_file}: {error}") from error
