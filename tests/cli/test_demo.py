import re

from support.command import cseval


def test_the_demo_prints_what_the_pixel_command_gives_for_its_files(tmp_path):
    status, out, err = cseval("demo", "--frames", 2, "--keep", tmp_path)
    assert (status, err) == (0, "")
    table = cseval("pixel", tmp_path, tmp_path / "results").out
    assert table.startswith("Scored 2 frames of 2048x1024")
    assert table in out
    assert re.search(r"Scoring took [\d.]+ ms", out)


def test_the_demo_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert cseval("demo", "--frames", 1).status == 0
    assert not any(tmp_path.iterdir())


def test_the_demo_does_not_write_into_a_dataset(dataset):
    status, out, err = cseval("demo", "--keep", dataset.root)
    assert (status, out) == (1, "")
    assert "is not empty" in err
