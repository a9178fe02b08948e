import errno
import os

import pytest

from cseval_fast.base.output import json_pieces, json_text, replacing, write_text

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and pipes")


def test_the_old_content_stays_until_the_new_is_whole(tmp_path):
    path = tmp_path / "result"
    path.write_text("old")
    with replacing(path) as file:
        file.write(b"new")
        file.flush()
        assert path.read_text() == "old"
    assert [each.read_text() for each in tmp_path.iterdir()] == ["new"]


def test_a_full_disk_is_reported_under_the_files_own_name(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space") as caught:
        write_text(tmp_path / "result", "new")
    assert caught.value.filename == str(tmp_path / "result")
    assert not any(tmp_path.iterdir())


@posix
def test_a_link_and_a_mode_are_kept(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write_text(link, "new")
    assert (link.is_symlink(), target.read_text()) == (True, "new")
    assert target.stat().st_mode & 0o777 == 0o600


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(tmp_path / "pipe", "new")
        assert reader.read() == "new"


@pytest.mark.parametrize("matrix", [[[7]], [[1, 0, 2], [0, 2**40, 3]]])
def test_json_in_pieces_is_the_same_text(matrix):
    data = {"z": {"b\n": [float("nan"), []], "ä": {}}, "matrix": matrix, "a": 0.1}
    assert "".join(json_pieces(data | {"matrix": iter(matrix)})) == json_text(data)
    assert "".join(json_pieces({})) == json_text({})
