"""Maps the names of the reference's modules to the files in `modules` that stand in for them."""

import os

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
"""These modules are replaced wherever a copy with the functions of a known release is loaded."""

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

BOX3D_MODULES = (
    f"{EVALUATION}.evalObjectDetection3d",
    f"{EVALUATION}.objectDetectionHelpers",
    f"{HELPERS}.box3dImageTransform",
)

CHECKED = (
    *REPLACED,
    *BOX3D_MODULES[1:],
    f"{HELPERS}.annotation",
    f"{HELPERS}.csHelpers",
    "panopticapi.utils",
)
"""The modules whose functions our stand-ins reproduce. An edit to one of them must be noticed.

labels.py is not among them, because its tables are read as they are.
"""

DISTINCTIVE_STEMS = {name.rpartition(".")[2] for name in REPLACED} - {"instance", "evaluation"}

MARKS = (
    b"def evaluateImgLists",
    b"def instances2dict",
    b"def getInstancePixels",
    b"def pq_compute_single_core",
    b"def evaluate3dObjectDetection",
    b"def convert2panoptic",
    b"json2labelImg",
    b"json2instanceImg",
)
"""Each replaced module holds one of these, so a renamed copy does too."""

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

The start-up hooks and the scripts in `bin` read it.
"""

ORIGINAL_FILE = "__original_file__"
"""In a stand-in's globals, this name has the path of the file that it stands in for, if any."""
ORIGINAL_NAMES = "__original_names__"
"""If that file's own imports and settings have run, this lists the names that the file makes."""

_FOLDER = os.path.dirname(__file__)


def stand_in_file(name: str) -> str:
    return os.path.join(_FOLDER, "modules", f"{(REPLACED | SUPPLIED)[name]}.py")


def is_ours(path: str) -> bool:
    return path.startswith(os.path.dirname(_FOLDER) + os.sep)
