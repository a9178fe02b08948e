"""Reports what the checks find, without changing the reference's text or files."""

import warnings

from cseval_fast.base.errors import InputWarning, Problem
from cseval_fast.base.findings import ALARM, CAUTION, Finding, Findings
from cseval_fast.labels.checking import NumberingCheck
from cseval_fast.labels.numberings import Numbering


def other_numbering(
    check: NumberingCheck, expected: Numbering, evident: Numbering, findings: Findings
) -> str | None:
    """The title of the numbering that predictions clearly have, if it is not the `expected` one.

    `evident` is what their values alone suggest. A failed check with no such numbering is added to
    `findings`.
    """
    failure = check.failure(expected)
    if failure and (suggestions := check.suggestions()):
        return next(iter(suggestions.values()))
    is_borne_out = not failure and check.failure(evident) and check.evidence.fits(expected)
    if evident.name != expected.name and not is_borne_out:
        return evident.title
    if failure:
        findings.add(
            Finding(CAUTION, f"the predictions fail the check of their numbering: {failure}")
        )
    return None


def wrong_numbering(path: str, found: str, command: str, expected: str = "label ids") -> Problem:
    message = f"and any other predictions hold {found}, but this interface takes {expected}"
    return Problem(
        path, f"{message}; convert them, or score them as they are with `cseval {command}`"
    )


def report_findings(findings: Findings) -> None:
    """Raise the cautions as warnings, which Python prints on standard error."""
    for text in findings.texts(CAUTION, ALARM):
        warnings.warn(text, InputWarning, stacklevel=2)
