"""One line of the benchmark table."""

from dataclasses import dataclass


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
