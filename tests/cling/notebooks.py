"""Run the notebooks and the examples in a real xcpp17 kernel. Every notebook cell runs twice."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "docs" / "notebooks"


def outputs_of(sources: list[str], times: int) -> list[str]:
    """What each cell showed, which must be the same each time and free of errors and addresses."""
    cells = [nbformat.v4.new_code_cell(source) for source in sources for _ in range(times)]
    notebook = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(notebook, kernel_name="xcpp17", timeout=300).execute(cwd=str(FOLDER))
    shown = []
    for cell in notebook.cells:
        text = "".join(out.get("text", "") + "".join(out.get("data", {}).values()) for out in cell.outputs)
        on_stderr = any(out.get("name") == "stderr" for out in cell.outputs)
        assert not on_stderr and "@0x" not in text, f"{cell.source}\nshowed\n{text}"
        shown.append(text)
    for first, second in zip(shown[::times], shown[times - 1 :: times]):
        assert first == second, f"a cell showed\n{first}\nand then\n{second}"
    return shown[::times]


def check_notebook(name: str, expected: list[str], pictures: int) -> None:
    notebook = nbformat.read(FOLDER / name, as_version=4)
    text = "".join(outputs_of([cell.source for cell in notebook.cells if cell.cell_type == "code"], times=2))
    assert text.count("</svg>") == pictures, f"{name} has {text.count('</svg>')} pictures"
    for phrase in expected:
        assert phrase in text, f"{name} does not show {phrase!r}"


if __name__ == "__main__":
    check_notebook("tour.ipynb", ["105.9B", "7B parameters, 137B tokens", "Source  Weight"], pictures=2)
    check_notebook("fitting.ipynb", ["20M parameters", "converged", "200 resamples", "Epochs: "], pictures=1)
    check_notebook("mixes.ipynb", ["Importance 0.2: 14.1%", "for 1.9 epochs"], pictures=0)
    check_notebook("walkthrough.ipynb", ["108 device-days", "The plan: ", " steps", "It wastes"], pictures=2)

    examples = [line.rstrip("\n").split("|") for line in sys.stdin]
    cells = ['#pragma cling add_include_path("../../include")']
    for name, call, _ in examples:
        cells += [(ROOT / "examples" / f"{name}.hpp").read_text(), call]
    for (name, _, phrase), text in zip(examples, outputs_of(cells, times=1)[2::2]):
        assert phrase in text, f"pasting {name} showed\n{text}"

    read = 'support::read_runs("../../examples/simulated_runs.csv").observations().size()'
    assert "60" in outputs_of([cells[0], '#include "../../examples/support/notebook.hpp"', read], times=1)[2]
    print("The notebooks and the pasted examples run in xcpp17.")
