import csv
import json

import networkx as nx
import numpy as np
import pytest
from command_line import exit_status
from pyarrow import parquet

import krongraph as kg
from krongraph.learn import evaluation


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Rings and stars with a chord, which have the same numbers of vertices and edges."""
    monkeypatch.setattr(evaluation, "TREES", 20)
    (folder := tmp_path / "set").mkdir()
    lines = ["file,class"]
    for n in range(6, 18):
        star = nx.star_graph(n - 1)
        star.add_edge(1, 2)
        for label, graph in (("ring", nx.cycle_graph(n)), ("=star", star)):
            nx.write_edgelist(graph, folder / f"{label[-4:]}{n}.txt", data=False)
            lines.append(f"{label[-4:]}{n}.txt,{label}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder


def run(capsys, *arguments):
    return exit_status(*arguments), capsys.readouterr().out


def test_features_as_csv_and_parquet(folder, tmp_path, capsys):
    expected = kg.KroneckerFeatures().transform(kg.read_dataset(folder))
    header, *rows = csv.reader(run(capsys, "features", folder)[1].splitlines())
    assert header[:3] == ["graph", "label", "n_vertices"]
    assert rows[1][:2] == ["star6.txt", "'=star"]
    assert np.array_equal(np.array(rows)[:, 2:].astype(float), expected)
    _, out = run(capsys, "features", folder, "-o", tmp_path / "f.parquet", "--json")
    assert parquet.read_table(tmp_path / "f.parquet").column_names == header
    assert json.loads(out)["columns"] == header


def test_classify_shows_the_baseline_and_repeats_with_a_seed(folder, capsys):
    command = "classify", folder, "--folds", 3, "--seed", 1
    result = json.loads(run(capsys, *command, "--json")[1])
    assert (result["accuracy"], result["accuracy_std"]) == (1, 0)
    assert result["baseline_accuracy"] < 0.7
    assert result == json.loads(run(capsys, *command, "--json", "--threads", 1)[1])
    assert "counts alone" in run(capsys, *command)[1]


def test_classify_as_in_the_paper_on_given_splits(folder, tmp_path, capsys):
    parts = {"train": list(range(16)), "validation": [16, 17, 18, 19]}
    (splits := tmp_path / "splits.json").write_text(
        json.dumps([{"test": [20, 21, 22, 23], "model_selection": [parts]}])
    )
    flags = "--features", "denoise", "--classifier", "mlp", "--seed", 0, "--json"
    result = json.loads(run(capsys, "classify", folder, "--splits", splits, *flags)[1])
    assert (result["n_features"], len(result["fold_accuracies"])) == (16, 1)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--classifier", "svm"], "must be one of forest, mlp"),
        (["--folds", 13], "use fewer folds"),
        (["--folds", 3, "--splits", "s.json"], "leave out --folds"),
        (["--size", 3], "size is for"),
    ],
)
def test_bad_options_are_named(folder, capsys, flags, message):
    assert message in run(capsys, "classify", folder, *flags)[0]


def test_a_data_set_without_classes(folder, capsys):
    (folder / "labels.csv").unlink()
    assert "gives no classes" in run(capsys, "classify", folder)[0]
    assert run(capsys, "features", folder)[1].startswith("graph,n_vertices")
