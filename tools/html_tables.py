"""Writes the tables that src/extract/html/tables.h declares. Usage: html_tables.py NAMES_HEADER OUTPUT"""

import html
import random
import re
import sys
from html.entities import html5
from pathlib import Path

SLOT_BITS = 11
KEY_SIZE = 8


def c_string(text: str) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in text.encode()) + '"'


def slot_of(name: str, multiplier: int) -> int:
    """The same sum as name_find() makes."""
    key = int.from_bytes(name.encode()[:KEY_SIZE].rjust(KEY_SIZE, b"\0"), "little")
    return (key + len(name)) * multiplier % 2**64 >> 64 - SLOT_BITS


def perfect_multiplier(names: list[str]) -> int:
    """One under which no two names share a slot."""
    numbers = random.Random(0)
    for _ in range(100_000):
        multiplier = numbers.getrandbits(64) | 1
        if len({slot_of(name, multiplier) for name in names}) == len(names):
            return multiplier
    sys.exit(f"two names agree in their length and their first {KEY_SIZE} letters, or SLOT_BITS is too small")


def name_table(kind: str, header: str) -> str:
    symbols = re.findall(rf"\b{kind}\(([A-Z0-9_]+)[,)]", header)
    names = [symbol.lower().replace("__", ":").replace("_", "-") for symbol in symbols]
    multiplier = perfect_multiplier(names)
    slots = ", ".join(f"[{slot_of(name, multiplier)}] = {kind}_{symbol}" for name, symbol in zip(names, symbols))
    spellings = ", ".join(f'[{kind}_{symbol}] = {{"{name}", {len(name)}}}' for name, symbol in zip(names, symbols))
    return f"const struct name_table html_{kind.lower()}_names = {{{multiplier}U, {{{slots}}}, {{{spellings}}}}};"


def entity_tables() -> str:
    entities = "".join(f'    {{"{name}", {c_string(text)}}},\n' for name, text in sorted(html5.items()))
    controls = ", ".join(str(ord(html.unescape(f"&#{number};"))) for number in range(0x80, 0xA0))
    return (
        f"const struct entity html_entities[] = {{\n{entities}}};\n"
        f"const size_t html_entity_count = {len(html5)};\n"
        f"const uint16_t html_c1_meanings[] = {{{controls}}};"
    )


def main(header_path: str, output_path: str) -> None:
    header = Path(header_path).read_text(encoding="utf-8")
    parts = [
        '#include "extract/html/tables.h"',
        f'_Static_assert(NAME_SLOT_BITS == {SLOT_BITS} && NAME_KEY_SIZE == {KEY_SIZE}, "the generator must agree");',
        name_table("TAG", header),
        name_table("ATTRIBUTE", header),
        entity_tables(),
    ]
    Path(output_path).write_text("\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
