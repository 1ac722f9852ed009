"""Fails if a dependency has a licence that is not listed here. The GPL is not."""

import re
import subprocess
import sys

ALLOWED = {"0BSD", "Apache-2.0", "Apache-2.0 WITH LLVM-exception", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0",
           "bzip2-1.0.6", "ISC", "MIT", "Unicode-3.0", "Zlib"}
# These are libvirt's own bindings, under libvirt's licence. Whoever passes the program on must let it be linked anew,
# which its source does. packaging/copyright says so.
EXCEPTIONS = {"virt": {"LGPL-2.1"}, "virt-sys": {"LGPL-2.1"}}


def is_allowed(expression: str, allowed: set[str]) -> bool:
    """Evaluates an SPDX expression. Older crates write `/` for OR."""
    while inner := re.search(r"\(([^()]*)\)", expression):
        expression = expression.replace(inner[0], "MIT" if is_allowed(inner[1], allowed) else "refused")
    choices = re.split(" OR |/", expression)
    return any(all(name.strip() in allowed for name in choice.split(" AND ")) for choice in choices)


def main() -> None:
    tree = ["cargo", "tree", "--locked", "--workspace", "--all-features", "--prefix", "none", "--format", "{p}|{l}|"]
    crates = {tuple(line.split("|")[:2]) for line in subprocess.check_output(tree, text=True).splitlines() if line}
    refused = [f"{crate} has the licence {licence!r}" for crate, licence in sorted(crates)
               if not is_allowed(licence, ALLOWED | EXCEPTIONS.get(crate.split()[0], set()))]
    sys.exit("\n".join(refused) or None)


if __name__ == "__main__":
    main()
