"""The label definitions of the Cityscapes benchmark (Cordts et al., CVPR 2016)."""

from cseval_fast.labels.table import Label, LabelTable

# By category: label id, name, train id and colour. A label without a train id is not evaluated.
_DEFINITIONS: dict[str, list[tuple[int, str, int | None, tuple[int, int, int]]]] = {
    "void": [
        (0, "unlabeled", None, (0, 0, 0)),
        (1, "ego vehicle", None, (0, 0, 0)),
        (2, "rectification border", None, (0, 0, 0)),
        (3, "out of roi", None, (0, 0, 0)),
        (4, "static", None, (0, 0, 0)),
        (5, "dynamic", None, (111, 74, 0)),
        (6, "ground", None, (81, 0, 81)),
    ],
    "flat": [
        (7, "road", 0, (128, 64, 128)),
        (8, "sidewalk", 1, (244, 35, 232)),
        (9, "parking", None, (250, 170, 160)),
        (10, "rail track", None, (230, 150, 140)),
    ],
    "construction": [
        (11, "building", 2, (70, 70, 70)),
        (12, "wall", 3, (102, 102, 156)),
        (13, "fence", 4, (190, 153, 153)),
        (14, "guard rail", None, (180, 165, 180)),
        (15, "bridge", None, (150, 100, 100)),
        (16, "tunnel", None, (150, 120, 90)),
    ],
    "object": [
        (17, "pole", 5, (153, 153, 153)),
        (18, "polegroup", None, (153, 153, 153)),
        (19, "traffic light", 6, (250, 170, 30)),
        (20, "traffic sign", 7, (220, 220, 0)),
    ],
    "nature": [
        (21, "vegetation", 8, (107, 142, 35)),
        (22, "terrain", 9, (152, 251, 152)),
    ],
    "sky": [
        (23, "sky", 10, (70, 130, 180)),
    ],
    "human": [
        (24, "person", 11, (220, 20, 60)),
        (25, "rider", 12, (255, 0, 0)),
    ],
    "vehicle": [
        (26, "car", 13, (0, 0, 142)),
        (27, "truck", 14, (0, 0, 70)),
        (28, "bus", 15, (0, 60, 100)),
        (29, "caravan", None, (0, 0, 90)),
        (30, "trailer", None, (0, 0, 110)),
        (31, "train", 16, (0, 80, 100)),
        (32, "motorcycle", 17, (0, 0, 230)),
        (33, "bicycle", 18, (119, 11, 32)),
    ],
}

# The benchmark's mean instance areas in pixels. It applies them at any resolution.
_AVERAGE_SIZES = {
    "person": 3462.4756337644,
    "rider": 3930.4788056518,
    "car": 12794.0202738185,
    "truck": 27855.1264367816,
    "bus": 35732.1511111111,
    "caravan": 36771.8241758242,
    "trailer": 16926.9763313609,
    "train": 67583.7075812274,
    "motorcycle": 6298.7200839748,
    "bicycle": 4672.3249222261,
}

CITYSCAPES = LabelTable(
    Label(
        name,
        label_id,
        train_id,
        category,
        has_instances=name in _AVERAGE_SIZES,
        ignored=train_id is None,
        color=color,
        average_size=_AVERAGE_SIZES.get(name),
    )
    for category, members in _DEFINITIONS.items()
    for label_id, name, train_id, color in members
)
