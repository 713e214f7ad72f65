"""Compile and run the C++ in README.md and docs/, or only in the pages that are named.

usage: check_docs.py [PAGE...], such as docs/mixes.md or just mixes

A block with a main is a program. Any other is the body of a function, after datawall.hpp and <iostream>.
A text block straight after a block is its output. After a block that ends with "// does not compile",
it is lines from the compiler's message.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"```cpp\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)
PRELUDE = "#include <datawall/datawall.hpp>\n#include <iostream>\nnamespace dw = datawall;\n"
FLAGS = ["-std=c++17", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include", "-x", "c++", "-"]


class Block(NamedTuple):
    page: str
    code: str
    shown: str


def build_and_run(source: str) -> tuple[bool, str]:
    """Whether it compiled, and then its output or else the compiler's."""
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/program"
        built = subprocess.run(
            ["clang++", *FLAGS, "-o", program], input=source, text=True, capture_output=True
        )
        if built.returncode != 0:
            return False, built.stderr
        ran = subprocess.run([program], text=True, capture_output=True)
        return True, ran.stdout + (f"\nand then failed: {ran.stderr}" if ran.returncode != 0 else "")


def check_refused(block: Block) -> list[str]:
    compiled, message = build_and_run(f"{PRELUDE}int main() {{\n{block.code}}}")
    if compiled or any(line.strip(" .") not in message for line in block.shown.splitlines()):
        return [f"{block.page}: the compiler said\n{message}"]
    return []


def check_program(block: Block) -> list[str]:
    result = build_and_run(block.code)
    return [] if result == (True, block.shown) else [f"{block.page}: the program gave\n{result[1]}"]


def check_bodies(blocks: list[Block]) -> list[str]:
    """They share one program, so that the library is compiled once."""
    joined = "".join(f"{{\n{block.code}}}\nstd::cout << '\\f' << std::flush;\n" for block in blocks)
    compiled, output = build_and_run(f"{PRELUDE}int main() {{\n{joined}}}")
    if not compiled:
        return [output]
    return [
        f"{block.page}: a block printed\n{printed}"
        for block, printed in zip(blocks, output.split("\f"))
        if printed != block.shown
    ]


def problems(pages: list[Path]) -> list[str]:
    blocks = [Block(page.name, *found) for page in pages for found in BLOCK.findall(page.read_text())]
    refused = [block for block in blocks if block.code.endswith("// does not compile\n")]
    programs = [block for block in blocks if block not in refused and "int main" in block.code]
    bodies = [block for block in blocks if block not in refused + programs]
    with ThreadPoolExecutor(int(os.environ.get("DATAWALL_CORES") or os.cpu_count() or 1)) as pool:
        checks = [pool.submit(check_bodies, bodies)] if bodies else []
        checks += [pool.submit(check_program, block) for block in programs]
        checks += [pool.submit(check_refused, block) for block in refused]
    return [problem for check in checks for problem in check.result()]


if __name__ == "__main__":
    every_page = {page.stem: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
    names = [Path(name).stem for name in sys.argv[1:]] or list(every_page)
    if unknown := [name for name in names if name not in every_page]:
        sys.exit(f"There is no page called {unknown[0]}.")
    sys.exit("\n".join(problems([every_page[name] for name in names])) or 0)
