"""Gathers ordinary, innocent samples, on which false alarms are measured.

    /usr/bin/python3 -B tools/corpus/ordinary/gather.py OUT

There are two groups, each a folder beside this file. Rules may be tuned on `tuning`. `reported` is held out: a sample
that has led to a change of rules belongs in `tuning`.

Fills OUT/KIND/NAME, and lists each sample in OUT/samples.json with its group and its options for `vivarium analyze`.
A name is unique across the groups. Nothing that is gathered is run. Debian's files are kept in OUT/.packages: the same
packages give the same bytes, and removing that folder takes today's versions.

A line of GROUP/lists/KIND.txt is split as by a shell. PATH is within the package, and `.` is the package itself:

    NAME PACKAGE PATH [OPTION...] [-- ARGUMENT...]
"""

import gzip
import json
import shlex
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import mails
from packages import Failure, Packages

HERE = Path(__file__).resolve().parent
GROUPS = ("tuning", "reported")
LISTED_KINDS = ("program", "package", "windows", "document", "page")
WINE_MARK = b"Wine builtin DLL"
DOS_STUB_END = 128


@dataclass(frozen=True)
class Entry:
    group: str
    kind: str
    name: str
    package: str
    path: str
    options: list[str]


@dataclass(frozen=True)
class Sample:
    group: str
    kind: str
    name: str
    content: bytes
    options: list[str]


def read_list(group: str, kind: str) -> Iterator[Entry]:
    source = HERE / group / "lists" / f"{kind}.txt"
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            name, package, path, *options = shlex.split(line)
        except ValueError as error:
            raise Failure(f"{source}:{number}: expected NAME PACKAGE PATH: {error}") from error
        if "--" in options:
            split = options.index("--")
            options = options[:split] + [f"--arg={argument}" for argument in options[split + 1:]]
        yield Entry(group, kind, name, package, path, options)


def take(entry: Entry, packages: Packages) -> Sample:
    if entry.path == ".":
        content = packages.archive(entry.package).read_bytes()
    else:
        content = packages.read(entry.package, entry.path)
    if entry.path.endswith(".gz") and not entry.name.endswith(".gz"):
        content = gzip.decompress(content)
    if entry.kind == "windows":
        # Wine may refuse a program with this mark outside its own folders, or load its own copy instead.
        content = content[:DOS_STUB_END].replace(WINE_MARK, bytes(len(WINE_MARK))) + content[DOS_STUB_END:]
    return Sample(entry.group, entry.kind, entry.name, content, entry.options)


def own_files(group: str) -> Iterator[Sample]:
    for path in sorted((HERE / group / "scripts").glob("*.*")):
        yield Sample(group, "script", path.name, path.read_bytes(), ["--as", "root"] if ".root." in path.name else [])
    for path in sorted((HERE / group / "windows").glob("*.*")):
        # As Notepad and the registry editor save them.
        text = path.read_text(encoding="utf-8").replace("\n", "\r\n")
        content = f"\ufeff{text}".encode("utf-16-le") if path.suffix == ".reg" else text.encode("cp1252")
        yield Sample(group, "windows", path.name, content, [])


def write(samples: list[Sample], out: Path) -> None:
    index = out / "samples.json"
    index.unlink(missing_ok=True)
    for kind in {sample.kind for sample in samples}:
        if (out / kind).exists():
            shutil.rmtree(out / kind)
        (out / kind).mkdir()
    rows = []
    for sample in sorted(samples, key=lambda sample: (sample.kind, sample.name)):
        path = f"{sample.kind}/{sample.name}"
        if (out / path).exists():
            raise Failure(f"two samples are named {path}")
        (out / path).write_bytes(sample.content)
        rows.append({"path": path, "group": sample.group, "kind": sample.kind, "options": sample.options})
    index.write_text(json.dumps(rows, indent=1) + "\n", encoding="utf-8")


def gather(out: Path) -> None:
    # The kinds' folders are replaced, so the folder must be this program's own.
    if out.exists() and any(out.iterdir()) and not (out / ".packages").is_dir():
        raise Failure(f"{out} holds other files; name a new or empty folder")
    entries = [entry for group in GROUPS for kind in LISTED_KINDS for entry in read_list(group, kind)]
    packages = Packages(out / ".packages")
    packages.fetch({entry.package for entry in entries})
    samples = [take(entry, packages) for entry in entries]
    # A mail may attach a document or page of either group.
    attachable = {sample.name: sample.content for sample in samples if sample.kind in ("document", "page")}
    for group in GROUPS:
        samples += own_files(group)
        for name, content in mails.compose(HERE / group / "mails.toml", attachable):
            samples.append(Sample(group, "mail", name, content, []))
    write(samples, out)
    for group in GROUPS:
        kinds = [sample.kind for sample in samples if sample.group == group]
        counts = ", ".join(f"{kinds.count(kind)} {kind}" for kind in sorted(set(kinds)))
        print(f"{len(kinds)} {group} samples in {out}: {counts}")


def main() -> None:
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    try:
        gather(Path(sys.argv[1]).resolve())
    except (Failure, OSError) as error:
        sys.exit(f"gather.py: {error}")


if __name__ == "__main__":
    main()
