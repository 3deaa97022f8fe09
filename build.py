"""Build the add-on's zip and its repository index, make a demo or run the checks. Needs only Python 3.11 or later."""

import argparse
import subprocess
import sys

from build_steps import checks, windows
from build_steps.environments import MAIN
from build_steps.extension import build_zip, write_index
from build_steps.folders import ROOT


def demo(prompt: str) -> int:
    """The exit code of the demo."""
    MAIN.prepare()
    return subprocess.run([MAIN.python, "-m", "examples.demo", "--", prompt], cwd=ROOT).returncode


def build() -> int:
    archive = build_zip(ROOT / "dist")
    write_index(archive)
    print(archive)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="With no command, it builds the zip and index.json in dist."
    )
    commands = parser.add_subparsers(dest="command")
    commands.add_parser("test", help="set up, then lint, check types and test on three Blender versions")
    commands.add_parser(
        "test-windows", help="run the add-on's tests on Windows binaries; takes pytest's arguments"
    )
    demo_parser = commands.add_parser("demo", help="set up, then animate the mannequin into the folder demo")
    demo_parser.add_argument("prompt", nargs="?", default="a person waves")
    return parser


def _run() -> int:
    """The exit code of the command on the command line."""
    arguments, for_pytest = _parser().parse_known_args()
    if arguments.command == "test-windows":
        return windows.test(for_pytest)
    arguments = _parser().parse_args()
    if arguments.command == "test":
        return checks.test()
    if arguments.command == "demo":
        return demo(arguments.prompt)
    return build()


if __name__ == "__main__":
    try:
        sys.exit(_run())
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"Error: {error}")
