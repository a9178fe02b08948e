"""Maps the names of the reference's modules to the files in `modules` that stand in for them."""

EVALUATION = "cityscapesscripts.evaluation"
HELPERS = "cityscapesscripts.helpers"
PREPARATION = "cityscapesscripts.preparation"

REPLACED = {
    f"{EVALUATION}.evalInstanceLevelSemanticLabeling": "instance_level",
    f"{EVALUATION}.instance": "instance",
    f"{EVALUATION}.instances2dict": "instances2dict",
    f"{EVALUATION}.evalObjectDetection3d": "box3d",
    f"{EVALUATION}.evalPixelLevelSemanticLabeling": "pixel",
    f"{EVALUATION}.evalPanopticSemanticLabeling": "panoptic",
    f"{PREPARATION}.createPanopticImgs": "panoptic_imgs",
    f"{PREPARATION}.createTrainIdInstanceImgs": "train_id_instance_imgs",
    f"{PREPARATION}.createTrainIdLabelImgs": "train_id_label_imgs",
    f"{PREPARATION}.json2instanceImg": "json2instance_img",
    f"{PREPARATION}.json2labelImg": "json2label_img",
    "panopticapi.evaluation": "panopticapi_evaluation",
}
"""These modules are replaced even if the original is installed."""

SUPPLIED = {
    f"{EVALUATION}.objectDetectionHelpers": "box3d_helpers",
    f"{HELPERS}.csHelpers": "cs_helpers",
    f"{HELPERS}.labels": "labels",
    f"{HELPERS}.version": "version",
    "panopticapi.utils": "panopticapi_utils",
}
"""These modules are supplied only if the original is not installed.

An installed copy must stay in use, because people edit its labels.py and its viewer needs them.
"""

COMMANDS = {
    "csCreatePanopticImgs": f"{PREPARATION}.createPanopticImgs",
    "csCreateTrainIdInstanceImgs": f"{PREPARATION}.createTrainIdInstanceImgs",
    "csCreateTrainIdLabelImgs": f"{PREPARATION}.createTrainIdLabelImgs",
    "csEvalInstanceLevelSemanticLabeling": f"{EVALUATION}.evalInstanceLevelSemanticLabeling",
    "csEvalObjectDetection3d": f"{EVALUATION}.evalObjectDetection3d",
    "csEvalPanopticSemanticLabeling": f"{EVALUATION}.evalPanopticSemanticLabeling",
    "csEvalPixelLevelSemanticLabeling": f"{EVALUATION}.evalPixelLevelSemanticLabeling",
}

DETECTRON2_PREFIX = "deeplearning.projects.cityscapesApi."

RUN_VARIABLE = "CSEVAL_RUN"
"""`cseval run` sets this environment variable to the path of its interpreter.

cseval_fast_run.pth and the scripts in `bin` read it.
"""
