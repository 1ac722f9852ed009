"""Rewrites a document's Basic so that what it asks of Windows reaches `vba.py`, and not LibreOffice on Linux."""

import re
from collections.abc import Callable

HOST = 'CreateObject("VBA")'
# Basic's own routines that need Windows, and how many arguments each can take. `Rename` stands for `Name … As`.
ROUTINES = {"Shell": 2, "Environ": 1, "GetObject": 2, "Dir": 2, "Kill": 1, "MkDir": 1, "RmDir": 1, "ChDir": 1,
            "ChDrive": 1, "FileCopy": 2, "FileLen": 1, "SetAttr": 2, "StrPtr": 1, "VarPtr": 1, "Rename": 2,
            "CallByName": 8, "StrConv": 3}
# Where the imitation leaves a call to LibreOffice, as it does a command for Linux.
OWN = "\uf8ffown"
# The calls that it then makes. `{0}` and `{1}` are the first two arguments as full paths.
OWN_CALLS = {"Shell": "given = Shell(a0)", "Kill": "Kill {0}", "MkDir": "MkDir {0}", "RmDir": "RmDir {0}",
             "ChDir": "ChDir {0}", "FileCopy": "FileCopy {0}, {1}", "Rename": "Name {0} As {1}",
             "FileLen": "given = FileLen({0})", "SetAttr": "SetAttr {0}, a1", "StrConv": "given = StrConv(a0, a1)",
             "Dir": 'If a0 = "" Then given = Dir() Else given = Dir({0}, Val(a1))',
             "CallByName": "given = CallByName(a0, a1, a2, a3)"}
# The conditions of `#If` that hold in 64-bit Office for Windows.
DEFINED = {"true", "vba6", "vba7", "win32", "win64"}
# Office calls these by their names.
EVENT = re.compile(r"auto_?(open|close|exec|exit|new)$|(document|workbook|worksheet)_", re.IGNORECASE)
TEXT = r'''"[^"\n]*"|'.*|^[ \t]*Rem\b.*'''
STATEMENT = r"(?:^|(?<=:)|(?<=\bThen)|(?<=\bElse))[ \t]*"
# An expression, up to the words that follow it in the pattern.
EXPRESSION = r'''(?:"[^"\n]*"|[^"'\n:])+?'''
DECLARE = re.compile(r'''(?im)^[ \t]*(Private[ \t]+)?(?:Public[ \t]+)?Declare[ \t]+(?:PtrSafe[ \t]+)?'''
                     r'''(?:Function|Sub)[ \t]+(\w+)[$%&#@!^]?[ \t]+Lib[ \t]*"([^"]*)"'''
                     r'''(?:[ \t]*Alias[ \t]*"([^"]*)")?(.*)''')
PROCEDURE_START = r"(?im)^(?=[ \t]*(?:(?:Public|Private|Friend|Static)[ \t]+)*(?:Sub|Function|Property)[ \t])"


def without_text(source: str) -> str:
    """Returns the code without its strings and comments."""
    return re.sub(f"(?im){TEXT}", "", source)


def substitute(pattern: str, replace: Callable[[re.Match[str]], str], source: str) -> str:
    """Replaces a pattern outside strings and comments."""
    return re.sub(f"(?im){pattern}|(?P<text>{TEXT})", lambda found: found["text"] or replace(found), source)


def holds(condition: str, defined: set[str]) -> bool:
    def is_true(term: str) -> bool:
        words = re.findall(r"\w+", term)
        names = [word for word in words if word != "not"] or [""]
        is_denied = (words.count("not") + ("<>" in term) + (names[1:] in (["false"], ["0"]))) % 2 == 1
        return (names[0] in defined or (names[0].isdigit() and int(names[0]) != 0)) != is_denied

    return any(all(map(is_true, re.split(r"\band\b", choice))) for choice in re.split(r"\bor\b", condition))


def for_windows(source: str) -> str:
    """Keeps the branches of `#If` that Office for Windows compiles. LibreOffice would compile all of them."""
    lines, defined = [], set(DEFINED)
    # For each open `#If`: whether this branch is kept, and whether one has been.
    branches: list[tuple[bool, bool]] = []
    for line in source.split("\n"):
        found = re.match(r"\s*#\s*(if|elseif|else|end\s*if|const\s+(\w+)\s*=)(.*?)(\bthen\b|'|$)", line.lower())
        if not found:
            lines.append(line if all(kept for kept, _ in branches) else "")
        elif found[2]:
            defined |= {found[2]} if holds(found[3], defined) else set()
        else:
            is_done = found[1] != "if" and bool(branches) and branches.pop()[1]
            if not found[1].startswith("end"):
                is_kept = not is_done and (found[1] == "else" or holds(found[3], defined))
                branches.append((is_kept, is_done or is_kept))
    return "\n".join(lines)


def forwarder(scope: str, name: str, count: int, call: str, after: str = "") -> str:
    """Returns a function that hands its arguments to the imitation. Its answer, maybe an object, is in an array."""
    parameters = ", ".join(f"Optional a{index}" for index in range(count))
    defaults = "".join(f'If IsMissing(a{index}) Then a{index} = ""\n' for index in range(count))
    arguments = ", ".join(f"a{index}" for index in range(count))
    return (f"\n{scope}Function {name}({parameters})\n{defaults}Dim answer, given\n"
            f"answer = {HOST}.{call}Array({arguments}))\n"
            f"If IsObject(answer(0)) Then\nSet {name} = answer(0)\nExit Function\nEnd If\n"
            f"given = answer(0)\n{after}{name} = given\nEnd Function\n")


def redirect_routines(source: str, everything: str) -> str:
    """Renames each use of a routine to that of its forwarder. A variable or procedure of the same name is left."""
    parts, used = re.split(PROCEDURE_START, source), set()
    names = {name.lower(): name for name in ROUTINES}
    pattern = (r"(?<![.\w])(?P<library>(?:VBA\.)?(?:(?:Interaction|FileSystem)\.)?)"
               rf"(?P<name>{'|'.join(ROUTINES)})\b(?!:=)[$#]?")

    def redirect(part: str) -> str:
        scope = without_text(parts[0] + part)

        def rename(found: re.Match[str]) -> str:
            name = names[found["name"].lower()]
            variable = (rf"(?im)\b(Set|Dim|Const|ByVal|ByRef|Each|For)[ \t]+{name}\b|(?<![.\w]){name}\$?[ \t]+As\b"
                        rf"|{STATEMENT}{name}\$?[ \t]*=|\b(Dim|Sub|Function)\b[^:\n]*[,(][ \t]*{name}\b")
            is_own = re.search(variable, scope) or re.search(rf"(?i)\b(Sub|Function|Get)[ \t]+{name}\b", everything)
            is_needless = name == "StrConv" and "createobject" not in everything.lower()
            if is_needless or ((is_own or name == "Rename") and not found["library"]):
                return found[0]
            used.add(name)
            return f"VBA_{name}"

        return substitute(pattern, rename, part)

    source = "".join([parts[0], *map(redirect, parts[1:])])
    for name in sorted(used):
        own = OWN_CALLS.get(name, "").format(*(f"{HOST}.Local(CStr(a{index}))" for index in range(2)))
        after = f'If VarType(given) = 8 Then\nIf given = "{OWN}" Then\n{own}\nEnd If\nEnd If\n' if own else ""
        source += forwarder("Private ", f"VBA_{name}", ROUTINES[name], f'Routine("{name}", ', after)
    return source


def rewritten(module: str, source: str, everything: str) -> str:
    """Returns a module's new source. `everything` is the code of all modules."""
    plain = for_windows(re.sub(r"[ \t]_[ \t]*\n", " ", source.replace("\r\n", "\n")))
    code = substitute(rf"(?P<start>{STATEMENT})Name[ \t]+(?!As\b)(?P<old>{EXPRESSION})[ \t]+As[ \t]+"
                      rf"(?P<new>{EXPRESSION})(?=[ \t]*(?:$|[:']|\bElse\b))",
                      lambda found: f"{found['start']}Call VBA.Rename({found['old']}, {found['new']})",
                      DECLARE.sub("", plain))
    code = redirect_routines(code, everything)
    code = substitute(rf"(?P<start>{STATEMENT}Open[ \t]+)(?P<path>{EXPRESSION})(?=[ \t]+For[ \t])",
                      lambda found: f"{found['start']}{HOST}.Local(CStr({found['path']}))", code)
    code = substitute(r"\bAs[ \t]+Long(?:Ptr|Long)\b", lambda _: "As Long", code)
    for private, name, library, alias, rest in DECLARE.findall(plain):
        count = without_text(rest).count(",") + 1
        code += forwarder(private, name, count, f'Declared("{library}", "{alias or name}", ')
    if code == plain and "createobject" not in plain.lower() and not re.search(r"(?m)^\s*#", source):
        return source

    # LibreOffice does not always know the library's name, and the imitation gives a special folder as its path.
    code = substitute(r"(?<![.\w])VBA\.(?:(?:Strings|Interaction|Conversion|Math|DateTime|Information)\.)?"
                      r"|(?<=GetSpecialFolder\(\d\))\.Path\b", lambda _: "", code)
    code = substitute(r"\.Environment\([^()\n]*\)(?=\()", lambda found: f"{found[0]}.Item", code)
    # Basic drops an assignment to what a method returns.
    for name in set(re.findall(r"(?i)(\w+)[ \t]*(?:=|As[ \t]+New)[^:\n]*\bDictionary\b", plain)):
        code = substitute(rf"(?P<start>{STATEMENT}{name})(?:\.Item)?\((?P<key>{EXPRESSION})\)[ \t]*=",
                          lambda found: f"{found['start']}.Add {found['key']},", code)
    # The forwarder for `Shell` takes its arguments by position.
    code = substitute(r"\b(?:PathName|WindowStyle):=", lambda _: "", code)

    # LibreOffice fires some events itself, and a handler must not act twice.
    def announce(found: re.Match[str]) -> str:
        return found[0] + (f'\n{HOST}.Entered "{module}.{found["name"]}"' if EVENT.match(found["name"]) else "")

    return substitute(r"^[ \t]*(?:(?:Public|Private)[ \t]+)?Sub[ \t]+(?P<name>\w+)[ \t]*\([ \t]*\)[ \t]*(?='|$)",
                      announce, code)
