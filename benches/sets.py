"""The benchmark sets: ours, and the public ones that datasets/README.md says how to fetch."""

import os
import sys
from pathlib import Path

from measure import ROOT

OWN = ROOT / "datasets"
PUBLIC = Path(os.environ.get("DARWINFLOW_DATA") or OWN / "public")

# By folder: what the set is, and where it is published.
SOURCES = {
    "pegasus": ("the Pegasus workflows", "https://github.com/WorkflowSim/WorkflowSim-1.0, in config/dax"),
    "optimal": ("Oliver Sinnen's optimal schedules", "https://github.com/liamtbrand/softeng306-p1g8, in dataset"),
    "stg": ("the Standard Task Graph Set", "https://www.kasahara.cs.waseda.ac.jp/schedule/"),
    "wfformat": ("WfCommons' traces", "https://github.com/wfcommons/WfInstances"),
    "runs": ("WfCommons' recorded runs", "https://github.com/wfcommons/WfInstances"),
    "projects": ("PSPLIB's projects", "https://www.om-db.wi.tum.de/psplib/"),
    "shops": ("the job shops", "https://github.com/ScheduleOpt/benchmarks"),
    "clusters": ("the pipelines with requests", "https://github.com/wfcommons/WfInstances"),
}
PEGASUS_SIZES = {
    "CyberShake": (30, 50, 100, 1000),
    "Epigenomics": (24, 46, 100, 997),
    "Inspiral": (30, 50, 100, 1000),
    "Montage": (25, 50, 100, 1000),
    "Sipht": (30, 60, 100),
}


def report_missing(folder: str, files: str) -> None:
    title, address = SOURCES[folder]
    print(f"Leaving out {title}: {PUBLIC / folder} lacks {files}.", file=sys.stderr)
    print(f"  The set is published at {address}", file=sys.stderr)
    print("  datasets/README.md says which files to put in that folder.", file=sys.stderr)


def public(folder: str, names: list[str]) -> list[Path]:
    """Files of a public set. A part would give other figures, so if one is missing it says so and gives none."""
    missing = [name for name in dict.fromkeys(names) if not (PUBLIC / folder / name).exists()]
    if missing:
        report_missing(folder, missing[0] + (f" and {len(missing) - 1} more" if missing[1:] else ""))
        return []
    return [PUBLIC / folder / name for name in names]


def pegasus() -> list[Path]:
    """Named one by one, as the published folder holds other files too."""
    names = [f"{kind}_{tasks}.xml" for kind, sizes in PEGASUS_SIZES.items() for tasks in sizes]
    return public("pegasus", sorted([*names, "floodplain.xml"]))


def synthetic() -> list[Path]:
    return sorted((OWN / "synthetic").glob("*.json"))
