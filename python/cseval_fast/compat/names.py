"""The reference's names, and the file in `modules` that serves each."""

EVALUATION = "cityscapesscripts.evaluation"
HELPERS = "cityscapesscripts.helpers"

REPLACED = {
    f"{EVALUATION}.evalInstanceLevelSemanticLabeling": "instance_level",
    f"{EVALUATION}.instance": "instance",
    f"{EVALUATION}.instances2dict": "instances2dict",
    f"{EVALUATION}.evalObjectDetection3d": "box3d",
    f"{EVALUATION}.evalPixelLevelSemanticLabeling": "pixel",
}

SUPPLIED = {
    f"{EVALUATION}.objectDetectionHelpers": "box3d_helpers",
    f"{HELPERS}.csHelpers": "cs_helpers",
    f"{HELPERS}.labels": "labels",
    f"{HELPERS}.version": "version",
}
"""Only where the original is absent: scripts edit its labels.py, and its viewer shares them."""

COMMANDS = {
    "csEvalInstanceLevelSemanticLabeling": f"{EVALUATION}.evalInstanceLevelSemanticLabeling",
    "csEvalObjectDetection3d": f"{EVALUATION}.evalObjectDetection3d",
    "csEvalPixelLevelSemanticLabeling": f"{EVALUATION}.evalPixelLevelSemanticLabeling",
}

DETECTRON2_PREFIX = "deeplearning.projects.cityscapesApi."

RUN_VARIABLE = "CSEVAL_RUN"
"""Set by `cseval run` to its interpreter. cseval_fast_run.pth and the scripts in `bin` read it."""
