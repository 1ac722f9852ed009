"""Imitates the COM classes with which a macro decodes, keeps and writes data. Only the resulting files are replayed."""

import base64
import ntpath
import re
from collections.abc import Iterable
from typing import Any

from automation import Automation, as_bytes
from replay import MARK, PROFILE, Replay, literal

READING, APPENDING = 1, 8
SPECIAL_FOLDERS = ["C:\\Windows", "C:\\Windows\\System32", f"{PROFILE}\\AppData\\Local\\Temp"]


class Stream(Automation):
    """ADODB.Stream."""

    def __init__(self, replay: Replay) -> None:
        super().__init__(type=2, charset="unicode", position=0)
        self.replay, self.content = replay, b""

    def encoding(self) -> str:
        name = str(self.values["charset"]).lower()
        return {"unicode": "utf-16-le", "utf-16": "utf-16-le", "utf-8": "utf-8"}.get(name, "latin-1")

    def do_write(self, data: Any) -> None:
        self.content = self.content[:int(self.values["position"])] + as_bytes(data)
        self.values["position"] = len(self.content)

    def do_writetext(self, text: Any, ends_line: int = 0) -> None:
        encoding = "latin-1" if MARK.search(str(text)) else self.encoding()
        mark = "\ufeff" if encoding == "utf-16-le" and not self.values["position"] else ""
        self.do_write((mark + str(text) + ("\r\n" if ends_line else "")).encode(encoding, "replace"))

    def do_read(self, count: int = -1) -> bytes:
        taken = self.content[int(self.values["position"]):][:None if count < 0 else int(count)]
        self.values["position"] += len(taken)
        return taken

    def do_readtext(self) -> str:
        taken = self.do_read()
        return taken.decode("latin-1" if taken.startswith(b"~~") else self.encoding(), "replace").lstrip("\ufeff")

    def do_size(self) -> int:
        return len(self.content)

    def do_close(self) -> None:
        self.content, self.values["position"] = b"", 0

    def do_loadfromfile(self, path: str) -> None:
        self.content = self.replay.read(path) or b""

    def do_savetofile(self, path: str) -> None:
        self.replay.local(path).write_bytes(self.content)
        self.replay.flush()


class Node(Automation):
    """An XML document or element, as far as it converts between bytes and base64 or hexadecimal."""

    def do_createelement(self) -> "Node":
        return Node()

    def unknown(self, name: str, arguments: tuple[Any, ...]) -> Any:
        is_hex, text = self.values.get("datatype") == "bin.hex", str(self.values.get("text", ""))
        if name.lower() == "text":
            data = as_bytes(self.values.get("nodetypedvalue", b""))
            return data.hex() if is_hex else base64.b64encode(data).decode()
        if name.lower() != "nodetypedvalue":
            return self
        if found := MARK.search(text):
            return f"~~{found[1]}~~".encode()
        return bytes.fromhex(text) if is_hex else base64.b64decode(text + "==")


class Dictionary(Automation):
    def __init__(self) -> None:
        super().__init__()
        self.entries: dict[Any, Any] = {}
        self.do_add, self.do_item = self.entries.__setitem__, lambda key: self.entries.get(key)
        self.do_exists, self.do_remove = self.entries.__contains__, self.entries.__delitem__
        self.do_keys, self.do_items = lambda: tuple(self.entries), lambda: tuple(self.entries.values())
        self.do_count, self.do_removeall = self.entries.__len__, lambda: self.entries.clear()

    def members(self) -> Iterable[Any]:
        return self.entries


class Expression(Automation):
    """VBScript.RegExp."""

    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.values.get("pattern", ""), re.IGNORECASE if self.values.get("ignorecase") else 0)

    def do_test(self, text: str) -> bool:
        return bool(self.pattern().search(text))

    def do_replace(self, text: str, new: str) -> str:
        template = re.sub(r"\$(\d)", r"\\g<\1>", new.replace("\\", "\\\\"))
        return self.pattern().sub(template, text, count=0 if self.values.get("global") else 1)


class TextFile(Automation):
    def __init__(self, replay: Replay, path: str, is_new: bool) -> None:
        super().__init__()
        self.file = replay.local(path)
        if is_new:
            self.file.write_bytes(b"")
        self.unread = (replay.read(path) or b"").decode("cp1252", "replace")

    def do_write(self, text: Any) -> None:
        with self.file.open("ab") as file:
            file.write(as_bytes(text))

    def do_writeline(self, text: Any = "") -> None:
        self.do_write(f"{text}\r\n")

    def do_readall(self) -> str:
        text, self.unread = self.unread, ""
        return text

    def do_readline(self) -> str:
        line, _, self.unread = self.unread.partition("\n")
        return line.removesuffix("\r")

    def do_atendofstream(self) -> bool:
        return not self.unread


class FileSystem(Automation):
    """Scripting.FileSystemObject. It knows the macro's own files, and takes every folder to exist."""

    def __init__(self, replay: Replay) -> None:
        super().__init__(folderexists=True, driveexists=True, gettempname="rad4F2A1.tmp")
        self.replay = replay
        self.do_buildpath, self.do_getabsolutepathname = ntpath.join, replay.full
        self.do_getfilename, self.do_getparentfoldername = ntpath.basename, ntpath.dirname
        self.do_getbasename = lambda path: ntpath.splitext(ntpath.basename(path))[0]
        self.do_getextensionname = lambda path: ntpath.splitext(path)[1][1:]

    def do_getspecialfolder(self, number: int) -> str:
        return SPECIAL_FOLDERS[int(number)]

    def do_createtextfile(self, path: str) -> TextFile:
        return TextFile(self.replay, path, True)

    def do_opentextfile(self, path: str, mode: int = 1) -> TextFile:
        is_foreign = mode == READING and not self.do_fileexists(path)
        file = TextFile(self.replay, path, mode not in (READING, APPENDING))
        if is_foreign:
            self.replay.report("ReadFile", path=path)
            file.unread = f"~~{self.replay.act(f'files.OpenTextFile({literal(self.replay.full(path))}).ReadAll()')}~~"
        return file

    def do_fileexists(self, path: str) -> bool:
        return self.replay.read(path) is not None

    def do_createfolder(self, path: str) -> None:
        self.replay.add(f"folder({literal(self.replay.full(path))})")

    def do_deletefile(self, path: str) -> None:
        self.replay.act(f"files.DeleteFile({literal(self.replay.full(path))})")
        self.replay.report("DeleteFile", path=path)
        self.replay.assume(path, None)

    def do_copyfile(self, source: str, target: str) -> None:
        target += ntpath.basename(source) if target.endswith("\\") else ""
        self.replay.flush()
        self.do_createfolder(ntpath.dirname(self.replay.full(target)))
        self.replay.act(f"files.CopyFile({literal(self.replay.full(source))}, {literal(self.replay.full(target))})")
        self.replay.report("CopyFile", source=source, path=target)
        self.replay.assume(target, self.replay.read(source) or b"")

    def do_movefile(self, source: str, target: str) -> None:
        self.do_copyfile(source, target)
        self.do_deletefile(source)

    def unknown(self, name: str, arguments: tuple[Any, ...]) -> Any:
        self.replay.report(f"FileSystemObject.{name}", arguments=arguments)
        return self
