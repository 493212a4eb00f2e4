"""The command line as a whole, and the package as it is installed."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import click
import pytest
from hatchling.builders.wheel import WheelBuilder

import analysis
from analysis.cli import main

ROOT = Path(__file__).parent.parent


def commands(group, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


def test_every_command_has_an_example_and_help_for_each_option(mdad):
    for path, command in commands(main):
        assert f"mdad {' '.join(path)}" in mdad(*path, "--help").stdout.partition("Example")[2], (
            path
        )
        options = [option for option in command.params if isinstance(option, click.Option)]
        assert all(option.help for option in options), path
        flags = [flag for option in options for flag in option.opts]
        assert len(flags) == len(set(flags)), path


def test_help_imports_no_heavy_library():
    code = (
        "import sys; from analysis.cli import main; main(['--help'], standalone_mode=False);"
        "print({'numpy', 'pandas', 'matplotlib', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")


@pytest.mark.parametrize("name", analysis.__all__)
def test_public_names_are_documented(name):
    assert callable(getattr(analysis, name))
    assert getattr(analysis, name).__doc__
    assert f"`{name}" in (ROOT / "docs" / "commands.md").read_text()


def test_a_wheel_renders_a_report_beside_the_users_own_analysis_py(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    site, work = tmp_path / "site", tmp_path / "work"
    zipfile.ZipFile(wheel).extractall(site)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"analysis", "mdad"}
    assert not list(site.rglob("__pycache__"))
    work.mkdir()
    (work / "analysis.py").write_text("raise SystemExit('the wrong analysis')")
    script = tmp_path / "mdad"
    script.write_text(
        f"import analysis.cli\nassert analysis.cli.__file__.startswith({str(site)!r})\n"
        "analysis.cli.main()"
    )
    environment = os.environ | {"PYTHONPATH": str(site)}
    command = [sys.executable, script, "report", "--only", "01"]
    subprocess.run(command, cwd=work, env=environment, check=True)
    assert "simulated" in (work / "report" / "index.html").read_text()
