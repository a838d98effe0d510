import os
import subprocess
import sys
import sysconfig
from pathlib import Path

PROGRAM = """
import pathlib, pysurmise
assert (pathlib.Path(pysurmise.__file__).parent / "py.typed").exists()
print(pysurmise.learn(bool, [0], known_states=2).states)
"""


def test_the_wheel_gives_the_command_and_a_module_that_finds_it():
    scripts = Path(sysconfig.get_path("scripts"))
    # Optimising would take minutes, and changes nothing in how the wheel is put together.
    unoptimised = ["--profile", "dev", "--config", "profile.dev.opt-level=0"]
    build = [scripts / "maturin", "build", "--out", Path.cwd(), *unoptimised]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True)
    (wheel,) = Path().glob("pysurmise-*.whl")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "empty"], check=True)
    install = [sys.executable, "-m", "pip", "--python", "empty/bin/python", "install", "--no-index", wheel]
    subprocess.run(install, check=True)
    subprocess.run([*install, "--target", "target"], check=True)

    def output(*command, **variables):
        return subprocess.check_output(command, env={"PATH": os.defpath, **variables}, text=True)

    assert output("empty/bin/surmise", "--version") == f"surmise {wheel.name.split('-')[1]}\n"
    assert output("empty/bin/python", "-c", PROGRAM) == "2\n"
    assert output(sys.executable, "-S", "-c", PROGRAM, PYTHONPATH="target") == "2\n"
    assert sorted(path.name for path in Path("target/bin").iterdir()) == ["surmise"]
