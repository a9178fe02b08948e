"""Evaluators that stand in for those of other frameworks, and take their tensors directly.

Each framework has a module of its own, and is not imported until that module is.
"""
