"""The reference's names, and the file in `modules` that serves each."""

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

SUPPLIED = {
    f"{EVALUATION}.objectDetectionHelpers": "box3d_helpers",
    f"{HELPERS}.csHelpers": "cs_helpers",
    f"{HELPERS}.labels": "labels",
    f"{HELPERS}.version": "version",
    "panopticapi.utils": "panopticapi_utils",
}
"""Only where the original is absent: scripts edit its labels.py, and its viewer shares them."""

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
"""Set by `cseval run` to its interpreter. cseval_fast_run.pth and the scripts in `bin` read it."""
