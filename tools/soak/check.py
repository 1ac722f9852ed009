"""Defines the result of one check, and how it is printed."""

from dataclasses import dataclass

MISSES_SHOWN = 10


@dataclass(frozen=True)
class Check:
    claim: str
    figures: str
    misses: list[str]

    def __str__(self) -> str:
        lines = [f"{'MISSED' if self.misses else 'ok':6}  {self.claim}: {self.figures}", *self.misses[:MISSES_SHOWN]]
        if len(self.misses) > MISSES_SHOWN:
            lines.append(f"and {len(self.misses) - MISSES_SHOWN} more")
        return "\n          ".join(lines)
