"""Print what headers and constant evaluation add to a compile, at best of nine."""

import subprocess
import sys
import time

STANDARD = "#include <cmath>\n#include <stdexcept>\n"
PLANNER = "#include <datawall/plan.hpp>\n#include <datawall/presets.hpp>\nnamespace dw = datawall;\n"


def constants(count: int, call: str) -> str:
    return PLANNER + "".join(f"constexpr auto x{i} = {call.replace('#', str(i))};\n" for i in range(count))


def seconds(compiler: str, source: str) -> float:
    command = [compiler, "-std=c++17", "-O2", "-Iinclude", "-c", "-x", "c++", "-", "-o", "build/timed.o"]
    times = []
    for _ in range(9):
        start = time.perf_counter()
        subprocess.run(command, input=source, text=True, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


CASES = [
    ("`law.hpp`", "`<cmath>` and `<stdexcept>`", STANDARD + "#include <datawall/law.hpp>\n", STANDARD),
    ("`datawall.hpp`", "an empty file", "#include <datawall/datawall.hpp>\n", ""),
    (
        "100 constexpr losses",
        "an empty file",
        constants(100, "dw::loss(dw::presets::muennighoff, dw::Run{1#e8, 1e9, 4e9})"),
        "",
    ),
    (
        "100 constexpr effective token counts",
        "an empty file",
        constants(100, "dw::effective_tokens(1e9, 4#e8)"),
        "",
    ),
    (
        "10 constexpr plans, decay law",
        "an empty file",
        constants(10, "dw::plan(dw::presets::muennighoff, dw::Budget{1e2#, 25e9})"),
        "",
    ),
    (
        "10 constexpr plans, overfit law",
        "an empty file",
        constants(10, "dw::plan(dw::presets::lovelace_c4, dw::Budget{1e2#, 1e9})"),
        "",
    ),
    (
        "10 constexpr cheapest plans, decay law",
        "an empty file",
        constants(10, "dw::cheapest_plan(dw::presets::muennighoff, dw::Target{2.3#, 25e9})"),
        "",
    ),
    (
        "10 constexpr best mixes of 3",
        "an empty file",
        "#include <datawall/mix.hpp>\n"
        + constants(10, "dw::best_mix(std::array<dw::Source, 3>{{{1e9}, {4e9}, {9e9}}}, 2#e9)"),
        "",
    ),
]

if __name__ == "__main__":
    print("\n| Compiling | Against | Seconds more |\n|---|---|---|")
    for name, against, source, baseline in CASES:
        print(f"| {name} | {against} | {seconds(sys.argv[1], source) - seconds(sys.argv[1], baseline):.3f} |")
