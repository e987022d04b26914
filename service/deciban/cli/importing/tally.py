"""What an import found and did."""

from dataclasses import dataclass, field

from deciban.cli.tables import TableError

MOST_FAULTS = 20


class TooManyFaults(Exception):
    """More would not help the reader, so the import stops."""


@dataclass
class Counts:
    rows: int = 0
    cases: int = 0
    reports: int = 0
    outcomes: int = 0
    reports_added: int = 0
    outcomes_added: int = 0
    cases_without_evidence: int = 0
    results_changed: int = 0


@dataclass
class Faults:
    """A fault that recurs is listed once, at its first row, with a count."""

    first: dict[tuple[str | None, str], TableError] = field(default_factory=dict)
    times: dict[tuple[str | None, str], int] = field(default_factory=dict)

    def add(self, fault: TableError) -> None:
        kind = fault.column, fault.cause
        self.first.setdefault(kind, fault)
        self.times[kind] = self.times.get(kind, 0) + 1
        if len(self.first) >= MOST_FAULTS:
            raise TooManyFaults

    def documents(self) -> list[dict[str, object]]:
        return [
            {"row": fault.row, "column": fault.column, "detail": fault.cause, "rows": times}
            for fault, times in zip(self.first.values(), self.times.values(), strict=True)
        ]

    def lines(self) -> list[str]:
        return [
            fault.message + (f" (In {times:,} rows.)" if times > 1 else "")
            for fault, times in zip(self.first.values(), self.times.values(), strict=True)
        ]
