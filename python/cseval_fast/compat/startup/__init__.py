"""What `cseval run` puts on PYTHONPATH, for Python environments that lack cseval-fast.

These modules import nothing of ours, and run on older versions of Python too.
"""
