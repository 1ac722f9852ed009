"""Encodes a script as Microsoft's Script Encoder does, which makes a VBE or JSE file."""

import base64
import struct

CODES = "\t" + "".join(map(chr, range(32, 128)))
# What each of CODES stands for, in each of the three alphabets.
ALPHABETS = [
    "{20!)[83=X:5e9\\VsfNEkbYx^}Jmq<`>S@B'Hru17MR\"TjGd- \x7f.L]~loytC&v%$+(#A4\t*D?w;UiacPgQIOFh|6pnz/_KZ,W",
    "W.GzVBj/&IA42[vrC89pEhqO\tbD#u<~>^@wJa]\"KoN;LPg*}tT+-,0nkf5%!dMRc?{x)(sY3\x7fmUS|:_eFX1ilZH'\\=$y7`Q 6",
    "n-uR`q^I\\b})6 |z\x7fkc3+hQfv1dTC<:>~@E,*t'7DyY/o&rj9{?8wgSG4x]0#Z[lHUpi.L!$NP\tVs5aKX;W\"mM%(FJ2A=_OBe",
]
# Which alphabet each position uses.
TURNS = "1201202002021020102011200210200211020201011201021020112001120102"
ESCAPES = {"\r": "@#", "\n": "@&", "<": "@!", ">": "@*", "@": "@$"}


def screnc(text: str) -> bytes:
    """The text must be ASCII."""
    def encoded(place: int, character: str) -> str:
        if character in ESCAPES or character not in CODES:
            return ESCAPES.get(character, character)
        return CODES[ALPHABETS[int(TURNS[place % 64])].index(character)]

    def number(value: int) -> bytes:
        return base64.b64encode(struct.pack("<I", value % 2**32))

    body = "".join(encoded(place, character) for place, character in enumerate(text)).encode("ascii")
    return b"#@~^" + number(len(body)) + body + number(sum(text.encode("ascii"))) + b"^#~@"
