"""The search of a folder tree for the truth of one split.

A file is called "marked" here if its name says that it is truth, as *_gtFine_labelIds.png does.
Such names are better evidence than those of folders, so a stray folder called "masks" or "test"
never hides marked files.
"""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import islice

from cseval_fast.base.errors import InputError, listing, refusal
from cseval_fast.base.files import File, Folder
from cseval_fast.datasets.names import parse_name
from cseval_fast.datasets.records import Dataset

_OFFICIAL_IMAGE_FOLDERS = ("gtFine", "gtCoarse", "gtCoarse_daytime_trainvaltest")
_OFFICIAL_FOLDERS = (*_OFFICIAL_IMAGE_FOLDERS, "gtBbox3d")

TRUTH_FOLDERS = (
    *_OFFICIAL_IMAGE_FOLDERS,
    "gt",
    "GT",
    "LABELS",
    "SegmentationClass",
    "semantic",
    "labels",
    "sem_seg",
    "masks",
    "annotations",
)
"""Where a folder has several of these, the truth is in the first that holds any."""

SPLITS = (
    *("val", "validation", "training", "train", "train_extra", "test", "test_extra", "testing"),
    *("val_ref", "train_ref", "test_ref"),  # These hold ACDC's pictures in fair weather.
)


class Search:
    """Walks down to the truth's files, in two steps.

    `sample` finds a few of them, whose paths show the dataset. `run` then collects all the files
    of one split, following that dataset's layout.

    Args:
        root: the folder that the user named.
        keep: picks those files of a folder that can be truth.
        truth_folders: the usual names of folders that hold truth.

    Attributes:
        files: the files that `run` found.
        instance_files: those that it found in the dataset's folder of instance images.
        folders: the identities of the folders that hold `files`.
        split: the split that the files belong to, as far as the folders' names say.
        dead_links: links to folders that are not there.
    """

    def __init__(
        self,
        root: Folder,
        keep: Callable[[list[File]], list[File]],
        truth_folders: Sequence[str] = TRUTH_FOLDERS,
    ) -> None:
        self.root, self._keep, self._truth_folders = root, keep, truth_folders
        self._layout_names = (*truth_folders, *SPLITS)
        self._samples: dict[Hashable, list[File]] = {}
        self._sampled_folders: dict[str, Folder] = {}
        self._other_splits: set[str] = set()
        self.files: list[File] = []
        self.instance_files: list[File] = []
        self.folders: set[Hashable] = set()
        self.dead_links: list[str] = []
        # The root may be a split's folder, or a city's inside it. Folders further up say nothing.
        own_and_parent = reversed(os.path.abspath(root.path).split(os.sep)[-2:])
        self.split = next((name for name in own_and_parent if name in SPLITS), None)
        self._starts_in_split = self.split is not None

    def sample(self, folder: Folder | None = None) -> list[File]:
        """Return the truth files of the first folder that has any, in whichever split."""
        folder = folder or self.root
        if (identity := folder.identity()) not in self._samples:
            self._samples[identity] = []  # A link back to this folder then ends the descent.
            self._samples[identity] = self._find_sample(folder)
        return self._samples[identity]

    def _find_sample(self, folder: Folder) -> list[File]:
        try:
            folders, files = folder.scan()
        except InputError:
            return []
        path = folder.path.rstrip(os.sep)
        self._sampled_folders[path] = folder
        own = self._keep(files)
        usual = [name for name in self._layout_names if name in folders]
        if folders.keys().isdisjoint(_OFFICIAL_FOLDERS):
            if _are_marked(own):
                return own
            # A folder such as "masks" may be a stray inside a split, and a picture anywhere.
            may_be_strays = os.path.basename(path) in SPLITS if usual else bool(own)
            if may_be_strays and (marked := self._marked_below(folders)):
                return marked
        others = sorted(folders.keys() - set(usual))
        return self._first_sample(folders, usual) or own or self._first_sample(folders, others)

    def _first_sample(self, folders: Mapping[str, Folder], names: Iterable[str]) -> list[File]:
        samples = (self.sample(folders[name]) for name in names)
        return next(filter(None, samples), [])

    def _marked_below(self, folders: Mapping[str, Folder]) -> list[File]:
        """Return marked files from a subfolder with an ordinary name, such as a city's."""
        ordinary = folders.keys() - set(self._layout_names)
        samples = (self.sample(folders[name]) for name in sorted(ordinary))
        return next(filter(_are_marked, samples), [])

    def file_above(self, sample: File, relative_path: str) -> File | None:
        """Find a file that the dataset ships, in one of the four folders above `sample`."""
        path = os.path.dirname(sample.path)
        for _ in range(4):
            # A sampled folder may lie inside an archive, where `os.path` cannot look.
            folder = self._sampled_folders.get(path)
            if folder and (file := _file_below(folder, relative_path)):
                return file
            if os.path.isfile(on_disk := os.path.join(path, relative_path)):
                return File(on_disk)
            if os.path.dirname(path) not in self._sampled_folders:
                path = os.path.abspath(path)  # A relative path may end before the parent.
            path = os.path.dirname(path)
        return None

    def has_folder(self, parent: str, name: str) -> bool:
        """Return whether `parent`, which `sample` has looked into, has a subfolder of that name."""
        folder = self._sampled_folders.get(parent.rstrip(os.sep))
        return folder is not None and name in folder.scan()[0]

    def run(self, dataset: Dataset, split: str | None, version: str | None = None) -> None:
        """Collect the files of `split`, or of the dataset's default split.

        `version` names the folder to take where the dataset has several editions of its truth.
        """
        self._dataset, self._wanted_split, self._version = dataset, split, version
        self._seen: set[Hashable] = set()
        self._visit(self.root, is_in_split=False)
        if self._other_splits and not self.files:
            message = f"has no ground truth for the split '{split or dataset.default_splits[0]}'"
            remedy = f"pass `split=` with {listing(sorted(self._other_splits))}"
            raise refusal(self.root.path, f"{message}; {remedy}")
        if split and self.split != split and not dataset.frame_list:
            message = f"has no split '{split}'; check the folder or leave `split=` out"
            raise refusal(self.root.path, message)

    def _visit(self, folder: Folder, *, is_in_split: bool) -> None:
        """Descend into the truth's folder, edition or split. Where there is none, take all."""
        if (identity := folder.identity()) in self._seen:
            return
        self._seen.add(identity)
        folders, files = folder.scan()
        own = self._keep(files)
        has_strays = (is_in_split or self._starts_in_split) and self._has_strays(folders, own)
        if chosen := self._truth_folders_in(folders, own, has_strays):
            if instances := folders.get(self._dataset.instance_folder or ""):
                self.instance_files += self._keep(instances.scan()[1])
        elif self._version and self._version in folders:
            chosen = [self._version]
        elif not (is_in_split or has_strays) and (splits := self._splits_in(folders, own)):
            wanted = [self._wanted_split] if self._wanted_split else self._dataset.default_splits
            chosen = self._first_or_all(name for name in wanted if name in splits)
            self._other_splits |= splits.difference(chosen)
            self.split = chosen[0] if chosen else self.split
            is_in_split = True
        else:
            chosen = sorted(folders)
            if own:
                self.files += own
                self.folders.add(identity)
            self.dead_links += _dead_folder_links(files)
        for name in chosen:
            self._visit(folders[name], is_in_split=is_in_split)

    def _first_or_all(self, names: Iterable[str]) -> list[str]:
        """Keep the first name only, unless the benchmark is spread over several folders."""
        return list(names if self._dataset.joins_folders else islice(names, 1))

    def _has_strays(self, folders: Mapping[str, Folder], own: list[File]) -> bool:
        """Return whether folders with names such as "masks" merely lie beside marked truth."""
        if folders.keys().isdisjoint(self._layout_names):
            return False  # Nothing here could hide it, so the subfolders need no look.
        return _are_marked(own) or bool(self._marked_below(folders))

    def _truth_folders_in(
        self, folders: Mapping[str, Folder], own: list[File], has_strays: bool
    ) -> list[str]:
        def holds_truth(name: str) -> bool:
            if name in _OFFICIAL_FOLDERS:
                return not has_strays or bool(self.sample(folders[name]))
            if has_strays or not (sample := self.sample(folders[name])):
                return False
            if _are_marked(sample):
                return True
            # Plain images give way to marked files beside their folder.
            in_splits = (self.sample(folders[split]) for split in SPLITS if split in folders)
            return not (_are_marked(own) or any(map(_are_marked, in_splits)))

        present = (name for name in self._truth_folders if name in folders)
        return self._first_or_all(filter(holds_truth, present))

    def _splits_in(self, folders: Mapping[str, Folder], own: list[File]) -> set[str]:
        """Return the subfolders that are splits. Empty ones, or ones beside truth, are strays."""
        names = {name for name in folders if name in SPLITS or name == self._wanted_split}
        if self._wanted_split in names:
            return names
        # In reverse order "val" comes first, which is small and has been sampled already.
        if _are_marked(own) or not self._first_sample(folders, sorted(names, reverse=True)):
            return set()
        return names


def _are_marked(files: Iterable[File]) -> bool:
    return any(parse_name(file.name).image for file in files)


def _dead_folder_links(files: Iterable[File]) -> list[str]:
    """A link to nothing is listed as a file. If its name has no suffix, it stood for a folder."""
    paths = (file.path for file in files if "." not in file.name)
    return [path for path in paths if os.path.islink(path) and not os.path.exists(path)]


def _file_below(folder: Folder, relative_path: str) -> File | None:
    *parents, name = relative_path.split("/")
    for parent in parents:
        if (inner := folder.scan()[0].get(parent)) is None:
            return None
        folder = inner
    return next((file for file in folder.scan()[1] if file.name == name), None)
