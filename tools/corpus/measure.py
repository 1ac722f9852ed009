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

import chain_steps

CORPUS = Path(__file__).parent
VERDICTS = ["clean", "inconclusive", "suspicious", "malicious"]
ORDINARY, IMITATIONS = ["tuning", "reported"], ["attacks", "held-back", "steps", "pages", "phishing", "chains"]
# These were written with `pages` and `phishing`, to resemble them.
LOOK_ALIKES = ["ordinary-pages", "ordinary-mails"]
ADMINISTRATION, LEAST_CLEAN_ADMINISTRATION = "administration", 0.85
WITHOUT_CODE = ("mail/", "document/")
LEAST_CLEAN_WITHOUT_CODE, LEAST_CLEAN_WITH_CODE, MOST_FLAGGED, LEAST_DETECTED = 0.98, 0.90, 0.01, 0.90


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
    techniques: set[str]
    shows_last_step: bool


def compiled(source: Path, work: Path) -> Path:
    """Returns the program for a C source, and any other file as it is. The program only ever runs in a guest."""
    if source.suffix != ".c":
        return source
    program = work / "compiled" / source.stem
    program.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cc", "-O1", "-s", "-w", source, "-o", program], check=True)
    return program


def samples(group: str, work: Path) -> list[Sample]:
    if group == "chains":
        return [Sample(it.name, chain_steps.built(it, work), []) for it in sorted((CORPUS / group).iterdir())]
    if group not in ORDINARY:
        paths = sorted((CORPUS / group).iterdir())
        return [Sample(it.name, compiled(it, work), ["--as", "root"] if ".root." in it.name else []) for it in paths]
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
    techniques = {technique for finding in report["findings"] for technique in finding["attack"]}
    shows_last_step = chain_steps.shows_last_step(sample.name, report)
    gaps += [] if shows_last_step else ["its last step is not shown"]
    return Outcome(sample.name, report["verdict"], findings + gaps, techniques, shows_last_step)


def is_right(outcome: Outcome, group: str) -> bool:
    if group == "steps":
        return outcome.name.split("-")[0] in outcome.techniques
    if group in IMITATIONS:
        return outcome.shows_last_step and outcome.verdict in VERDICTS[1 if group == "held-back" else 2:]
    return outcome.verdict in VERDICTS[:2 if group in LOOK_ALIKES else 1]


def judge(label: str, outcomes: list[Outcome], right: int, least: float) -> bool:
    counts, share = Counter(outcome.verdict for outcome in outcomes), right / len(outcomes)
    verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS)
    print(f"{'met' if share >= least else 'MISSED':6} {label}: {right} of {len(outcomes)} ({share:.1%}); {verdicts}")
    return share >= least


def measure(program: str, work: Path, group: str) -> bool:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda sample: analyse(program, work, sample), samples(group, work)))
    for outcome in outcomes:
        if not is_right(outcome, group):
            print(f"  {outcome.verdict:12} {outcome.name}  {'; '.join(outcome.causes)}")

    def part(label: str, some: list[Outcome], least: float) -> bool:
        return judge(f"{group}, {label}", some, sum(is_right(outcome, group) for outcome in some), least)

    if group in IMITATIONS:
        label = {"held-back": "not clean", "steps": "with their technique", "chains": "flagged, with the last step"}
        return part(label.get(group, "flagged"), outcomes, 1 if group == "held-back" else LEAST_DETECTED)
    if group in LOOK_ALIKES:
        return part("not flagged", outcomes, 1 - MOST_FLAGGED)
    unflagged = sum(outcome.verdict in VERDICTS[:2] for outcome in outcomes)
    if group == ADMINISTRATION:
        return all([part("clean", outcomes, LEAST_CLEAN_ADMINISTRATION),
                    judge(f"{group}, not flagged", outcomes, unflagged, (len(outcomes) - 1) / len(outcomes))])
    return all([
        part("clean mails and documents", [it for it in outcomes if it.name.startswith(WITHOUT_CODE)],
             LEAST_CLEAN_WITHOUT_CODE),
        part("clean scripts, programs, packages and pages",
             [it for it in outcomes if not it.name.startswith(WITHOUT_CODE)], LEAST_CLEAN_WITH_CODE),
        judge(f"{group}, not flagged", outcomes, unflagged, 1 - MOST_FLAGGED),
    ])


def main() -> int:
    program, work, *groups = sys.argv[1:]
    known = ORDINARY + IMITATIONS + LOOK_ALIKES + [ADMINISTRATION]
    if not set(groups) <= set(known):
        sys.exit(f"the groups are: {', '.join(known)}")
    return int(not all([measure(program, Path(work), group) for group in groups or known]))


if __name__ == "__main__":
    sys.exit(main())
