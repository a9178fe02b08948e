"""One record for each dataset: its layout, its classes, its frames and its benchmark's rules.

docs/datasets.md says where each fact comes from.
"""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from cseval_fast.labels import CITYSCAPES, IGNORE_VALUE, Label, LabelTable
from cseval_fast.labels.numberings import SYNTHIA_SUBSETS, check_choice


class Split:
    """A part of a dataset.

    Attributes:
        title: as in "the 500 validation frames".
        groups: the cities whose frames belong to it, where the frames' names start with those.
    """

    def __init__(self, title: str, frames: int, groups: Collection[str] = ()) -> None:
        self.title, self.frames, self.groups = title, frames, groups


class Rules(NamedTuple):
    """How a benchmark's means differ from those of Cityscapes."""

    averages_true_classes_only: bool = False
    """A class that is predicted but absent from the truth is left out. Cityscapes gives it 0."""
    drops_predicted_void: bool = False
    """A pixel that is predicted as an ignored label counts nowhere. In Cityscapes it is a miss."""
    not_averaged: Collection[str] = ()
    """The names of classes that are scored, but are no part of the means."""
    description: str | None = None
    """The difference in words, for the output."""


class Dataset(NamedTuple):
    name: str
    title: str
    path_pattern: str | None = None
    """A pattern that is found in the paths of its truth files. None if the user must name it."""
    is_distinctive: bool = True
    """False if other data is often laid out alike, so that the layout proves nothing of classes."""

    # ---- Layout ----
    default_splits: Sequence[str] = ("val", "validation", "training")
    """The first of these that exists is scored."""
    joins_folders: bool = False
    """Whether the benchmark is all of the truth folders and default splits together."""
    instance_folder: str | None = None
    """A folder beside that of the label images, whose instance images have the same names."""
    truth_only_pattern: str | None = None
    """A pattern for folders that hold its truth and never predictions. It shows swapped inputs."""
    versions: Mapping[str, int] = {}
    """Folders with several editions of the truth, and the number of labels in each."""
    frame_list: str | None = None
    """The text file that lists a split's frames, where no folder does."""

    # ---- Frames ----
    splits: Mapping[str, Split] = {}
    frame_pattern: str | None = None
    """How the names of its frames start."""
    whole_pattern: str = ""
    """If a truth file's path below GT lacks this, the user has chosen a part of the split."""
    other_frames: tuple[str, str] | None = None
    """Two patterns for what follows a frame's name in the file of another frame of that name. The
    first is used in a usual split, and the second in a split whose name ends in _ref."""
    is_predicted_in_part: bool = False
    """Whether the benchmark covers only some of the frames that have truth."""

    # ---- Classes ----
    labels: Callable[[], LabelTable] | None = lambda: CITYSCAPES
    table_files: Sequence[str] = ()
    """Where `labels` is None: the tables that the dataset ships."""
    gt_ids: str | None = None
    """The numbering of truth files whose names do not state one."""
    instance_ids: str | None = None
    """The numbering of the files in `instance_folder`."""
    has_class_in_first_channel: bool = False
    true_voids: Collection[int] = ()
    """Values that are void in its truth, although its table does not list them."""
    predicted_voids: Collection[int] = ()
    """The same for predictions."""

    rules: Rules | None = None
    """None if no other protocol is confirmed, so that it is scored by the rules of Cityscapes."""


_KITTI_SIZES = {
    "person": 1234.262573,
    "rider": 1318.393921,
    "car": 3669.255859,
    "truck": 1801.103394,
    "bus": 2761.151611,
    "caravan": 1017.777771,
    "trailer": 14457.615234,
    "train": 18448.460938,
    "motorcycle": 695.617676,
    "bicycle": 1244.791260,
}

# For each of SYNTHIA's ids from 0 to 22, the label id of Cityscapes, or 0 for void.
SYNTHIA_LABEL_IDS = dict(
    enumerate(
        [0, 23, 11, 7, 8, 13, 21, 17, 26, 20, 24, 33, 32, 0, 0, 19, 22, 25, 27, 28, 31, 12, 0]
    )
)

_VOC_CLASSES = (
    "background aeroplane bicycle bird boat bottle bus car cat chair cow diningtable dog horse "
    "motorbike person pottedplant sheep sofa train tvmonitor"
)


def _kitti_labels() -> LabelTable:
    return LabelTable(
        each._replace(average_size=_KITTI_SIZES.get(each.name)) for each in CITYSCAPES
    )


def _voc_labels() -> LabelTable:
    def channel(label_id: int, first_bit: int) -> int:
        """The bits of the id are dealt to red, green and blue in turn, from the highest place."""
        bits = [(label_id >> (3 * turn + first_bit)) & 1 for turn in range(3)]
        return 128 * bits[0] + 64 * bits[1] + 32 * bits[2]

    return LabelTable(
        Label(name, i, color=(channel(i, 0), channel(i, 1), channel(i, 2)))
        for i, name in enumerate(_VOC_CLASSES.split())
    )


TEST_CITIES = {
    "berlin": 544,
    "bielefeld": 181,
    "bonn": 46,
    "leverkusen": 58,
    "mainz": 298,
    "munich": 398,
}
"""The cities of Cityscapes' test split, with their numbers of frames."""

_TRAINING_CITIES = (
    "aachen bochum bremen cologne darmstadt dusseldorf erfurt hamburg hanover jena krefeld "
    "monchengladbach strasbourg stuttgart tubingen ulm weimar zurich"
)

CITYSCAPES_FRAME = r"[a-zA-Z-]+_\d{6}_\d{6}"
CONDITIONS = ("fog", "night", "rain", "snow")

_CONDITION = f"({'|'.join(CONDITIONS)})"
_BDD100K_FRAME = r"[0-9a-f]{8}-[0-9a-f]{8}"
_GOPRO_FRAME = r"G[A-Z0-9]{7}_frame_\d{6}"

CITYSCAPES_DATASET = Dataset(
    "cityscapes",
    "Cityscapes",
    rf"/{CITYSCAPES_FRAME}[^/]*$",
    splits={
        "val": Split("validation", 500, ("frankfurt", "lindau", "munster")),
        "train": Split("training", 2975, _TRAINING_CITIES.split()),
        "test": Split("test", sum(TEST_CITIES.values()), TEST_CITIES),
    },
    frame_pattern=CITYSCAPES_FRAME,
    whole_pattern="/",
    rules=Rules(),
)

OTHER_DATASET = Dataset("other", "another dataset", is_distinctive=False)
"""For a layout that is not recognised."""

# The first record whose pattern fits is taken. Each pattern that is tried must be compiled, so the
# usual dataset comes first.
DATASETS = {
    each.name: each
    for each in (
        CITYSCAPES_DATASET,
        CITYSCAPES_DATASET._replace(
            name="foggy-cityscapes", title="Foggy Cityscapes", path_pattern=None, rules=None
        ),
        CITYSCAPES_DATASET._replace(
            name="rain-cityscapes",
            title="Rain Cityscapes",
            path_pattern=None,
            is_predicted_in_part=True,
            rules=None,
        ),
        Dataset(
            "foggy-driving",
            "Foggy Driving",
            r"/gt(Fine|Coarse)/test(_extra)?/(public|pedestrian|web)/[^/]*$",
            default_splits=("test", "test_extra"),
            joins_folders=True,
            splits=dict.fromkeys(("test", "test_extra"), Split("test", 101)),
            frame_pattern=r"(public|pedestrian|web)_.*?(?=_leftImg8bit|_gt|$)",
            whole_pattern=r"gt(Fine|Coarse)/",
        ),
        Dataset(
            "nighttime-driving",
            "Nighttime Driving",
            r"/\d+_frame_\d+_gtCoarse_label[^/]*$",
            default_splits=("test",),
            splits={"test": Split("test", 50)},
            frame_pattern=r"\d+_frame_\d+",
        ),
        Dataset(
            "dark-zurich",
            "Dark Zurich",
            r"/(val|test)/night/[^/]+/[^/]*_frame_\d+_gt_[^/]*$",
            other_frames=(r"_ref(?![a-z])", r"^_rgb_anon"),
        ),
        Dataset(
            "acdc",
            "ACDC",
            rf"/{_CONDITION}/(train|val|test)(_ref)?/[^/]+/[^/]*_frame_\d+_gt_[^/]*$",
            splits={"val": Split("validation", 406)},
            frame_pattern=_GOPRO_FRAME,
            whole_pattern=rf"{_CONDITION}/",
            other_frames=(r"_ref(?![a-z])", r"^_(rgb_anon|gt_label)"),
        ),
        Dataset(
            "kitti",
            "KITTI",
            r"/training/semantic/[^/]*$|/semantic/\d{6}_\d\d\.[^/]*$",
            instance_folder="instance",
            truth_only_pattern=r"/training/semantic/\d{6}_10\.[^/]*$",
            splits={"training": Split("training", 200)},
            frame_pattern=r"\d{6}_10",
            labels=_kitti_labels,
            instance_ids="kitti",
            rules=Rules(description="iIoU takes KITTI's own average sizes"),
        ),
        Dataset(
            "bdd100k",
            "BDD100K",
            # The second form is that of its first release.
            rf"/sem_seg/masks/([^/]+/)?[^/]*$|/(seg/labels/.*|{_BDD100K_FRAME})_train_id\.[^/]*$",
            truth_only_pattern=r"/(labels/sem_seg/masks|seg/labels)/(train|val)/[^/]*$",
            splits={"val": Split("validation", 1000)},
            frame_pattern=_BDD100K_FRAME,
            gt_ids="train",
            rules=Rules(
                averages_true_classes_only=True,
                description="the means cover only the classes that are in the truth",
            ),
        ),
        Dataset(
            "synthia",
            "SYNTHIA",
            r"/GT/LABELS/[^/]*$",
            gt_ids="synthia",
            has_class_in_first_channel=True,
            rules=Rules(
                not_averaged=SYNTHIA_SUBSETS["synthia16"],
                description="the means cover its 16 classes, as in papers",
            ),
        ),
        Dataset(
            "ade20k",
            "ADE20K",
            r"/ADE_(val|train)_\d{8}[^/]*$",
            splits={"validation": Split("validation", 2000)},
            frame_pattern=r"ADE_val_\d{8}",
            labels=None,
            table_files=("objectInfo150.csv", "objectInfo150.txt"),
            true_voids=(0,),
            predicted_voids=(0,),
            rules=Rules(description="absent classes are left out, where its kit counts them as 0"),
        ),
        Dataset(
            "vistas",
            "Mapillary Vistas",
            r"/(training|validation)/(v1\.2/|v2\.0/)?(labels|instances)/[^/]*$",
            is_distinctive=False,
            versions={"v1.2": 66, "v2.0": 124},
            splits={"validation": Split("validation", 2000)},
            frame_pattern=r"[\w-]{22}$",
            labels=None,
            table_files=("config_{version}.json", "config.json"),
            rules=Rules(
                drops_predicted_void=True,
                description="pixels that are predicted as an ignored label count nowhere",
            ),
        ),
        Dataset(
            "voc",
            "Pascal VOC",
            r"/SegmentationClass/[^/]*$",
            frame_list="ImageSets/Segmentation/{split}.txt",
            splits={"val": Split("validation", 1449)},
            labels=_voc_labels,
            true_voids=(IGNORE_VALUE,),
        ),
        Dataset(
            "gta5",
            "GTA5",
            r"(?i)(label|gta)[^/]*/\d{5}(_labelTrainIds)?\.[^/]*$",
            is_distinctive=False,
            true_voids=(34,),
        ),
        # Its files are named almost as those of Cityscapes are, but they hold other classes.
        Dataset(
            "idd",
            "IDD",
            r"/(frame)?\d+_gtFine_(label|instance)(ids|level\dIds)\.[^/]*$",
            labels=None,
        ),
    )
}


def dataset_named(name: str) -> Dataset:
    check_choice(name, [*DATASETS, OTHER_DATASET.name], "dataset")
    return DATASETS.get(name, OTHER_DATASET)


def datasets_that_fit(path: str) -> Iterator[Dataset]:
    path = path.replace(os.sep, "/")
    return (
        each
        for each in DATASETS.values()
        if each.path_pattern and re.search(each.path_pattern, path)
    )
