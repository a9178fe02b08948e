"""Stands in for the evaluation modules of cityscapesscripts."""

from cseval_fast.compat.importing import install

__all__ = ["install"]
