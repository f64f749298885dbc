import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile

from support.command_line import ROOT
from support.desk import QUESTION

LAYERS = ("domain", "application", "adapters", "proto")


def test_the_wheel_holds_every_file_and_runs_from_another_folder(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, source / layer, ignore=shutil.ignore_patterns("__pycache__"))
    files = {f"moothall/{p.relative_to(source)}" for p in source.rglob("*") if p.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("moothall/")} == files
        wheel.extractall(site)

    # -S keeps the editable install out of reach; only the dependencies are borrowed.
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    for arguments in (["proto"], ["ask", QUESTION], ["verify"]):
        command = [sys.executable, "-S", "-m", "moothall.adapters.cli", *arguments]
        ran = subprocess.run(command, env={"PYTHONPATH": path}, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
    assert "Intact: 1 debate" in ran.stdout
