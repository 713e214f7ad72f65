"""The jobs of docs/commands.md, done as a user would. No check rests on the exact numbers of a search.

usage: jobs.py PLANNER FIT_RUNS [unittest options]
"""

import json
import math
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

PLANNER, FIT_RUNS = sys.argv[1:3]
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
RUNS, MIXES = EXAMPLES / "simulated_runs.csv", EXAMPLES / "simulated_mixes.csv"
CLUSTER = "--devices 64 --accelerator H100 --days 7"
CLUSTER_FLOPS = 64 * 989e12 * 0.4 * 7 * 86400

# The published sizes of Llama 3.2 1B, which has 1,235,814,400 parameters.
LLAMA_1B = {
    "model_type": "llama",
    "num_hidden_layers": 16,
    "hidden_size": 2048,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "intermediate_size": 8192,
    "vocab_size": 128256,
    "max_position_embeddings": 8192,
    "tie_word_embeddings": True,
}


def llama_params(config: dict[str, Any]) -> int:
    width, heads = config["hidden_size"], config["num_attention_heads"]
    head_size = config.get("head_dim", width // heads)
    attention = 2 * width * head_size * (heads + config["num_key_value_heads"])
    layer = attention + 3 * width * config["intermediate_size"] + 2 * width
    vocabulary = config["vocab_size"] * width * (1 if config["tie_word_embeddings"] else 2)
    return int(config["num_hidden_layers"] * layer + vocabulary + width)


class Job(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "llama.json").write_text(json.dumps(LLAMA_1B))
        (self.folder / "runs.csv").write_text(RUNS.read_text())
        (self.folder / "mixes.csv").write_text(MIXES.read_text())

    def call(self, line: str, *more: str) -> subprocess.CompletedProcess[str]:
        name, *arguments = line.split()
        command = [{"planner": PLANNER, "fit_runs": FIT_RUNS}[name], *arguments, *more]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, errors="replace")

    def text(self, line: str, *more: str) -> str:
        done = self.call(line, *more)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def ask(self, line: str, *more: str) -> dict[str, Any]:
        return dict(json.loads(self.text(line, *more, "--json")))

    def assert_refused(self, line: str, cause: str) -> None:
        done = self.call(line)
        self.assertEqual((done.returncode, done.stdout), (1, ""), line)
        self.assertIn(cause, done.stderr)

    def assert_near(self, value: float, expected: float, share: float = 1e-9) -> None:
        self.assertTrue(math.isclose(value, expected, rel_tol=share), f"{value} is not near {expected}")

    def assert_says(self, sentences: list[str], phrase: str) -> None:
        self.assertIn(phrase, " ".join(sentences))


class CheckARun(Job):
    def test_a_run_that_overfits_is_told_to_stop_earlier(self) -> None:
        answer = self.ask("planner 200M --model llama.json --tokens 40B")
        self.assertEqual(answer["model"]["total_params"], 1_235_814_400)
        self.assertEqual(answer["plan"]["epochs"], 200)
        self.assertGreater(answer["plan"]["overfitting"], 0.5)
        self.assertGreater(answer["wasted_share"], 0.5)
        for change in answer["changes"]["stop_earlier"], answer["changes"]["replan"]:
            self.assertLess(change["epochs"], 100)
            self.assertLess(change["loss"], answer["plan"]["loss"])
        self.assert_says(answer["advice"], "weight decay")

    def test_the_planner_finds_no_fault_in_its_own_config(self) -> None:
        for question in "1e21 1T", "1e22 25B", "1e20 500M":
            with self.subTest(question):
                planned = self.ask(f"planner {question} --write-model chosen.json")
                checked = self.ask(
                    f"planner {question} --model chosen.json --tokens {planned['plan']['tokens']}"
                )
                self.assertEqual(checked["model"], planned["model"])
                self.assert_near(checked["plan"]["loss"], planned["plan"]["loss"])
                self.assertEqual(checked["changes"], {})

    def test_a_size_stands_for_a_model(self) -> None:
        answer = self.ask("planner 1e20 1T --params 10B --tokens 10B")
        self.assertEqual((answer["plan"]["flops"], answer["plan"]["overfitting"]), (6e20, 0))
        self.assertLess(answer["changes"]["replan"]["params"], 3e9)
        self.assert_says(answer["warnings"], "over the budget")
        self.assert_refused("planner 1T --tokens 10B", "needs --model, --family or --params")

    def test_experts_overfit_with_all_their_weights(self) -> None:
        run = "planner 2B --family mixtral --tokens 20B"
        sparse, dense = self.ask(run)["plan"], self.ask(f"{run} --experts 2")["plan"]
        self.assert_near(sparse["params"], dense["params"], 0.001)
        self.assertGreater(sparse["overfitting"], dense["overfitting"] + 0.05)


class PlanAMix(Job):
    def mix_of(self, line: str) -> dict[str, Any]:
        answer = self.ask(line)
        self.assert_near(sum(source["share"] for source in answer["mix"].values()), 1)
        basque = answer["mix"]["basque"]
        self.assert_near(basque["epochs"] * 4e9, basque["share"] * answer["plan"]["tokens"])
        return answer

    def test_importance_and_limits_move_the_weights(self) -> None:
        def basque(settings: str) -> dict[str, Any]:
            answer = self.mix_of(f"planner 1e23 --source web=2T --source basque=4B{settings}")
            return dict(answer["mix"]["basque"])

        self.assertLess(basque("")["epochs"], 1)
        self.assertGreater(basque(",importance=0.3")["epochs"], 1.2)
        self.assertLessEqual(basque(",importance=30%,max-epochs=1")["epochs"], 1)
        self.assertGreaterEqual(basque(",min-share=2%")["share"], 0.02)

    def test_a_fixed_run_gets_only_weights(self) -> None:
        plan = self.mix_of("planner --source web=2T --source=basque=4B,worth=2 --params 8B --tokens 1T")[
            "plan"
        ]
        self.assertEqual((plan["params"], plan["tokens"]), (8e9, 1e12))

    def test_a_mix_on_a_cluster_has_whole_steps_within_the_budget(self) -> None:
        for command in "planner", "fit_runs runs.csv":
            answer = self.mix_of(
                f"{command} {CLUSTER} --source web=2T --source basque=4B,importance=0.3 --max-params 3B"
            )
            tokens = answer["steps"] * answer["tokens_per_step"]
            self.assertEqual(answer["plan"]["tokens"], tokens)
            self.assertLessEqual(answer["model"]["total_params"], 3e9)
            self.assertLessEqual(tokens * answer["model"]["flops_per_token"], CLUSTER_FLOPS)

    def test_bad_sources_are_refused(self) -> None:
        self.assert_refused("planner 1e23 --source web", "must be like web=2T")
        self.assert_refused("planner 1e23 --source a=1T --source a=2T", "two sources are named a")
        self.assert_refused("planner 1e23 --source a=1T,weight=2", "is not one of importance")
        self.assert_refused("planner 1e23 --source a=1T,importance=2", "importance")
        self.assert_refused("planner 1e23 1T --source a=1T", "--source that of UNIQUE_TOKENS")


class FromPilotsToAConfig(Job):
    def test_the_written_model_can_be_launched(self) -> None:
        options = f"{CLUSTER} --tensor-parallel 4 --pipeline-stages 2 --kv-heads 4 --max-epochs 4"
        answer = self.ask(f"fit_runs runs.csv 20B {options} --write-model config.json")
        config = json.loads((self.folder / "config.json").read_text())
        self.assertEqual((config["model_type"], config["num_key_value_heads"]), ("llama", 4))
        self.assertEqual(llama_params(config), answer["model"]["total_params"])
        self.assertEqual(config["num_attention_heads"] % 4 + config["intermediate_size"] % 256, 0)
        self.assertEqual(config["num_hidden_layers"] % 2, 0)
        self.assertEqual(answer["tokens_per_step"] % (8 * 8192), 0)  # a sequence for each copy of the model
        self.assertLessEqual(answer["steps"] * answer["tokens_per_step"], 4 * 20e9)
        self.assert_near(answer["budget_flops"], CLUSTER_FLOPS)
        self.assertLessEqual(answer["days"], 7)

    def test_the_first_pilots_lead_to_a_plan(self) -> None:
        pilots = self.ask("fit_runs --no-runs 1e22 25B --pilots 6")["next_pilots"]
        self.assertEqual(len(pilots), 6)
        self.assertLessEqual(sum(6 * run["params"] * run["tokens"] for run in pilots), 1e20)
        rows = ["params,unique_tokens,tokens,loss"]
        for run in pilots:  # simulated by a Chinchilla law
            loss = 1.8 + 480 / run["params"] ** 0.35 + 2100 / run["tokens"] ** 0.37
            rows.append(f"{run['params']},{run['unique_tokens']},{run['tokens']},{loss}")
        (self.folder / "pilots.csv").write_text("\n".join(rows))
        answer = self.ask("fit_runs pilots.csv 1e22 25B")
        self.assertEqual(answer["runs_used"], 6)
        self.assertLess(answer["forecast"]["low"], answer["forecast"]["estimate"])
        self.assertLess(answer["forecast"]["estimate"], answer["forecast"]["high"])

    def test_a_fixed_size_is_the_nearest_shape(self) -> None:
        for size in "--min-params 8B --max-params 8B", "--params 8B --kv-heads 8":
            model = self.ask(f"planner 1T {CLUSTER} {size}")["model"]
            self.assertEqual((model["layers"], model["total_params"]), (32, 8_030_261_248))  # Llama 3 8B
        for family in "llama3", "qwen3_moe", "gpt2":
            for total in 5e8, 3e9, 3e10:
                model = self.ask(f"planner 1e23 1T --family {family} --params {total}")["model"]
                self.assert_near(model["total_params"], total, 0.06)


class FromAScript(Job):
    QUESTIONS = (
        "planner 1e22 25B",
        "planner 1e18 1M",
        "planner 200M --model llama.json --tokens 40B",
        f"planner {CLUSTER} --source web=2T --source basque=4B,importance=0.3",
        f"fit_runs runs.csv 20B {CLUSTER}",
        "fit_runs mixes.csv 1.2e20 500M",
    )

    def test_the_object_has_every_warning_step_and_pilot_of_the_text(self) -> None:
        for question in self.QUESTIONS:
            with self.subTest(question):
                text, answer = self.text(question), self.ask(question)
                for label, key in ("Warning", "warnings"), ("Next", "advice"):
                    paragraphs = re.findall(rf"^{label} +(.*(?:\n +.*)*)", text, re.MULTILINE)
                    self.assertEqual([re.sub(r"\n +", " ", found) for found in paragraphs], answer[key])
                listed = re.findall(r"^ {12}\S+ parameters", text, re.MULTILINE)
                self.assertEqual(len(listed), len(answer.get("next_pilots", [])))
                self.assertEqual(bool(listed), question.startswith("fit_runs"))

    def test_any_name_is_valid_json(self) -> None:
        name = 'caf\u00e9 "a\\b"\t'
        self.assertIn(name, self.ask("planner 1e22 --source web=2T --source", f"{name}=4B")["mix"])
        rows = b"name,params,tokens,loss\na,1e8,2e9,3.4\nb,3e8,6e9,3.0\nlatin\xe9,1e9,2e10,\n"
        (self.folder / "named.csv").write_bytes(rows)
        self.assert_says(self.ask("fit_runs named.csv 1e21 1T")["warnings"], "latin")

    def test_spellings_agree(self) -> None:
        cluster = "planner 1T --devices 64 --days 7"
        expected = self.ask(f"{cluster} --accelerator h100 --utilisation 0.35")
        for options in "--accelerator H100 --utilization 35%", "--peak-flops 989T --Utilization=35":
            self.assertEqual(self.ask(f"{cluster} {options}"), expected)

    def test_free_fits_are_in_the_object(self) -> None:
        fits = self.ask("fit_runs runs.csv 1e20 5B --fits")["fits"]
        self.assertEqual((len(fits["laws"]), fits["best"]), (3, "Overfit law"))  # the law that made the runs
        self.assertIn("With 90% intervals", fits["report"])


class TheManual(Job):
    def test_each_command_of_the_page_runs(self) -> None:
        page = (EXAMPLES.parent / "docs" / "commands.md").read_text()
        lines = re.findall(r"^examples/run (.*)", page, re.MULTILINE)
        self.assertGreaterEqual(len(lines), 4)
        for line in lines:
            self.assertTrue(self.text(line.replace("examples/simulated_", "")))


class Explanations(Job):
    def test_fresh_data_spends_the_budget_unless_a_tolerance_is_given(self) -> None:
        answer = self.ask("planner 1e23 15T")
        self.assert_near(answer["plan"]["flops"], 1e23, 0.001)
        self.assertEqual(answer["limit"], "compute")
        self.assertNotIn("weight decay", " ".join(answer["advice"]))
        self.assertLess(self.ask("planner 1e23 15T --tolerance 0.02")["plan"]["flops"], 0.9e23)

    def test_scarce_data_says_what_would_use_the_rest(self) -> None:
        answer = self.ask("planner 1e22 1B")
        self.assertEqual((answer["limit"], answer["left_over_because"]), ("data", "overfitting"))
        self.assert_says(answer["advice"], "weight decay")
        enough = answer["unique_tokens_to_spend_budget"]
        self.assertGreaterEqual(self.ask(f"planner 1e22 {enough}")["plan"]["flops"], 0.9e22)
        self.assertIn("--max-epochs", self.ask("planner 1e22 1B --max-epochs 2")["held_at"])

    def test_doubts_are_named(self) -> None:
        self.assert_says(self.ask("planner 1e18 1M")["warnings"], "corpus is below the measured runs")
        self.assert_says(self.ask("planner 1e25 100T")["warnings"], "far smaller")
        self.assert_says(self.ask("planner 1e18 50M --family llama3")["warnings"], "--vocabulary")
        self.assertEqual(self.ask("planner 1e21 1T")["warnings"], [])


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
