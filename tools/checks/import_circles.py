"""Fails if sibling modules of a Rust crate import each other in a circle, and one of them is a folder.

A folder counts as one module with all that is in it. Cargo already refuses circles between crates.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]
PATH = re.compile(r"\b(crate|self|super)((?:::\w+)*)(?:::\{([^;]*)\};)?")


def imports(module: Module, source: str) -> Iterator[Module]:
    """Yields the paths in the crate that a file names outside its comments and unit tests."""
    source = re.sub("//.*", "", source.split("#[cfg(test)]\nmod tests {")[0])
    for start, rest, group in PATH.findall(source):
        path = [] if start == "crate" else list(module)
        for name in [start, *rest.split("::")[1:]]:
            if name == "super":
                path.pop()
            elif name not in ("crate", "self"):
                path.append(name)
        for member in re.findall(r"(?:^|,)\s*(\w+)", group) or ["self"]:
            yield (*path, member)


def circles(root: Path) -> Iterator[str]:
    files = {tuple(name for name in file.relative_to(root).with_suffix("").parts if name not in ("mod", "lib", "main")):
             file for file in root.rglob("*.rs") if not file.name.endswith("tests.rs")}
    edges: dict[Module, dict[Module, Path]] = defaultdict(dict)
    for module, file in files.items():
        for target in imports(module, file.read_text()):
            depth = next((n for n, (own, other) in enumerate(zip(module, target), 1) if own != other), None)
            if depth and target[:depth] in files:
                edges[module[:depth]][target[:depth]] = file
    for folder in sorted(module for module in edges if files[module].name == "mod.rs"):
        routes = {target: [file] for target, file in edges[folder].items()}
        for reached in (waiting := list(routes)):
            for target, file in edges.get(reached, {}).items():
                if target not in routes:
                    routes[target] = [*routes[reached], file]
                    waiting.append(target)
        if folder in routes:
            yield f"{files[folder].parent} imports itself through " + ", ".join(map(str, routes[folder]))


def main() -> None:
    roots = [manifest.with_name("src") for depth in ("*", "*/*") for manifest in Path().glob(f"{depth}/Cargo.toml")]
    sys.exit("\n".join(found for root in roots for found in circles(root)) or None)


if __name__ == "__main__":
    main()
