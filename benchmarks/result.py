"""One line of the benchmark table, and the measure of memory that several share."""

import re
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
        figures = " | ".join(
            [
                *(f"{float(f'{x:.3g}'):g} {self.unit}".strip() for x in (self.value, self.baseline)),
                f"{self.value / self.baseline:.3g}",
            ]
        )
        return f"| {self.what} | {figures} | {self.target} | {'yes' if self.met else 'NO'} |"


def peak_megabytes(process_id: int) -> float:
    """A process's own peak, on Linux. `getrusage` would include what its parent had used."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process_id}/status").read_text())[0]) / 1e3
