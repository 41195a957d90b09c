"""Writes a man page for each program, and each of its commands, from what --help prints.

usage: man_pages.py FOLDER PROGRAM...
"""

import gzip
import os
import re
import subprocess
import sys
from pathlib import Path

# An option with the name of its value, or a word of a list; then what it means.
ENTRY = re.compile(r"  (--[\w-]+(?:, --[\w-]+)*(?: [A-Z]\S*)?|[a-z]\S*)(?: +(.*))?")


def output(*command):
    # The builder's own settings must not become the pages' defaults.
    env = {name: value for name, value in os.environ.items() if not name.startswith("THICKET_")}
    return subprocess.check_output(command, env=env, encoding="utf-8")


def escape(text):
    for plain, escaped in ("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("`", r"\(ga"):
        text = text.replace(plain, escaped)
    return r"\&" + text


def commands(help_text):
    listing = re.search(r"^commands.*:\n((?:  .*\n)+)", help_text, re.M | re.I)
    return re.findall(r"^  (\S+)", listing[1], re.M) if listing else []


def body(lines):
    for line in filter(None, lines):
        if entry := ENTRY.fullmatch(line):
            term = re.sub(r" (?=[A-Z])", r" \\fI", escape(entry[1]))
            yield from (".TP", rf"\fB{term}\fR", escape(entry[2] or ""))
        elif line.startswith(" "):
            yield escape(line.strip())
        elif heading := re.fullmatch(r"(\w+)(?:,.*)?:", line):
            yield f".SH {heading[1].upper()}"
        else:
            yield from (".PP", escape(line))


def page(name, help_text, version, others):
    usage, summary, *rest = filter(None, help_text.splitlines())
    lines = [
        f'.TH {name.upper()} 1 "" "Thicket {version}" "Thicket manual"',
        ".nh",
        ".ad l",
        ".SH NAME",
        rf"{name} \- {escape(summary.rstrip('.'))}",
        ".SH SYNOPSIS",
        escape(usage.partition(": ")[2]),
        ".SH OPTIONS",
        *body(rest),
        ".SH SEE ALSO",
        ", ".join(rf"\fB{escape(other)}\fR(1)" for other in others),
        ".PP",
        r"The whole manual is in \fIshare/doc/thicket\fR, under the prefix of this installation.",
    ]
    return "\n".join(lines) + "\n"


def main(folder, *programs):
    folder.mkdir(parents=True, exist_ok=True)
    version = output(programs[0], "--version").split()[-1]
    for program in programs:
        own_help = output(program, "--help")
        helps = {f"{program.name}-{c}": output(program, c, "--help") for c in commands(own_help)}
        pages = {name: page(name, text, version, [program.name]) for name, text in helps.items()}
        others = [*helps, *(other.name for other in programs if other != program)]
        pages[program.name] = page(program.name, own_help, version, others)
        for name, text in pages.items():
            (folder / f"{name}.1.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
