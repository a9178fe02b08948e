import pickle

from cseval_fast import InputError, Problem


def test_problems_are_listed_by_frame_and_survive_pickling():
    error = InputError([Problem("b.png", "is empty", "b"), Problem(None, "has two files", "a")])
    restored = pickle.loads(pickle.dumps(error))
    assert restored.problems == error.problems
    assert str(restored) == "2 problems:\n  a: has two files\n  b: b.png is empty"


def test_the_library_raises_and_prints_nothing(dataset, capfd):
    dataset.pred_paths[0].write_bytes(b"")
    [problem] = dataset.problems()
    assert (problem.frame, problem.file) == (dataset.names[0], str(dataset.pred_paths[0]))
    assert capfd.readouterr() == ("", "")
