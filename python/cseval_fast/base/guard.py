"""The check that every writer makes before its work starts, so that no output destroys a file."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.base.files import DiskFolder, File, StrPath, identity_of, nearest_existing, walk
from cseval_fast.base.output import descriptor_of, refuse_read_only
from cseval_fast.base.own_files import belongs_to_a_sweep, is_result_file
from cseval_fast.base.sources import split_name

# Programs expect a certain format behind these extensions, so we never write another format under
# them. The user is free to choose any other extension.
_OTHER_FORMATS = {
    *("xlsx", "xls", "ods", "docx", "doc", "pdf", "html", "xml", "yaml", "yml", "csv", "tsv"),
    *("parquet", "feather", "pkl", "npy", "npz", "png", "jpg", "svg", "zip", "tar", "gz", "7z"),
}


def check_format(path: StrPath, formats: Collection[str], *, only_these: bool = False) -> None:
    """Refuse a name whose extension promises another format than one of `formats`.

    With `only_these`, an extension that names no known format is refused too.
    """
    suffix = split_name(os.path.basename(path))[1]
    if suffix and suffix not in formats and (only_these or suffix in _OTHER_FORMATS):
        endings = listing((f".{each}" for each in formats), 20)
        message = f"ends in .{suffix}, which cannot be written here; use {endings}"
        raise refusal(os.fspath(path), message)


def guard_outputs(
    outputs: Iterable[StrPath | None],
    inputs: Iterable[StrPath | None] = (),
    suffixes: Collection[str] = (),
    *,
    by_sweep: bool = False,
) -> None:
    """Raise InputError unless each of `outputs` can be written without destroying an input.

    Args:
        outputs: the files that will be written. Entries that are None are ignored.
        inputs: the files and folders that will be read.
        suffixes: the extensions of the files that are read inside those folders.
        by_sweep: allow a sweep's own files as outputs, because the sweep itself is writing.
    """
    paths = [os.fspath(path) for path in outputs if path is not None]
    problems = Problems()
    uses = Counter(map(os.path.realpath, paths))
    existing: dict[tuple[int, int], str] = {}
    for path in paths:
        if uses[os.path.realpath(path)] > 1:
            problems.append(Problem(path, "is named for two outputs; give each its own file"))
        elif belongs_to_a_sweep(path) and not by_sweep:
            problems.append(Problem(path, "is one of a sweep's own files; name another output"))
        elif path != "-":
            problems.attempt(None, _check_place, path)
            if os.path.isfile(path) and (identity := identity_of(path)):
                existing[identity] = path
    # Searching the input folders is slow, so skip it if every existing output is an earlier result.
    needs_search = bool(suffixes) and not all(is_result_file(File(p)) for p in existing.values())
    # Only an output that exists already can be one of the inputs.
    sources = _files_of(inputs, suffixes if needs_search else ()) if existing else ()
    for source in sources:
        if (identity := identity_of(source)) and identity in existing:
            path = existing.pop(identity)
            other_name = "" if source == path else f" (as {source})"
            problems.append(Problem(path, f"is also an input{other_name}; name another output"))
    problems.raise_if_any()


def _check_place(path: str) -> None:
    """Raise InputError if no file can be written at `path`."""
    if descriptor_of(path) is not None:
        return
    if os.path.isdir(path) or not os.path.basename(path):
        raise refusal(path, "is a folder; name a file")
    refuse_read_only(path)
    if os.path.isfile(path) or not os.path.exists(path):
        folder = nearest_existing(os.path.dirname(os.path.realpath(path)))
        if not (os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)):
            message = f"cannot be written, because {folder} is not a writable folder"
            raise refusal(path, f"{message}; name another output")


def _files_of(inputs: Iterable[StrPath | None], suffixes: Collection[str]) -> Iterator[str]:
    """Yield each input path and, if it is a folder, the files in it that have one of `suffixes`."""
    for path in [os.fspath(each) for each in inputs if each]:
        yield path
        if suffixes and os.path.isdir(path):
            for _, _, files in walk(DiskFolder(path), skip_unreadable=True):
                yield from (file.path for file in files if split_name(file.name)[1] in suffixes)
