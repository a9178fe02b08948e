"""Rewriting the Python arguments in a message as command-line flags."""

import re

_IRREGULAR = {
    "instances=False": "--no-instances",
    "splits=": "--split",
    "working_confidence=": "--cw",
}


def with_flags(message: str) -> str:
    """Turn each `name=value` of a message into `--name value`."""

    def flag(found: re.Match[str]) -> str:
        name, value = found.groups()
        if irregular := _IRREGULAR.get(f"{name}={value}"):
            return irregular
        words = [] if value == "True" else re.sub(r"[\"'\[\],]", "", value).split()
        option = f"--{name.replace('_', '-')}"
        if not words:
            return option
        # After a space, argparse would take a value that starts with "-" for another flag.
        separator = "=" if value.startswith("-") else " "
        return option + separator + " ".join(words)

    return re.sub(r"`([a-z_]+)=([^`]*)`", flag, message)
