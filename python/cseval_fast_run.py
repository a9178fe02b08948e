"""The start-up hook of `cseval run`.

From Python 3.15, cseval_fast_run.start names it. Older versions run the line in cseval_fast_run.pth
instead, which later ones will ignore (PEP 829). It lies outside the package so that other programs
load nothing else.
"""

import os


def start() -> None:
    if os.environ.get("CSEVAL_RUN"):
        from cseval_fast.compat import install

        install()
