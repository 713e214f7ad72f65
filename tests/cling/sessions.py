"""Run each public header alone, and then all the examples, in the cling that is on the PATH.

Each runs twice: a line to a cell, and as one file. A file is one cell, with the library's own code in it,
so cling compiles and optimises it quite differently.

usage: sessions.py [HEADER or examples...]
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]

BASE = "dw::Chinchilla{1.8, 480, 2100, 0.35, 0.37}"
DECAY = f"dw::DecayLaw{{{BASE}, 15, 5}}"
BUDGET = "dw::Budget{1e22, 25e9}"
MODEL = "dw::Transformer{32, 4096, 32, 8, 14336, 128256, 8192}"
RUNS = (
    "std::vector<dw::Observation> runs;"
    "for (double n : {1e7, 5e7, 3e8}) for (double u : {1e8, 6e8, 4e9}) for (double e : {1, 6, 40})"
    f" runs.push_back({{{{n, u, u * e}}, dw::loss({DECAY}, dw::Run{{n, u, u * e}})}});"
)

# For each header: statements, and a condition that then holds.
USES = {
    "repetition": ("", "dw::effective_tokens(1e9, 4e9) < 4e9 && dw::marginal_value(1e9, 5e8) == 1"),
    "law": (
        f"constexpr dw::Run run{{1e9, 1e9, 9e9}}; constexpr double exact = dw::loss({DECAY}, run);"
        f"const double first = dw::loss({DECAY}, run), other = dw::loss(dw::DecayLaw{{{BASE}, 3, 5}}, run);",
        f"std::abs(first - exact) < 1e-14 && other > first && dw::loss({DECAY}, run) == first",
    ),
    "presets": ("", "dw::presets::muennighoff.data_decay > 15"),
    "plan": (
        f"const auto best = dw::safe_plan({DECAY}, {BUDGET});",
        "best.flops < 1.001e22 && best.epochs > 1",
    ),
    "mix": (
        "const std::vector<dw::Source> sources{{1e10}, {2e10}};"
        f"const auto best = dw::plan({DECAY}, dw::Budget{{}}.with_flops(1e22), sources);",
        "best.mix.tokens[1] > best.mix.tokens[0]",
    ),
    "transformer": ("", f"dw::count_params({MODEL}) > 7e9"),
    "configure": (
        f"const auto config = dw::configure({DECAY}, {BUDGET}, {MODEL}, 1 << 22);",
        "config.steps > 0",
    ),
    "print": ("", 'dw::to_string(dw::Run{7e9, 25e9, 50e9}) == "7B parameters, 50B tokens, 2 epochs"'),
    "print_config": ("", f'dw::to_string({MODEL}).find("4096") != std::string::npos'),
    "batch": (
        "std::vector<double> tokens(64, 137e9), wide(64); std::vector<float> narrow(64);"
        f"dw::batch::loss({DECAY}, 7e9, 25e9, tokens, wide);"
        f"dw::batch::loss({DECAY}, 7e9, 25e9, tokens, narrow);"
        f"const double one = dw::loss({DECAY}, dw::Run{{7e9, 25e9, 137e9}});",
        "std::abs(wide[63] - one) < 1e-12 && std::abs(narrow[0] - one) < 1e-5",
    ),
    "fit": (
        f"{RUNS} const auto fit = dw::fit_decay(runs);",
        "fit.law.data_decay > 14.9 && fit.law.data_decay < 15.1",
    ),
    "pilots": (
        f"{RUNS} const auto known = dw::calibrate(runs); const auto best = dw::safe_plan(known, {BUDGET});",
        f"best.epochs > 1 && dw::next_pilots(known, {BUDGET}, 1e21, 2).size() <= 2",
    ),
    "shares": ("const double share = dw::best_share(dw::calibrate_share({}), 1e9, 5e8, 2e10);", "share > 0"),
}
USES["datawall"] = USES["batch"]


class Session(NamedTuple):
    name: str
    includes: list[str]
    statements: list[str]
    expected: list[str]


def of_header(name: str) -> Session:
    statements, condition = USES[name]
    includes = [
        f"#include <datawall/{name}.hpp>",
        "#include <cmath>",
        "#include <cstdio>",
        "#include <vector>",
    ]
    body = f'{{ namespace dw = datawall; {statements} std::printf("holds: %d\\n", int({condition})); }}'
    return Session(name, includes, [body], ["holds: 1"])


def of_examples() -> Session:
    lines = (ROOT / "tests/cling/examples.txt").read_text().splitlines()
    names, calls, phrases = zip(*(line.split("|") for line in lines))
    files = [*(f"examples/{name}" for name in names), "examples/support/notebook", "tests/support/tour"]
    more = {
        'support::read_runs("examples/simulated_runs.csv").observations().size() << " read"': "60 read",
        'support::read_runs("tests/cling/export.csv", {{"loss", "my/metric"}}).notes': 'line 3 (b 13")',
        '"tour " << tour(1)': "tour 1",
    }
    return Session(
        "examples",
        ["#include <datawall/datawall.hpp>", *(f'#include "{ROOT / file}.hpp"' for file in files)],
        [*calls, *(f"std::cout << {shown} << std::endl;" for shown in more)],
        [*phrases, *more.values()],
    )


def cling(cells: list[str], *arguments: str) -> str:
    command = ["cling", "--nologo", "-std=c++17", "-Iinclude", *arguments]
    done = subprocess.run(command, input="\n".join(cells) + "\n", text=True, capture_output=True, cwd=ROOT)
    return done.stdout + done.stderr + (f"error: exit status {done.returncode}" if done.returncode else "")


def judged(name: str, output: str, expected: list[str]) -> list[str]:
    missing = [phrase for phrase in expected if phrase not in output]
    if missing or "error:" in output or "warning:" in output:
        return [f"{output[-4000:]}\nFailed: {name}. Not shown: {missing}"]
    return []


def in_cells(session: Session) -> list[str]:
    cells, expected = session.includes + session.statements, session.expected
    if session.name == "examples":  # a cell shows its last value
        cells = [*cells, "dw::plan(dw::presets::lovelace_c4, dw::Budget{1e22, 25e9})"]
        expected = [*expected, "11.5 epochs: loss 2.334"]
    return judged(f"{session.name} in cells", cling(cells), expected)


def in_one_file(session: Session) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "one_file.cpp"
        file.write_text("\n".join([*session.includes, "void one_file() {", *session.statements, "}\n"]))
        return judged(f"{session.name} in one file", cling([], str(file)), session.expected)


if __name__ == "__main__":
    headers = sorted(path.stem for path in (ROOT / "include/datawall").glob("*.hpp"))
    names = sys.argv[1:] or ["examples", *headers]
    sessions = [of_examples() if name == "examples" else of_header(name) for name in names]
    with ThreadPoolExecutor(int(os.environ.get("DATAWALL_CORES") or os.cpu_count() or 1)) as pool:
        runs = [pool.submit(way, session) for session in sessions for way in (in_one_file, in_cells)]
    sys.exit("\n".join(problem for run in runs for problem in run.result()) or 0)
