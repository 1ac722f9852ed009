"""Records what a macro asks of Windows, and writes it down as JScript for the `windows` guest to carry out."""

import base64
import getpass
import json
import ntpath
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from monitor import Monitor

# `vivarium_model::page::MACRO_REPLAY` is the same path.
PATH = Path("/run/user/1000/macro.js")
MAX_STATEMENTS = 5000
MAX_REPORTS_PER_CALL = 100
PROFILE = f"C:\\Users\\{getpass.getuser()}"
DOWNLOADS = f"{PROFILE}\\Downloads"
# Only Windows knows some values, such as a download. The macro gets this mark instead, around a variable's name.
MARK = re.compile(r"~~(v\d+)~~")
SAVE = """function save(path, body) {
  var stream = new ActiveXObject("ADODB.Stream");
  stream.Type = 1; stream.Open(); stream.Write(body); stream.SaveToFile(path, 2); stream.Close();
}"""
BYTES = """function bytes(text) {
  var node = new ActiveXObject("MSXML2.DOMDocument").createElement("b");
  node.dataType = "bin.base64"; node.text = text;
  return node.nodeTypedValue;
}"""
WRITE = """function write(path, text) {
  var file = files.CreateTextFile(path, true);
  file.Write(text); file.Close();
}"""
FOLDER = """function folder(path) {
  if (!path || files.FolderExists(path)) return;
  folder(files.GetParentFolderName(path)); files.CreateFolder(path);
}"""


def literal(value: Any) -> str:
    """Returns a value as JScript."""
    if isinstance(value, bytes):
        found = MARK.search(value[:200].replace(b"\0", b"").decode("latin-1")) if len(value) < 200 else None
        return found[1] if found else f'bytes("{base64.b64encode(value).decode()}")'
    if isinstance(value, str):
        value = value.replace(str(Path.home() / "Downloads"), DOWNLOADS)
        pieces = [piece if index % 2 else json.dumps(piece) for index, piece in enumerate(MARK.split(value)) if piece]
        return " + ".join(pieces) or '""'
    if isinstance(value, tuple):
        return f"[{', '.join(map(literal, value))}]"
    return json.dumps(value) if isinstance(value, int | float) else getattr(value, "variable", None) or "null"


def windows_path(path: str, folder: str = DOWNLOADS) -> str:
    """Returns a full path. The document's own folder is the user's Downloads there too."""
    path = path.strip('"').removeprefix("file://").replace(str(Path.home()), PROFILE)
    return ntpath.normpath(ntpath.join(folder, path))


class Replay:
    def __init__(self, monitor: Monitor) -> None:
        self.monitor = monitor
        self.statements: list[str] = []
        self.has_effect = self.has_guessed = False
        # The classes and declared functions whose calls are only reported.
        self.lacking: set[str] = set()
        self.current = windows_path(".")
        self.reported: Counter[str] = Counter()
        # The macro's files lie in a folder that passes for LibreOffice's own. Each has the content last replayed.
        self.folder = Path(tempfile.mkdtemp(".tmp", "lu"))
        self.files: dict[str, tuple[str, Path]] = {}
        self.replayed: dict[str, bytes] = {}

    def report(self, api: str, **arguments: object) -> None:
        """Puts a call in the desktop run's events."""
        self.reported[api] += 1
        if self.reported[api] <= MAX_REPORTS_PER_CALL:
            self.monitor.say({"call": {"api": api, "arguments": [f"{name}={it}" for name, it in arguments.items()]}})

    def add(self, expression: str) -> str:
        """Adds a step, and returns the variable that holds its result."""
        variable = f"v{len(self.statements)}"
        self.statements.append(f"var {variable} = {expression};")
        return variable

    def act(self, expression: str) -> str:
        """Adds a step that may use the files written so far."""
        self.flush()
        self.has_effect = True
        return self.add(expression)

    def full(self, path: str) -> str:
        return windows_path(path, self.current)

    def change_folder(self, path: str) -> None:
        self.current = self.full(path)
        self.add(f'new ActiveXObject("WScript.Shell").CurrentDirectory = {literal(self.current)}')

    def local(self, path: str) -> Path:
        """Returns the file that stands for one on Windows."""
        path = self.full(path)
        return self.files.setdefault(path.lower(), (path, self.folder / str(len(self.files))))[1]

    def is_plain(self, path: str) -> bool:
        """Returns whether a path could be meant for either system, and has no stand-in yet."""
        known = self.files.get(self.full(path).lower())
        has_stand_in = known is not None and self.holds(known[1])
        return not re.search(r"[\\:]", path) and self.current == windows_path(".") and not has_stand_in

    def holds(self, file: Path) -> bool:
        return file.parent == self.folder

    def adopt(self, path: str) -> None:
        """Lets a plain path stand for itself. The run records it, so it is replayed only beside other steps."""
        if (key := self.full(path).lower()) not in self.files:
            self.files[key] = (self.full(path), Path(path).absolute())
            self.replayed[key] = self.read(path) or b""

    def assume(self, path: str, content: bytes | None) -> None:
        """Notes what a step that is already recorded leaves in a file."""
        if content is None:
            self.local(path).unlink(missing_ok=True)
        else:
            self.local(path).write_bytes(content)
        self.replayed[self.full(path).lower()] = content or b""

    def read(self, path: str) -> bytes | None:
        return self.local(path).read_bytes() if self.local(path).is_file() else None

    def flush(self) -> None:
        for key, (path, file) in self.files.items():
            content = self.read(path)
            if not content or content == self.replayed.get(key):
                continue
            self.replayed[key] = content
            is_text = re.fullmatch(rb"[\t\n\r -~]*", content)
            if self.holds(file):
                self.has_effect = True
                self.report("WriteFile", path=path, size=len(content), text=content.decode() if is_text else "")
            self.add(f"folder({literal(ntpath.dirname(path))})")
            if is_text and not content.startswith(b"~~"):
                # Basic on Linux ends lines as Linux does.
                text = content.decode() if b"\r" in content else content.decode().replace("\n", "\r\n")
                self.add(f"write({literal(path)}, {literal(text)})")
            else:
                self.add(f"save({literal(path)}, {literal(content)})")

    def finish(self) -> None:
        self.flush()
        for name in sorted(self.lacking)[:MAX_REPORTS_PER_CALL]:
            self.monitor.gap("unsupported", f"LibreOffice could not run a macro's calls to {name}, which no guest has")
        if self.has_guessed:
            self.monitor.gap("unsupported", "a macro got imitated answers, and may act otherwise on Windows")
        if len(self.statements) > MAX_STATEMENTS:
            self.monitor.gap("limit_exceeded", f"only the first {MAX_STATEMENTS} steps of its macros were replayed")
        if not self.has_effect:
            return
        steps = "\n".join(f"try {{ {it} }} catch (error) {{ failure = failure || error; }}"
                          for it in self.statements[:MAX_STATEMENTS])
        used = [it for it in (SAVE, BYTES, WRITE, FOLDER) if re.search(rf"[ (]{it.split()[1].split('(')[0]}\(", steps)]
        lines = ["// Vivarium wrote this script. It repeats what a document's macros asked of Windows.",
                 'var failure, files = new ActiveXObject("Scripting.FileSystemObject");',
                 *used, steps, "if (failure) throw failure;\n"]
        PATH.write_text("\n".join(lines), newline="\r\n")
        self.monitor.say("replay")
