"""Text and JSON files."""

import json
from typing import Any

from cseval_fast.base.errors import refusal
from cseval_fast.base.files import File


def read_text(file: File) -> str:
    try:
        return file.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        message = f"is not UTF-8 text (at byte {error.start}); save it as UTF-8"
        raise refusal(file.path, message) from None


def read_json(file: File) -> Any:
    data = file.read()
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise refusal(file.path, f"is not valid JSON: {error}") from None
