"""Builds the chains of Windows scripts, and looks for each one's last step. `chains.tsv` says what that is."""

import csv
import importlib
import json
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote

CORPUS = Path(__file__).parent
TABLE = (CORPUS / "chains.tsv").read_text().splitlines()
LAST_STEPS = {row["file"]: row for row in csv.DictReader(TABLE, delimiter="\t")}
sys.path.append(str(CORPUS / "../../server/tests/samples/formats"))


def built(source: Path, work: Path) -> Path:
    """Shortcuts and encoded scripts are kept as text, and are made with the tests' own writers."""
    if source.suffix == ".json":
        link = json.loads(source.read_text())
        content = importlib.import_module("shortcuts").shortcut(link["target"], link["arguments"])
    elif source.suffix == ".txt":
        content = importlib.import_module("encoded_scripts").screnc(source.read_bytes().decode())
    else:
        return source
    path = work / "compiled" / source.stem
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def shows_last_step(name: str, report: dict[str, Any]) -> bool:
    """Only what a run did counts, and not what was read in the text. A sample that is no chain lacks nothing."""
    if name not in LAST_STEPS:
        return True
    done = [{
        "url": run["network"]["http"],
        "registry": [entry for entry in run["registry"] if entry["action"] == "write"],
        "file": run["dropped"],
        "task": run["tasks"],
        "process": [process["command_line"] for process in run["processes"][1:]],
    }[LAST_STEPS[name]["kind"]] for run in report["runs"]]
    return LAST_STEPS[name]["marker"].lower() in unquote(json.dumps(done)).lower()
