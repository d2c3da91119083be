#!/usr/bin/env python3
"""Checks that includes between modules only point down, so that they form no cycle, that private headers stay in
their module, and that a library stays in the module that owns it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    ["base"], ["url"], ["keywords"], ["model"], ["frontier", "scope", "routes", "auth", "fetch", "extract", "output"],
    ["documents"], ["request"], ["session"], ["cluster", "push", "render"], ["crawl"], ["config"], ["cli"],
]
RANKS = {module: rank for rank, layer in enumerate(LAYERS) for module in layer}
OWNERS = {
    "curl/": ["fetch"], "sqlite3": ["frontier", "output"], "libpq": ["frontier"], "gssapi": ["auth"],
    "yaml": ["config"],
}


def faults_of(path: Path, module: str) -> Iterator[str]:
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if own := re.match(r'#include "(\w+)/', line):
            if own[1] != module and RANKS[own[1]] >= RANKS[module]:
                yield f"{path}:{number}: {module} must not include {own[1]}"
            elif own[1] != module and '_private.h"' in line:
                yield f"{path}:{number}: {module} must not include a private header of {own[1]}"
        for library, owners in OWNERS.items():
            if line.startswith(f"#include <{library}") and module not in owners:
                yield f"{path}:{number}: only {' and '.join(owners)} may use {library.rstrip('/')}"


def main(source: Path) -> int:
    faults = [
        fault for path in sorted(source.rglob("*.[ch]")) for fault in faults_of(path, path.relative_to(source).parts[0])
    ]
    for fault in faults:
        print(fault, file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
