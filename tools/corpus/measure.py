"""Measures false alarms and detection. `scripts/measure` runs it, and `docs/figures.md` gives the method."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CORPUS = Path(__file__).parent
VERDICTS = ["clean", "inconclusive", "suspicious", "malicious"]
LEAST_CLEAN, MOST_SUSPICIOUS, LEAST_DETECTED = 0.95, 0.02, 0.90


@dataclass
class Sample:
    name: str
    path: Path
    options: list[str]


@dataclass
class Outcome:
    name: str
    verdict: str
    causes: list[str]


def samples(group: str, work: Path) -> list[Sample]:
    if group == "attacks":
        paths = sorted((CORPUS / "attacks").iterdir())
        return [Sample(path.name, path, ["--as", "root"] if ".root." in path.name else []) for path in paths]
    folder = work / "ordinary"
    subprocess.run([sys.executable, "-B", CORPUS / "ordinary/gather.py", folder], check=True, stdout=sys.stderr)
    listed = json.loads((folder / "samples.json").read_text())
    return [Sample(it["path"], folder / it["path"], it["options"]) for it in listed if it["group"] == group]


def analyse(program: str, work: Path, sample: Sample) -> Outcome:
    """Runs a sample the first time and rescores its evidence after that, so a change of rules is quick to measure."""
    key = hashlib.sha256(json.dumps([sample.name, sample.options]).encode() + sample.path.read_bytes()).hexdigest()
    evidence = work / "evidence" / f"{sample.path.name}-{key[:16]}"
    if (evidence / "report.json").exists():
        command = ["rescore", str(evidence)]
    else:
        shutil.rmtree(evidence, ignore_errors=True)
        command = ["analyze", "--out", str(evidence), *sample.options, str(sample.path)]
    done = subprocess.run([program, *command, "--json"], capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(f"{sample.name}: {done.stderr}")
    report = json.loads(done.stdout)
    findings = [finding["rule"] for finding in report["findings"] if finding["points"] >= 1]
    gaps = [f"{gap['code']}: {gap['detail'][:150]}" for gap in report["gaps"][:2]]
    return Outcome(sample.name, report["verdict"], findings + gaps)


def measure(program: str, work: Path, group: str) -> bool:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda sample: analyse(program, work, sample), samples(group, work)))
    for outcome in outcomes:
        if outcome.verdict not in (VERDICTS[2:] if group == "attacks" else VERDICTS[:1]):
            print(f"  {outcome.verdict:12} {outcome.name}  {'; '.join(outcome.causes)}")
    counts = Counter(outcome.verdict for outcome in outcomes)
    clean, _, suspicious, malicious = (counts[verdict] / len(outcomes) for verdict in VERDICTS)
    if group == "attacks":
        is_met = suspicious + malicious >= LEAST_DETECTED
    else:
        is_met = clean >= LEAST_CLEAN and suspicious <= MOST_SUSPICIOUS and not malicious
    figures = ", ".join(f"{counts[verdict]} {verdict} ({counts[verdict] / len(outcomes):.1%})" for verdict in VERDICTS)
    print(f"{'met' if is_met else 'MISSED':6} {group}: of {len(outcomes)}, {figures}", flush=True)
    return is_met


def main() -> int:
    program, work, *groups = sys.argv[1:]
    known = ["tuning", "reported", "attacks"]
    if not set(groups) <= set(known):
        sys.exit(f"the groups are: {', '.join(known)}")
    return int(not all([measure(program, Path(work), group) for group in groups or known]))


if __name__ == "__main__":
    sys.exit(main())
