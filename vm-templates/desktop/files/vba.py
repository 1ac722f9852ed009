"""Stands in for Windows before a macro: for COM, Basic's own routines, and functions declared from libraries."""

import fnmatch
import ntpath
import os
import re
import shutil
from typing import Any

import com
from automation import Automation, as_bytes, implementing
from basic import OWN
from com_data import FileSystem
from replay import Replay, literal

# LibreOffice asks this service for every class that it does not know. Only its builds for Windows have one.
SERVICE = "com.sun.star.bridge.OleObjectFactory"
# ShellExecute and WinExec answer more than 32 if they succeed.
STARTED = 42
TO_UNICODE = 64
# `vbLet` and `vbSet`.
ASSIGNMENTS = (4, 8)
# Nothing is lost if these declared functions are left out.
IDLE = {"Sleep", "GetTickCount", "DeleteUrlCacheEntry", "DeleteUrlCacheEntryA"}


def is_for_linux(path: str) -> bool:
    return path.startswith(("/", "file:///")) and "\\" not in path


class Runtime(Automation):
    """The object that the code from `basic.py` calls."""

    def __init__(self, replay: Replay) -> None:
        super().__init__()
        self.replay, self.files = replay, FileSystem(replay)
        self.entered: set[str] = set()
        # Whether `Dir` without a path goes on with a folder of this guest.
        self.lists_linux = False

    def hasProperty(self, name: str) -> bool:
        return False

    def do_entered(self, macro: str) -> None:
        self.entered.add(macro)

    def do_local(self, path: str) -> str:
        if is_for_linux(path):
            return path
        if self.replay.is_plain(path):
            self.replay.adopt(path)
        return str(self.replay.local(path))

    def run(self, api: str, command: str) -> int:
        self.replay.flush()
        self.replay.report(api, command=command)
        self.replay.act(f'new ActiveXObject("WScript.Shell").Run({literal(command)}, 0)')
        return STARTED

    def do_routine(self, name: str, arguments: tuple[Any, ...]) -> tuple[Any]:
        return (self.call_by_name(*arguments) if name == "CallByName" else self.routine(name, arguments),)

    def do_declared(self, library: str, name: str, arguments: tuple[Any, ...]) -> tuple[int]:
        return (self.declared(library, name, arguments),)

    def call_by_name(self, target: Any, member: str, kind: int, *arguments: Any) -> Any:
        if not isinstance(target, Automation):
            return OWN
        if kind in ASSIGNMENTS:
            target.setValue(member, arguments[0])
            return 0
        while arguments[-1:] == ("",):
            arguments = arguments[:-1]
        return target.invoke(member, arguments)[0]

    def routine(self, name: str, arguments: tuple[Any, ...]) -> Any:
        if name == "StrConv":
            # Bytes reach Basic as integers, which its own function refuses.
            is_decoding = isinstance(arguments[0], tuple | bytes) and arguments[1] == TO_UNICODE
            return as_bytes(arguments[0]).decode("cp1252", "replace") if is_decoding else OWN
        first, second = (str(it) for it in (*arguments, "")[:2])
        match name:
            case "Shell":
                program = first.strip().strip('"').split(" ")[0]
                is_both = program in ("curl", "tar", "ping", "whoami", "hostname", "echo", "timeout", "")
                is_own = is_for_linux(program) or (shutil.which(program) and not is_both)
                return OWN if is_own else self.run(name, first)
            case "Environ":
                return com.variable(first) or os.environ.get(first, "")
            case "GetObject":
                return com.create(self.replay, first or second)
            case "StrPtr":
                return first
            case "VarPtr" | "ChDrive":
                return 0
            case "Dir" if not first:
                return OWN if self.lists_linux else ""
            case _ if all(is_for_linux(path) or self.replay.is_plain(path) for path in (first, second) if path):
                self.lists_linux |= name == "Dir"
                return OWN
            case "Dir":
                self.lists_linux = False
                known = [path for key, (path, file) in self.replay.files.items()
                         if file.exists() and fnmatch.fnmatchcase(key, self.replay.full(first).lower())]
                return ntpath.basename(known[0]) if known else ""
            case "FileLen":
                return len(self.replay.read(first) or b"")
            case "Rename":
                self.files.do_movefile(first, second)
            case "FileCopy":
                self.files.do_copyfile(first, second)
            case "Kill":
                self.files.do_deletefile(first)
            case "MkDir":
                self.files.do_createfolder(first)
            case "ChDir":
                self.files.do_createfolder(first)
                self.replay.change_folder(first)
        return 0

    def declared(self, library: str, name: str, arguments: tuple[Any, ...]) -> int:
        # A null pointer comes as 0 or as an empty string.
        texts = [it if isinstance(it, str) else "" for it in (*arguments, *[""] * 4)]
        match re.sub("(?<=[a-z])[AW]$", "", name).lower():
            case "urldownloadtofile":
                self.replay.report("URLDownloadToFile", url=texts[1], path=texts[2])
                request = self.replay.add('new ActiveXObject("MSXML2.XMLHTTP")')
                self.replay.add(f'{request}.open("GET", {literal(texts[1])}, false)')
                self.replay.act(f"{request}.send()")
                self.replay.local(texts[2]).write_text(f"~~{self.replay.add(f'{request}.responseBody')}~~")
                self.replay.flush()
                return 0
            case "shellexecute":
                shell = com.create(self.replay, "Shell.Application")
                shell.unknown("ShellExecute", (texts[2], texts[3], texts[4], texts[1] or "open", 0))
                return STARTED
            case "winexec" | "system":
                return self.run(name, texts[0])
            case "createprocess":
                return self.run(name, texts[1] or f'"{texts[0]}"')
        self.replay.lacking |= set() if name in IDLE else {f"{name} in {library}"}
        self.replay.report(name, library=library, **{
            str(place): it for place, it in enumerate(arguments, 1) if isinstance(it, str | int)})
        return 1


Service: Any = implementing("lang.XMultiServiceFactory", "lang.XSingleComponentFactory", "lang.XServiceInfo")


class Factory(Service):  # type: ignore[misc]
    """Is both the service and its factory."""

    runtime: Runtime

    def createInstance(self, name: str) -> Automation | None:
        if name == "VBA":
            return self.runtime
        # Basic asks here before it looks among its own forms and UNO's structures.
        is_own = name.lower().startswith(("com.sun.star.", "ooo.vba.", "msforms.")) or not com.is_class(name)
        return None if is_own else com.create(self.runtime.replay, name)

    def createInstanceWithContext(self, context: object) -> "Factory":
        return self

    def getImplementationName(self) -> str:
        return SERVICE

    def getSupportedServiceNames(self) -> tuple[str]:
        return (SERVICE,)
