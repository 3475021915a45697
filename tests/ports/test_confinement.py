"""A trial reads the user's files, and changes none."""

import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import rlearn
from rlearn.porter.trial.overlay import Overlay


def tree(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


def furnished(folder):
    (folder / "sub").mkdir(parents=True)
    for name in ("a", "b", "sub/a"):
        (folder / name).write_text(f"old {name}")
    return folder


def append(path):
    with open(path, "a") as file:
        file.write("+")


def outcomes(seed):
    """Of a seeded run of operations in the working folder."""
    draw, start = random.Random(seed), os.getcwd()
    names = ["a", "b", "c", "sub", "sub/a", "sub/c", "new", "new/a", os.path.join(start, "a")]
    operations = [
        lambda path, _: Path(path).read_text(),
        lambda path, other: Path(path).write_text(os.path.basename(other)),
        lambda path, _: append(path),
        lambda path, _: open(path, "x").close(),
        lambda path, _: Path(path).touch(),
        lambda path, _: os.remove(path),
        lambda path, _: os.mkdir(path),
        lambda path, _: os.rmdir(path),
        lambda path, _: os.path.isdir(path) and shutil.rmtree(path),
        lambda path, other: not os.path.isdir(other) and os.replace(path, other),
        lambda path, other: bool(shutil.copyfile(path, other)),
        lambda path, _: sorted(os.listdir(path)),
        lambda path, _: (os.path.exists(path), Path(path).is_dir()),
    ]
    for _ in range(25):
        try:
            yield draw.choice(operations)(draw.choice(names), draw.choice(names))
        except OSError:
            yield "refused"
    yield tree(Path(start))


@pytest.mark.parametrize("seed", range(40))
def test_the_overlay_behaves_as_the_disk_does_and_leaves_it_alone(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(furnished(tmp_path / "real"))
    expected = list(outcomes(seed))
    monkeypatch.chdir(mine := furnished(tmp_path / "mine"))
    before = tree(mine)
    with Overlay(tmp_path / "scratch").in_force() as overlay:
        assert list(outcomes(seed)) == expected
        overlay.renew()
        assert tree(mine) == before
        list(outcomes(seed))
    assert tree(mine) == before


def test_links_new_folders_and_temporary_files(tmp_path, monkeypatch):
    monkeypatch.chdir(mine := furnished(tmp_path / "mine"))
    (mine / "link").symlink_to(mine / "sub")
    (mine / "alias").symlink_to(mine / "b")
    before = tree(mine)
    with Overlay(tmp_path / "scratch").in_force():
        Path("link/a").write_text("new")
        append("alias")
        os.remove("alias")
        os.makedirs("x/y")
        os.chdir("x/y")
        assert Path.cwd() == mine / "x" / "y"
        assert (Path("../../sub/a").read_text(), Path("../../b").read_text()) == ("new", "old b+")
        with tempfile.TemporaryFile(dir=mine) as file:  # as numba asks whether it may use its cache
            file.write(b"1")
    assert tree(mine) == before and Path.cwd() == mine


GUARDED = """
import os, pathlib, shutil, socket, subprocess, sys
from rlearn.porter.trial.guards import confine

confine(os.path.realpath("../scratch"))
for attempt in (
    lambda: open("a", "w"),
    lambda: open(os.path.abspath("../scratch") + "/../mine/a", "a"),
    lambda: os.open("c", os.O_CREAT),
    lambda: os.remove("a"),
    lambda: os.rename("a", os.path.abspath("../scratch/a")),
    lambda: os.mkdir("new"),
    lambda: os.truncate("a", 0),
    lambda: shutil.rmtree("sub"),
    lambda: subprocess.run([sys.executable, "-c", "open('c', 'w')"]),
    lambda: socket.socket().connect(("127.0.0.1", int(sys.argv[1]))),
):
    try:
        attempt()
    except PermissionError:
        print("refused")
pathlib.Path("../scratch/kept").resolve().write_text(open("a").read())
"""


def test_the_guards_refuse_what_passes_the_overlay(tmp_path):
    mine = furnished(tmp_path / "mine")
    (tmp_path / "scratch").mkdir()
    before = tree(mine)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-c", GUARDED, str(listener.getsockname()[1])]
        assert subprocess.check_output(command, cwd=mine, text=True).split() == ["refused"] * 10
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert tree(mine) == before and (tmp_path / "scratch" / "kept").read_text() == "old a"


def test_a_workbook_leaves_no_temporary_file_and_is_checked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    ported = rlearn.port('openxlsx::write.xlsx(cars, "cars.xlsx")\nx <- c(1, 2)\nmean(x)\n')
    assert "np.array" in ported
    assert not list(tmp_path.iterdir())
