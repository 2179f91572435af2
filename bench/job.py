"""What one timed process is asked to do."""

from dataclasses import dataclass, field
from typing import Any

EARTH_RADIUS_KM = 6371.0


@dataclass(frozen=True)
class Job:
    input: str
    output_folder: str
    metric: str
    k: int  # Not counting the row itself. Unused when there is a radius.
    radius: float | None
    box: float | None
    tfidf: bool
    threads: int
    avx2_only: bool
    query_file: str | None = None  # Without it, the rows are their own queries.
    query_stride: int = 1  # Above 1, only every so many rows are answered, for an estimate.
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def k_with_self(self) -> int:
        """Peers list a row among its own neighbours, and are not charged for taking it out."""
        return self.k if self.query_file else self.k + 1

    @property
    def queries(self) -> slice:
        return slice(None, None, self.query_stride)
