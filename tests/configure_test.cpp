#include <datawall/presets.hpp>
#include <datawall/print_config.hpp>

#include "support/checks.hpp"
#include "support/every_shape.hpp"
#include "support/random.hpp"

namespace {

using dw::families::llama3;
using dw::presets::recipes, dw::presets::muennighoff;

struct Job {
  dw::Budget budget;
  dw::Transformer family;
  double step;

  template <class Law>
  auto loss_under(const Law& law) const {
    return [=, unique = budget.unique_tokens](double params, double tokens) {
      return dw::loss(law, dw::Run{params, unique, tokens});
    };
  }
};

Job random_job(testing::Random& random) {
  dw::Budget budget{random.scale(1e20, 1e25), random.scale(1e8, 1e13)};
  if (random.chance(0.4)) budget.max_epochs = random.scale(1, 30);
  if (random.chance(0.2)) budget.max_params = random.scale(5e8, 1e11);
  if (random.chance(0.1)) budget.min_params = random.scale(1e7, 4e8);
  if (random.chance(0.2)) budget.inference_tokens = random.scale(1e9, 1e12);
  if (random.chance(0.2)) budget.min_tokens_per_param = random.scale(1, 30);
  const dw::Transformer families[] = {llama3, dw::families::mixtral, dw::families::llama2,
                                      dw::families::gpt2};
  const auto family = static_cast<std::size_t>(random.uniform(0, 4));
  return {budget, families[family], static_cast<double>(1 << static_cast<int>(random.uniform(18, 24)))};
}

void check_allowed(const dw::Config& config, const Job& job) {
  const auto& [budget, family, step] = job;
  const dw::Transformer& model = config.model;
  const double tokens = static_cast<double>(config.steps) * step;
  CHECK(config.run.tokens == tokens);
  CHECK(config.run.params == dw::law_params(model));
  CHECK_NEAR(config.flops, dw::flops_per_token(model) * (tokens + budget.inference_tokens / 3), 1e-15);
  CHECK(config.flops <= budget.flops);
  CHECK(dw::training_flops(model, tokens) <= budget.flops);
  CHECK(dw::epochs(budget.unique_tokens, tokens) <= budget.max_epochs);
  CHECK(static_cast<double>(dw::count_params(model)) <= budget.max_params);
  CHECK(config.run.params >= budget.min_params);
  CHECK(tokens >= budget.min_tokens_per_param * config.run.params);
  CHECK(model.width * family.heads == family.width * model.heads);
  CHECK(model.heads * family.kv_heads == family.heads * model.kv_heads);
  CHECK(model.width * family.layers <= 2 * family.width * model.layers);
  CHECK(2 * model.width * family.layers >= family.width * model.layers);
}

/// In nats, and as a share of the compute.
constexpr double most_missed = 1e-3, most_overspent = 0.05;

void check_against_every_shape(const Job& job) {
  const auto& [budget, family, step] = job;
  CAPTURE(job.budget.flops, job.budget.unique_tokens, job.family.width, job.step);
  const testing::EveryShape shapes(family, budget, step);
  if (shapes.empty()) {
    CHECK_THROWS_AS(static_cast<void>(dw::configure(recipes, job.budget, job.family, job.step)),
                    std::domain_error);
    return;
  }
  const auto lowest = [&](const auto& law) {
    const dw::Config config = dw::configure(law, job.budget, job.family, job.step);
    check_allowed(config, job);
    const double least = shapes.lowest(job.loss_under(law));
    CHECK(std::abs(config.loss - least) <= most_missed);
    return least;
  };
  lowest(muennighoff);
  const auto regret = [&, first = lowest(recipes[0]), second = lowest(recipes[1])](double params,
                                                                                   double tokens) {
    return std::max(job.loss_under(recipes[0])(params, tokens) - first,
                    job.loss_under(recipes[1])(params, tokens) - second);
  };
  const double least = shapes.lowest(regret);
  for (const double tolerance : {0.0, 0.01}) {
    const dw::Config safe = dw::configure(recipes, budget, family, step, tolerance);
    check_allowed(safe, job);
    CHECK(regret(safe.run.params, safe.run.tokens) <= least + tolerance + most_missed);
    if (tolerance > 0) CHECK(safe.flops <= shapes.cheapest(regret, least + tolerance) * (1 + most_overspent));
  }
}

constexpr dw::Budget usual{1e22, 25e9};

}  // namespace

TEST_CASE("configs keep their limits, and match brute force over the family's shapes") {
  testing::Random random(15);
  for (int i = 0; i < 12; ++i) check_against_every_shape(random_job(random));
}

TEST_CASE("configs match brute force on many budgets", "[.][coverage]") {
  testing::Random random(16);
  for (int i = 0; i < 1000; ++i) check_against_every_shape(random_job(random));
}

TEST_CASE("a config is found within the compiler's default limits") {
  static constexpr dw::Budget large{1e25, 1e12};
  constexpr dw::Config one = dw::configure(recipes[0], large, dw::families::gpt2, 1 << 22);
  constexpr dw::Config safe = dw::configure(recipes, usual, llama3, 1 << 22, 0.01);
  CHECK_NEAR(one.loss,
             dw::configure(recipes[0], testing::at_run_time(large), dw::families::gpt2, 1 << 22).loss, 1e-4);
  CHECK_NEAR(safe.flops, dw::configure(recipes, testing::at_run_time(usual), llama3, 1 << 22, 0.01).flops,
             0.01);
}

TEST_CASE("a cap that falls on a whole step is reached, and one just under it is not") {
  const dw::Budget capped = usual.with_unique_tokens(1e9).with_max_epochs(4);
  CHECK(dw::configure(muennighoff, capped, llama3, 4e6).steps == 1000);
  CHECK(dw::configure(muennighoff, capped.with_max_epochs(std::nextafter(4.0, 0)), llama3, 4e6).steps == 999);

  const double size = dw::law_params(llama3);
  const dw::Budget fixed = usual.with_min_params(size).with_max_params(size);
  const double flops = dw::training_flops(llama3, 4e10);
  const dw::Config config = dw::configure(muennighoff, fixed.with_flops(flops), llama3, 4e6);
  CHECK(dw::count_params(config.model) == 8'030'261'248);
  CHECK(config.steps == 10'000);
  CHECK(dw::configure(muennighoff, fixed.with_flops(std::nextafter(flops, 0)), llama3, 4e6).steps == 9'999);
}

TEST_CASE("a plan at true cost pays for attention") {
  const dw::Budget fresh = usual.with_unique_tokens(dw::unlimited);
  const dw::Plan plain = dw::plan(muennighoff, fresh);
  CHECK_NEAR(dw::plan(muennighoff, fresh, llama3.with_context(1)).loss, plain.loss, 1e-5);
  const dw::Transformer longer = llama3.with_context(131072);
  const dw::Plan costly = dw::plan(muennighoff, fresh, longer);
  const Job job{fresh, longer, 1};
  CHECK_NEAR(costly.loss, testing::EveryShape(longer, fresh, 1).lowest(job.loss_under(muennighoff)), 1e-5);
  CHECK(dw::training_flops(costly.run) < costly.flops / 2);
  CHECK(dw::safe_plan(recipes, fresh, longer).flops < dw::safe_plan(recipes, fresh, longer, 0).flops);
}

TEST_CASE("the wasted share is that of brute force") {
  for (const double tokens : {1e10, 1e11, 1e12}) {
    for (const dw::Transformer& model :
         {llama3,
          llama3.with_layers(8).with_width(1024).with_heads(8).with_kv_heads(2).with_feed_forward(3584)}) {
      const Job job{usual.with_flops(dw::training_flops(model, tokens)), model, 1};
      const auto worse_by = [&](const dw::BoundedLaw& law, double params, double total) {
        return job.loss_under(law)(params, total) - job.loss_under(law)(dw::law_params(model), tokens);
      };
      const auto under_one = [&](double params, double total) { return worse_by(recipes[0], params, total); };
      const auto under_both = [&](double params, double total) {
        return std::max(under_one(params, total), worse_by(recipes[1], params, total));
      };
      const testing::EveryShape shapes(model, job.budget, 1);
      CAPTURE(tokens, model.width);
      CHECK_NEAR(1 - dw::wasted_share(recipes[0], usual, model, tokens),
                 shapes.cheapest(under_one, 1e-12) / job.budget.flops, 0.01);
      CHECK_NEAR(1 - dw::wasted_share(recipes, usual, model, tokens),
                 shapes.cheapest(under_both, 1e-12) / job.budget.flops, 0.01);
    }
  }
}

TEST_CASE("models and configs print") {
  CHECK(dw::to_string(dw::families::gpt2) ==
        "12 layers, width 768, 12 heads, feed-forward 3072: 124M parameters in all");
  CHECK(dw::to_string(dw::Config{{{12.7e9, 1e9, 4e9}, 3, 5e20, 0, 4}, dw::families::mixtral, 1000}) ==
        "32 layers, width 4096, 32 heads, 8 kv heads, feed-forward 14336, 2 of 8 experts: 46.7B parameters "
        "in all\n"
        "1000 steps; N is 12.7B parameters, 4B tokens, 4 epochs: loss 3.000 for 5e20 FLOPs");
}
