"""Holds the parameter counts of the models that we read and write to those of the real transformers.

    check_models.py PROGRAM

PROGRAM is tests/programs/model_files.cpp, built. Models are made on the meta device, so they take no memory.
"""

import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

torch = importlib.import_module("torch")  # by name, so that the linters need neither package
transformers = importlib.import_module("transformers")

# These have biases, norms or sinks that a Transformer has no field for.
INEXACT = {"qwen2", "qwen2_moe", "gpt_oss", "llama_biased", "olmo2_grouped"}
MOST_ERROR = 1e-3
TYPES = [
    "llama",
    "mistral",
    "ministral",
    "qwen3",
    "gemma2",
    "gemma3_text",
    "mixtral",
    "qwen3_moe",
    "granitemoeshared",
    "gpt2",
    "gpt_neox",
    "qwen2",
    "qwen2_moe",
    "gemma",
    "gpt_oss",
    "phi3",
    "olmo2",
    "olmo3",
    "olmoe",
    "smollm3",
    "granite",
]
# We take these from the file. Where it is silent on any other, we must assume what transformers does.
REQUIRED = [
    "model_type",
    "num_hidden_layers",
    "hidden_size",
    "num_attention_heads",
    "intermediate_size",
    "vocab_size",
    "n_layer",
    "n_embd",
    "n_head",
    "num_local_experts",
    "num_experts",
    "num_experts_per_tok",
    "moe_intermediate_size",
    "shared_intermediate_size",
    "shared_expert_intermediate_size",
]


def write_inputs(folder: Path) -> None:
    """Each type as transformers saves it, and again with only the required fields."""
    variants: dict[str, tuple[str, dict[str, int]]] = {name: (name, {}) for name in TYPES}
    variants["ministral"] = ("ministral", {"head_dim": 128})
    variants["llama_biased"] = ("llama", {"attention_bias": True, "mlp_bias": True})
    variants["olmo2_grouped"] = ("olmo2", {"num_key_value_heads": 8})
    for name, (model_type, changes) in variants.items():
        saved = transformers.AutoConfig.for_model(model_type, **changes).to_json_string()
        (folder / f"{name}.json").write_text(saved)
        bare = {field: value for field, value in json.loads(saved).items() if field in REQUIRED}
        (folder / f"{name}-bare.json").write_text(json.dumps(bare | changes))


def count_params(path: Path) -> int:
    with torch.device("meta"):
        model = transformers.AutoModelForCausalLM.from_config(transformers.AutoConfig.from_pretrained(path))
    return sum(int(parameter.numel()) for parameter in model.parameters())


def main(program: str) -> int:
    transformers.logging.set_verbosity_error()
    errors: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        for line in subprocess.check_output([program, folder], text=True).splitlines():
            file, ours = line.split()
            errors[Path(file).stem] = abs(int(ours) / count_params(folder / file) - 1)
    wrong = {
        file: error
        for file, error in errors.items()
        if error > (MOST_ERROR if file.split("-")[0] in INEXACT else 0)
    }
    for file, error in wrong.items():
        print(f"{file}: off by {error:.3g}")
    exact = sum(error == 0 for error in errors.values())
    print(f"{exact} of {len(errors)} counts are exact, and the worst is off by {max(errors.values()):.2g}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
