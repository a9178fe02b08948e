"""Helpers that the tests of every task share."""
