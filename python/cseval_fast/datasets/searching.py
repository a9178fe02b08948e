"""The search of a folder tree for the truth of one split."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import chain, islice

from cseval_fast.base.errors import InputError, listing, refusal
from cseval_fast.base.files import File, Folder
from cseval_fast.base.sources import split_name
from cseval_fast.datasets.names import parse_name
from cseval_fast.datasets.records import Dataset

# Where a folder has one of these, the truth is in the first that holds any, and nowhere beside it.
_OFFICIAL_FOLDERS = ("gtFine", "gtCoarse", "gtCoarse_daytime_trainvaltest", "gtBbox3d")
TRUTH_FOLDERS = (
    *_OFFICIAL_FOLDERS[:-1],
    *(
        "gt",
        "GT",
        "LABELS",
        "SegmentationClass",
        "semantic",
        "labels",
        "sem_seg",
        "masks",
        "annotations",
    ),
)
SPLITS = (
    *("val", "validation", "training", "train", "train_extra", "test", "test_extra", "testing"),
    *("val_ref", "train_ref", "test_ref"),  # These hold ACDC's pictures in fair weather.
)


class Search:
    """Walks down to the truth's files. A stray folder with a telling name hides none of them.

    Args:
        keep: picks the files of a folder that can be truth.

    Attributes:
        files, instance_files: what was found; the second only in a dataset's instance folder.
        folders: the identities of the folders that hold them.
        split: the split that they belong to, as far as the folders' names say.
        dead_links: links to folders that are not there.
    """

    def __init__(
        self,
        root: Folder,
        keep: Callable[[list[File]], list[File]],
        truth_folders: Sequence[str] = TRUTH_FOLDERS,
    ) -> None:
        self.root, self._keep, self._truth_folders = root, keep, truth_folders
        self._samples: dict[Hashable, list[File]] = {}
        self._passed_over: set[str] = set()
        self._scanned: list[Folder] = []
        self.files: list[File] = []
        self.instance_files: list[File] = []
        self.folders: set[Hashable] = set()
        self.dead_links: list[str] = []
        # GT may be a split's folder, or a city's inside it. Folders further up say nothing.
        own_names = reversed(os.path.abspath(root.path).split(os.sep)[-2:])
        self.split = next((name for name in own_names if name in SPLITS), None)
        self._root_split = self.split

    def sample(self, folder: Folder | None = None) -> list[File]:
        """The truth files of the first folder that has any, in whichever split."""
        folder = folder or self.root
        if (identity := folder.identity()) not in self._samples:
            self._samples[identity] = []  # A link back to this folder then ends the descent.
            try:
                folders, files = folder.scan()
            except InputError:
                return []
            self._scanned.append(folder)
            telling = [name for name in (*self._truth_folders, *SPLITS) if name in folders]
            found = (self.sample(folders[name]) for name in telling)
            others = (self.sample(folders[name]) for name in sorted(folders.keys() - {*telling}))
            own = self._keep(files)
            # Files whose names mark them as truth come before those of a stray folder.
            first = [own] if _are_marked(own) and set(_OFFICIAL_FOLDERS).isdisjoint(telling) else []
            self._samples[identity] = next(filter(None, chain(first, found, [own], others)), [])
        return self._samples[identity]

    def file_above(self, sample: File, relative_path: str) -> File | None:
        """A file that the dataset ships, in one of the few folders above its truth."""
        folder = os.path.dirname(sample.path)
        by_path = {each.path: each for each in self._scanned}
        for _ in range(4):
            if folder in by_path and (file := file_below(by_path[folder], relative_path)):
                return file
            if os.path.isfile(path := os.path.join(folder, relative_path)):
                return File(path)
            folder = os.path.dirname(
                folder if os.path.dirname(folder) in by_path else os.path.abspath(folder)
            )
        return None

    def has_folder(self, parent: str, name: str) -> bool:
        """Whether a folder that `sample` has looked into has that subfolder."""
        parent = parent.rstrip(os.sep)
        return any(
            name in each.scan()[0] for each in self._scanned if each.path.rstrip(os.sep) == parent
        )

    def run(self, dataset: Dataset, split: str | None, version: str | None = None) -> None:
        self._dataset, self._wanted, self._version = dataset, split, version
        self._seen: set[Hashable] = set()
        self._visit(self.root, is_in_split=False)
        if self._passed_over and not self.files:
            wanted = f"has no ground truth for the split '{split or dataset.default_splits[0]}'"
            raise refusal(
                self.root.path, f"{wanted}; pass `split=` with {listing(sorted(self._passed_over))}"
            )
        if split and self.split != split and not dataset.frame_list:
            message = f"has no split '{split}'; check the folder or leave `split=` out"
            raise refusal(self.root.path, message)

    def _visit(self, folder: Folder, *, is_in_split: bool) -> None:
        if (identity := folder.identity()) in self._seen:
            return
        self._seen.add(identity)
        folders, files = folder.scan()
        own = self._keep(files)
        is_city_level = (is_in_split or self._root_split is not None) and self._has_marked_truth(
            own, folders
        )
        if chosen := self._truth_folders_in(folders, own, is_city_level):
            if (name := self._dataset.instance_folder) in folders:
                self.instance_files += self._keep(folders[str(name)].scan()[1])
        elif self._version in folders:
            chosen = [str(self._version)]
        elif not (is_in_split or is_city_level) and (splits := self._splits_in(folders, own)):
            wanted = [self._wanted] if self._wanted else self._dataset.default_splits
            chosen = [name for name in wanted if name in splits][
                : None if self._dataset.joins_folders else 1
            ]
            self._passed_over |= splits.difference(chosen)
            self.split, is_in_split = next(iter(chosen), self.split), True
        else:
            chosen = sorted(folders)
            self.files += own
            self.folders |= {identity} if own else set()
            links = (file.path for file in files if not split_name(file.name)[1])
            self.dead_links += [p for p in links if os.path.islink(p) and not os.path.exists(p)]
        for name in chosen:
            self._visit(folders[name], is_in_split=is_in_split)

    def _has_marked_truth(self, own: list[File], folders: Mapping[str, Folder]) -> bool:
        """Here, or in a subfolder with an ordinary name, such as a city's."""
        if not (telling := folders.keys() & {*self._truth_folders, *SPLITS}):
            return False  # Nothing here could hide them, so the subfolders need no look.
        return _are_marked(own) or any(
            _are_marked(self.sample(folders[n])) for n in folders.keys() - telling
        )

    def _truth_folders_in(
        self, folders: Mapping[str, Folder], own: list[File], is_city_level: bool
    ) -> list[str]:
        def holds_truth(name: str) -> bool:
            if name in _OFFICIAL_FOLDERS and (self.sample(folders[name]) or not is_city_level):
                return True
            if is_city_level or not (sample := self.sample(folders[name])):
                return False
            beside = (self.sample(folders[each]) for each in SPLITS if each in folders)
            return _are_marked(sample) or not any(map(_are_marked, chain([own], beside)))

        found = (name for name in self._truth_folders if name in folders and holds_truth(name))
        return list(islice(found, None if self._dataset.joins_folders else 1))

    def _splits_in(self, folders: Mapping[str, Folder], own: list[File]) -> set[str]:
        names = {name for name in folders if name in SPLITS or name == self._wanted}
        if self._wanted not in names and (
            _are_marked(own)
            or not any(self.sample(folders[n]) for n in sorted(names, reverse=True))
        ):
            return set()
        return names


def _are_marked(files: Iterable[File]) -> bool:
    return any(parse_name(file.name).image for file in files)


def file_below(folder: Folder, relative_path: str) -> File | None:
    *parents, name = relative_path.split("/")
    for parent in parents:
        if (inner := folder.scan()[0].get(parent)) is None:
            return None
        folder = inner
    return next((file for file in folder.scan()[1] if file.name == name), None)
