"""Prints the licences of the crates and npm packages that a release is built from.

usage: notices.py RUST-TARGET NPM-FOLDER
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)


@dataclass
class Package:
    name: str
    licence: str
    folder: Path


def printed(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def crates(target: str) -> Iterator[Package]:
    tree = printed("cargo", "tree", "--locked", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    for crate in json.loads(printed("cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", target))["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            yield Package(f"{crate['name']} {crate['version']}", crate["license"], Path(crate["manifest_path"]).parent)


def npm_packages(folder: Path) -> Iterator[Package]:
    for path, entry in json.loads((folder / "package-lock.json").read_text())["packages"].items():
        if path and (folder / path).is_dir():
            yield Package(f"{path.removeprefix('node_modules/')} {entry['version']}", entry["license"], folder / path)


def main(target: str, npm_folder: str) -> None:
    users: dict[str, list[str]] = {}
    for package in [*crates(target), *npm_packages(Path(npm_folder))]:
        files = sorted(file for file in package.folder.iterdir() if file.is_file() and LICENCE_FILE.match(file.name))
        for text in [file.read_text(errors="replace").strip() for file in files] or ["These packages name their licence, and hold no copy of it."]:
            users.setdefault(text, []).append(f"{package.name} ({package.licence})")
    for text, names in users.items():
        print("=" * 80, *names, "=" * 80, text, "", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
