"""The reference's instance-level table, byte for byte."""

from collections.abc import Mapping
from typing import Any

from cseval_fast.compat.helpers import colors, getColorEntry

# These are the column titles, by the ending of each score's key ("ap50%" ends in "50%").
_TITLES = {"": "AP", "50%": "AP_50%", "50m": "AP_50m", "100m": "AP_100m", "50%50m": "AP_50%50m"}


def results_text(averages: Mapping[str, Any], args: Any) -> str:
    endings = list(_TITLES) if args.distanceAvailable else ["", "50%"]
    comma = "," if args.csv else ""
    bold, plain = (colors.BOLD, colors.ENDC) if args.colorized else ("", "")

    def line(name: str, cells: list[str]) -> str:
        return f"{name:<15}{comma or ':'}{comma.join(cells)}{comma}{plain}"

    def scores(name: str, table: Mapping[str, float], start: str) -> str:
        values = (table[start + ending] for ending in endings)
        return line(name, [f"{getColorEntry(v, args)}{comma}{v:>15.3f}" for v in values])

    def rule(mark: str) -> list[str]:
        return [] if args.csv else [mark * (90 if args.distanceAvailable else 50)]

    heading = bold + line("what", [f"{_TITLES[ending]:>15}" for ending in endings])
    classes = [scores(name, averages["classes"][name], "ap") for name in args.instLabels]
    mean = scores("average", averages, "allAp")
    return "\n".join(["", *rule("#"), heading, *rule("#"), *classes, *rule("-"), mean, ""])
