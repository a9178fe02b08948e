"""Python's keyword arguments as the flags of the command line."""

import re

_IRREGULAR = {"instances=False": "--no-instances", "splits=": "--split"}


def with_flags(message: str) -> str:
    """Turn each `name=value` of a message into `--name value`."""

    def flag(found: re.Match[str]) -> str:
        name, value = found.groups()
        if irregular := _IRREGULAR.get(f"{name}={value}"):
            return irregular
        words = [] if value == "True" else re.sub(r"[\"'\[\],]", "", value).split()
        separator = "=" if value.startswith("-") else " "
        return separator.join(
            [f"--{name.replace('_', '-')}", *([" ".join(words)] if words else [])]
        )

    return re.sub(r"`([a-z_]+)=([^`]*)`", flag, message)
