"""Imitates the COM classes with which a macro acts. Each call is replayed as it came, and gets a likely answer."""

import os
import re
from collections.abc import Callable
from typing import Any

from automation import Automation, as_bytes
from com_data import Dictionary, Expression, FileSystem, Node, Stream
from replay import PROFILE, Replay, literal

ROAMING = f"{PROFILE}\\AppData\\Roaming"
START_MENU = f"{ROAMING}\\Microsoft\\Windows\\Start Menu"
ENVIRONMENT = {
    "temp": f"{PROFILE}\\AppData\\Local\\Temp", "tmp": f"{PROFILE}\\AppData\\Local\\Temp", "appdata": ROAMING,
    "localappdata": f"{PROFILE}\\AppData\\Local", "userprofile": PROFILE, "homedrive": "C:", "homepath": PROFILE[2:],
    "username": PROFILE.rpartition("\\")[2], "public": "C:\\Users\\Public", "programdata": "C:\\ProgramData",
    "allusersprofile": "C:\\ProgramData", "windir": "C:\\Windows", "systemroot": "C:\\Windows", "systemdrive": "C:",
    "comspec": "C:\\Windows\\System32\\cmd.exe", "programfiles": "C:\\Program Files", "os": "Windows_NT",
    "programfiles(x86)": "C:\\Program Files (x86)", "processor_architecture": "AMD64", "number_of_processors": "4",
    "userdomain": "NORTHFIELD",
}
FOLDERS = {"startup": f"{START_MENU}\\Programs\\Startup", "startmenu": START_MENU, "appdata": ROAMING,
           "programs": f"{START_MENU}\\Programs", "mydocuments": f"{PROFILE}\\Documents",
           "templates": f"{ROAMING}\\Microsoft\\Windows\\Templates"}
# The classes that the `windows` guest has. Calls to any other are only reported.
REPLAYED = re.compile(r"(?i)wscript\.|shell\.application|schedule\.service|wbemscripting\.|.*xmlhttp|winhttp\.")
BY_CLASS_ID = {"72c24dd5": "WScript.Shell", "f935dc22": "WScript.Shell", "13709620": "Shell.Application",
               "0d43fe01": "Scripting.FileSystemObject", "00000566": "ADODB.Stream"}
# The names under which a macro knows classes from the libraries that it refers to.
BY_TYPE = {"wshshell": "WScript.Shell", "wshnetwork": "WScript.Network", "shell": "Shell.Application",
           "xmlhttp": "MSXML2.XMLHTTP", "xmlhttp60": "MSXML2.XMLHTTP", "serverxmlhttp60": "MSXML2.ServerXMLHTTP",
           "winhttprequest": "WinHttp.WinHttpRequest.5.1", "swbemlocator": "WbemScripting.SWbemLocator"}
DATA_TYPES = r"(filesystemobject|domdocument\d*|dictionary|regexp|stream|htmlfile)$"
# The members that change something, and those whose values only Windows knows.
ACTS = {"run", "exec", "shellexecute", "send", "regwrite", "regdelete", "save", "create", "registertask",
        "registertaskdefinition", "copyhere", "movehere", "invokeverb", "mapnetworkdrive", "put_", "execmethod_",
        "setstringvalue", "setdwordvalue"}
TEXTS = {"responsetext", "readall", "readline", "regread", "getresponseheader", "getallresponseheaders", "path"}
ANSWERS = {"readystate": 4, "statustext": "OK", "atendofstream": True, "exitcode": 0, "count": 0, "busy": False,
           "waitforresponse": True, "run": 0, "processid": 4120, "userdomain": ENVIRONMENT["userdomain"],
           "username": ENVIRONMENT["username"]}


def variable(name: str) -> str:
    return os.uname().nodename.upper() if name.lower() == "computername" else ENVIRONMENT.get(name.lower(), "")


class Environment(Automation):
    def do_item(self, name: str) -> str:
        return variable(name)


class Folders(Automation):
    def do_item(self, name: str) -> str:
        return FOLDERS.get(name.lower(), f"{PROFILE}\\{name}")


class Recorded(Automation):
    """`variable` names it in the replay, or is empty if the guest lacks its class. `kind` names it in the report."""

    def __init__(self, replay: Replay, kind: str, variable: str) -> None:
        super().__init__()
        self.replay, self.kind, self.variable = replay, kind, variable

    def do_createobject(self, name: str) -> Automation:
        return create(self.replay, name)

    def do_expandenvironmentstrings(self, text: str) -> str:
        return re.sub(r"%([^%]+)%", lambda found: variable(found[1]) or found[0], text)

    def do_environment(self) -> Environment:
        return Environment()

    def do_specialfolders(self, *name: str) -> Any:
        return Folders().do_item(*name) if name else Folders()

    def do_status(self) -> int:
        return 200 if "http" in self.kind.lower() else 1

    def setValue(self, name: str, value: Any) -> None:
        super().setValue(name, value)
        self.replay.report(f"{self.kind}.{name}", value=value if isinstance(value, str | int) else "")
        if self.variable:
            # Basic reads a property before it assigns it.
            if self.replay.statements[-1].endswith(f" = {self.variable}.{name};"):
                self.replay.statements.pop()
            self.replay.add(f"{self.variable}.{name} = {literal(self.values[name.lower()])}")

    def unknown(self, name: str, arguments: tuple[Any, ...]) -> Any:
        member = name.lower()
        # Many of Explorer's objects lead to the same way of starting a program.
        if member == "shellexecute" and not self.variable:
            return create(self.replay, "Shell.Application").unknown(name, arguments)
        is_act = member in ACTS and (member != "create" or isinstance((*arguments, 0)[0], str))
        if is_act:
            self.replay.flush()
        if arguments or is_act:
            self.replay.report(f"{self.kind}.{name}", **{
                str(place): it for place, it in enumerate(arguments, 1) if isinstance(it, str | int)})
        result = ""
        if self.variable:
            # An array of numbers is Basic's form of bytes. WMI puts the new process's id in its last argument.
            given = [as_bytes(it) if isinstance(it, tuple) else it for it in arguments]
            given = given[:3] if member == "create" else given
            is_call = given or is_act or member in ("connect", "connectserver", "spawninstance_", "readall", "items")
            step = f"{self.variable}.{name}" + (f"({', '.join(map(literal, given))})" if is_call else "")
            result = self.replay.act(step) if is_act else self.replay.add(step)
        if member == "responsebody":
            return f"~~{result}~~".encode()
        if member in TEXTS:
            return f"~~{result}~~" if result else ""
        if member in ANSWERS or (member == "create" and is_act):
            return ANSWERS.get(member, 0)
        is_class = member == "get" and arguments
        return Recorded(self.replay, str(arguments[0]) if is_class else self.kind, result)


def is_class(name: str) -> bool:
    return "." in name or ":" in name or name.lower() in BY_TYPE or bool(re.match(f"(?i){DATA_TYPES}", name))


def create(replay: Replay, name: str) -> Automation:
    """Does the work of `CreateObject`, `New` and `GetObject`."""
    replay.has_guessed = True
    if found := re.match(r"(?i)new:\{?(\w{8})-", name):
        name = BY_CLASS_ID.get(found[1].lower(), name)
    # A macro that refers to a library names a class with or without the library's name.
    name = BY_TYPE.get(re.sub(r"(?i)^(iwshruntimelibrary|shell32|msxml2(?=.*60$)|winhttp)\.", "", name).lower(), name)
    imitations: dict[str, Callable[[], Automation]] = {
        r"^(adodb\.)?stream": lambda: Stream(replay), "filesystemobject": lambda: FileSystem(replay),
        "domdocument|xmldom": Node, "dictionary$": Dictionary, "regexp$": Expression}
    for pattern, make in imitations.items():
        if re.search(pattern, name.lower()):
            return make()
    replay.report("CreateObject", name=name)
    if name.lower().startswith("winmgmts"):
        found = re.search(r"(?i)win32_\w+|stdregprov", name)
        return Recorded(replay, found[0] if found else "WMI", replay.add(f"GetObject({literal(name)})"))
    if REPLAYED.match(name):
        return Recorded(replay, name, replay.add(f"new ActiveXObject({literal(name)})"))
    replay.lacking.add(name)
    return Recorded(replay, name, "")
