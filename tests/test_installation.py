import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml
from runs import ROOT

import wtheta.config
from wtheta.cli import main


def python(*arguments, cwd):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(kind, source, folder):
    python("-m", "hatchling", "build", "--target", kind, "--directory", folder, cwd=source)
    return next(folder.iterdir())


def files_under(folder):
    paths = (p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    return {path.relative_to(folder).as_posix() for path in paths}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """The contents of a wheel that was built from the sdist."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    with tarfile.open(build("sdist", ROOT, tmp_path_factory.mktemp("sdist"))) as sdist:
        sdist.extractall(source, filter="data")
    wheel = build("wheel", next(source.iterdir()), tmp_path_factory.mktemp("wheel"))
    zipfile.ZipFile(wheel).extractall(site)
    return site


@pytest.mark.parametrize("name", ["workflow", "envs", "profiles", "config"])
def test_the_wheel_has_the_workflow(unpacked, name):
    assert files_under(unpacked / "wtheta/shipped" / name) == files_under(ROOT / name)


def test_the_wheel_has_the_whole_package(unpacked):
    assert files_under(unpacked / "wtheta") >= files_under(ROOT / "src/wtheta")


@pytest.mark.parametrize("editable", [False, True])
def test_a_new_folder_plans_the_demo(unpacked, editable, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "src" if editable else unpacked))
    python("-c", "from wtheta.cli import main; main(['init', 'my survey'])", cwd=tmp_path)
    plan = python("-m", "snakemake", "--dry-run", "--cores", "1", cwd=tmp_path / "my survey")
    assert "output: results/demo/report.html" in plan


def test_a_new_folder_has_the_configs_and_ignores_the_key(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    for name in ("config", "profiles"):
        assert files_under(tmp_path / name) == files_under(ROOT / name)
    assert "blinding/" in (tmp_path / ".gitignore").read_text().splitlines()


def test_the_commented_example_is_valid(tmp_path):
    main(["init", str(tmp_path)])
    example = (tmp_path / "config/config.yaml").read_text().rpartition("\n#\n")[2]
    assert wtheta.config.load(yaml.safe_load(re.sub("(?m)^# ", "", example))).name == "mine"


def test_init_keeps_what_is_there(tmp_path, capsys):
    main(["init", str(tmp_path)])
    (tmp_path / "config/config.yaml").write_text("name: mine")
    (tmp_path / "Snakefile").unlink()
    (tmp_path / "Snakefile").symlink_to("elsewhere")
    shutil.rmtree(tmp_path / "profiles")

    assert main(["init", str(tmp_path)]) == 0
    assert (tmp_path / "config/config.yaml").read_text() == "name: mine"
    assert not (tmp_path / "elsewhere").exists()
    assert (tmp_path / "profiles/slurm/config.yaml").exists()
    kept = re.findall(r"Kept your (.*),", capsys.readouterr().out)
    assert {Path(path).name for path in kept} == {"Snakefile", "config.yaml"}


def test_init_refuses_a_file(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["init", str(tmp_path / "file")]) == 1
    assert "wtheta: error:" in capsys.readouterr().err


def test_the_conda_environment_has_the_tested_version_of_every_library():
    python, _, pip = yaml.safe_load((ROOT / "envs/wtheta.yaml").read_text())["dependencies"]
    assert python == f"python={(ROOT / '.python-version').read_text().strip()}"
    assert set(pip["pip"]) <= set((ROOT / "envs/pins.txt").read_text().lower().splitlines())
    pinned = {pin.partition("==")[0] for pin in pip["pip"]}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = {re.match(r"[\w-]+", requirement)[0] for requirement in project["dependencies"]}
    assert needed - pinned == {"snakemake", "snakemake-executor-plugin-slurm", "pygments"}
