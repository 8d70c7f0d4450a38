"""The table that an answer came from."""

from typing import Any

from ruleproof.sources.base import RowSource


class KeepsItsTable:
    """For a frozen record. A pickle of it has no rows."""

    _files: tuple[str, ...] = ()  # that the table was read from, which no output may replace
    _source: RowSource | None = None  # if the rows have labels

    def _keep(self, files: tuple[str, ...], source: RowSource | None) -> None:
        vars(self).update(_files=files, _source=source)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_source"}
