"""The reference's names, and the file in `modules` that serves each."""

EVALUATION = "cityscapesscripts.evaluation"
HELPERS = "cityscapesscripts.helpers"

REPLACED = {
    f"{EVALUATION}.evalPixelLevelSemanticLabeling": "pixel",
}

SUPPLIED = {
    f"{HELPERS}.csHelpers": "cs_helpers",
    f"{HELPERS}.labels": "labels",
    f"{HELPERS}.version": "version",
}
"""Only where the original is absent: scripts edit its labels.py, and its viewer shares them."""

COMMANDS = {
    "csEvalPixelLevelSemanticLabeling": f"{EVALUATION}.evalPixelLevelSemanticLabeling",
}

DETECTRON2_PREFIX = "deeplearning.projects.cityscapesApi."

RUN_VARIABLE = "CSEVAL_RUN"
"""Set by `cseval run` to its interpreter. cseval_fast_run.pth and the scripts in `bin` read it."""
