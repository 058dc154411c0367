"""One line of the benchmark table, and the measures of memory."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Result:
    what: str
    value: float
    baseline: float
    unit: str
    target: str
    met: bool

    def __str__(self) -> str:
        shown = (x if isinstance(x, int) else float(f"{x:.3g}") for x in (self.value, self.baseline))
        figures = " | ".join([*(f"{x:g} {self.unit}".strip() for x in shown), f"{self.value / self.baseline:.3g}"])
        return f"| {self.what} | {figures} | {self.target} | {'yes' if self.met else 'NO'} |"


def _megabytes(process_id: int, field: str) -> float:
    found = re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{process_id}/status").read_text())
    return int(found[0]) * 1024 / 1e6 if found else 0.0


def peak_megabytes(process_id: int) -> float:
    """A process's own peak, on Linux. `getrusage` would include what its parent had used."""
    return _megabytes(process_id, "VmHWM")


def family_megabytes(process_id: int) -> float:
    """What a process and its children hold now, on Linux. Shared libraries count once for each."""
    total = 0.0
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):  # A process may end meanwhile.
            if int(status.parent.name) == process_id or f"PPid:\t{process_id}\n" in status.read_text():
                total += _megabytes(int(status.parent.name), "VmRSS")
    return total
