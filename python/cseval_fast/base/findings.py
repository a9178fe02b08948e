"""What a reader of a score should know about how it came about."""

from typing import NamedTuple

NOTE = "note"
"""A fact, such as which dataset was recognised."""
CAUTION = "caution"
"""Something that was scored by the rules, but is likely not as it was meant. Python warns."""
DEVIATION = "deviation"
"""A departure from the official protocol."""
ALARM = "alarm"
"""A deviation that the user may not have meant. Python warns."""


class Finding(NamedTuple):
    kind: str
    text: str
    key: str = ""
    """For a deviation: its name in a JSON file."""
    amount: int = 0


class Findings(list[Finding]):
    def add(self, finding: Finding) -> None:
        if finding not in self:
            self.append(finding)

    def note(self, text: str) -> None:
        self.add(Finding(NOTE, text))

    def texts(self, *kinds: str) -> list[str]:
        return [each.text for each in self if each.kind in kinds]
