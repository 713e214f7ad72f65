#include <catch2/matchers/catch_matchers_string.hpp>
#include <datawall/presets.hpp>
#include <datawall/print_config.hpp>

#include "support/checks.hpp"
#include "support/every_shape.hpp"
#include "support/random.hpp"

namespace {

using Catch::Matchers::ContainsSubstring;
using dw::families::llama3, dw::families::mixtral, dw::families::qwen3_moe;
using dw::presets::recipes, dw::presets::muennighoff;
using testing::EveryShape, testing::models_like;

struct ConfigJob {
  dw::Budget budget;
  dw::Transformer family;
  dw::Launch launch;

  double step() const { return static_cast<double>(launch.tokens_per_step); }

  template <class Law>
  auto loss_under(const Law& law) const {
    return [law, unique = budget.unique_tokens](const dw::Transformer& model, double tokens) {
      return dw::loss(law, model, unique, tokens);
    };
  }
};

ConfigJob random_job(testing::Random& random) {
  dw::Budget budget{random.scale(1e20, 1e25), random.scale(1e9, 1e13)};
  if (random.chance(0.4)) budget.max_epochs = random.scale(1, 30);
  if (random.chance(0.2)) budget.max_params = random.scale(2e9, 1e11);
  if (random.chance(0.1)) budget.min_params = random.scale(1e7, 1e8);
  if (random.chance(0.2)) budget.inference_tokens = random.scale(1e9, 1e11);
  if (random.chance(0.2)) budget.min_tokens_per_param = random.scale(1, 30);
  const dw::Transformer families[] = {
      llama3, dw::families::llama2, dw::families::gpt2, dw::families::qwen3, mixtral, qwen3_moe};
  const auto whole = [&](int low, int high) { return static_cast<int>(random.uniform(low, high + 1)); };
  const dw::Transformer& family = families[whole(0, 5)];
  dw::Launch launch{1 << whole(18, 22)};
  if (random.chance(0.5))
    launch.tensor_parallel = std::min<std::int64_t>(1 << whole(1, 3), family.kv_heads == 4 ? 4 : 8);
  if (random.chance(0.5)) launch.pipeline_stages = whole(2, 4);
  return {budget, family, launch};
}

void check_limits(const dw::Config& config, const ConfigJob& job) {
  const dw::Budget& budget = job.budget;
  const dw::Transformer& model = config.model;
  const double tokens = static_cast<double>(config.steps) * job.step();
  CHECK(config.run.tokens == tokens);
  CHECK(config.run.params == dw::law_params(model));
  CHECK_NEAR(config.flops, dw::flops_per_token(model) * (tokens + budget.inference_tokens / 3), 1e-15);
  CHECK(config.flops <= budget.flops);
  CHECK(dw::training_flops(model, tokens) <= budget.flops);
  CHECK(dw::epochs(budget.unique_tokens, tokens) <= budget.max_epochs);
  CHECK(static_cast<double>(dw::count_params(model)) <= budget.max_params);
  CHECK(config.run.params >= budget.min_params);
  CHECK(tokens >= budget.min_tokens_per_param * config.run.params);
}

std::int64_t head_size(const dw::Transformer& model) {
  return model.head_size > 0 ? model.head_size : model.width / model.heads;
}

void check_shape(const dw::Transformer& model, const ConfigJob& job) {
  const dw::Transformer& family = job.family;
  CAPTURE(dw::to_string(model));
  CHECK(model.heads % job.launch.tensor_parallel == 0);
  CHECK(model.kv_heads % job.launch.tensor_parallel == 0);
  CHECK(model.feed_forward % (64 * job.launch.tensor_parallel) == 0);
  CHECK(model.layers % job.launch.pipeline_stages == 0);
  CHECK(model.width % model.heads == 0);
  CHECK(head_size(model) == head_size(family));
  CHECK(model.kv_heads ==
        (family.kv_heads == family.heads ? model.heads : std::min(model.heads, family.kv_heads)));
  CHECK(model.layers >= 4);
  // Like the family, until that would be deeper than published models, and then like Llama 3.
  CHECK((model.width * family.layers * 128 <= 170 * family.width * model.layers ||
         (model.layers >= 72 && model.width <= 170 * model.layers)));
  CHECK(static_cast<double>(model.layers) <= 1.5001 * testing::usual_depth(family, model.width));
}

/// How far a config is behind the best of the models that have the family's proportions and usual depth.
struct Shortfalls {
  std::vector<double> one_law, regret, overspent;

  void add(const ConfigJob& job) {
    const EveryShape shapes(models_like(job.family, job.launch, 1.1), job.budget, job.step());
    if (shapes.empty()) return;
    const auto configured = [&](const auto& laws, double tolerance) {
      const dw::Config config = dw::configure(laws, job.budget, job.family, job.launch, tolerance);
      check_limits(config, job);
      check_shape(config.model, job);
      return config;
    };
    one_law.push_back(configured(muennighoff, 0).loss - shapes.lowest(job.loss_under(muennighoff)));
    std::array<double, recipes.size()> lowest{};
    for (std::size_t k = 0; k < recipes.size(); ++k) lowest[k] = shapes.lowest(job.loss_under(recipes[k]));
    const auto worst = [&](const dw::Transformer& model, double tokens) {
      double most = -1e9;
      for (std::size_t k = 0; k < recipes.size(); ++k)
        most = std::max(most, job.loss_under(recipes[k])(model, tokens) - lowest[k]);
      return most;
    };
    const dw::Config best = configured(recipes, 0);
    regret.push_back(worst(best.model, best.run.tokens) - shapes.lowest(worst));
    const dw::Config cheap = configured(recipes, 0.01);
    overspent.push_back(cheap.flops / shapes.cheapest(worst, worst(cheap.model, cheap.run.tokens)) - 1);
  }
};

double quantile_of(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  return values.at(static_cast<std::size_t>(share * static_cast<double>(values.size() - 1)));
}

void check_against_every_shape(int count) {
  testing::Random random(16);
  Shortfalls dense;
  Shortfalls sparse;
  for (int i = 0; i < count; ++i) {
    const ConfigJob job = random_job(random);
    (job.family.experts > 1 ? sparse : dense).add(job);
  }
  for (const Shortfalls* of : {&dense, &sparse}) {
    const auto check = [](const char* what, const std::vector<double>& values, double usual, double most) {
      INFO(what << " on " << values.size() << " budgets");
      CHECK(quantile_of(values, 0.9) <= usual);
      CHECK(quantile_of(values, 1) <= most);
    };
    check("loss", of->one_law, 1e-3, 0.03);
    check("regret", of->regret, 0.006, 0.04);
    check("compute", of->overspent, 0.05, 0.4);
  }
}

constexpr dw::Budget usual{1e22, 25e9};

/// A law of one's own, whose harm the library cannot tell apart.
template <class C = double>
struct OwnOverfit {
  C P = dw::presets::lovelace_c4.P;

  template <class X>
  constexpr X loss(X params, X unique, X tokens) const {
    return dw::presets::lovelace_c4.chinchilla.loss(params, unique, tokens) +
           P * (tokens - unique) / unique * params / unique;
  }

  template <class F>
  constexpr void constants(F&& each) {
    each("P", P, 0, 1);
  }
};

}  // namespace

TEST_CASE("configs keep their limits, can be launched, and are near the best of every shape", "[search]") {
  check_against_every_shape(60);
}

TEST_CASE("configs are near the best of every shape on many budgets", "[.][coverage]") {
  check_against_every_shape(1500);
}

TEST_CASE("a config's steps are the best for its model, or the fewest within the tolerance") {
  testing::Random random(17);
  for (int i = 0; i < 100; ++i) {
    ConfigJob job = random_job(random);
    job.family = llama3, job.launch = dw::Launch{job.launch.tokens_per_step};
    const auto loss = job.loss_under(recipes[1]);
    const dw::Config best = dw::configure(recipes[1], job.budget, llama3, job.launch, 0);
    CHECK(best.loss <= EveryShape({best.model}, job.budget, job.step()).lowest(loss) + 1e-9);
    const dw::Config cheap = dw::configure(recipes[1], job.budget, llama3, job.launch, 0.02);
    CHECK(cheap.loss <= best.loss + 0.02 + 1e-9);
    CHECK(cheap.flops * (1 - 1e-15) <=
          EveryShape({cheap.model}, job.budget, job.step()).cheapest(loss, best.loss + 0.02 - 1e-7));
  }
}

TEST_CASE("a config is the same at compile time, under three laws and the compiler's default limits") {
  static constexpr dw::Launch launch{1 << 20, 4, 2};
  const auto check_same = [](const dw::Config& constant, const dw::Budget& budget,
                             const dw::Transformer& family) {
    const dw::Config config = dw::configure(recipes, testing::at_run_time(budget), family, launch);
    CHECK(dw::to_string(constant.model) == dw::to_string(config.model));
    CHECK_NEAR(constant.run.tokens, config.run.tokens, 1e-3);
  };
  constexpr dw::Config dense = dw::configure(recipes, usual, llama3, launch);
  constexpr dw::Config small = dw::configure(recipes, {1e20, 3e7}, dw::families::gpt2, launch);
  constexpr dw::Config sparse = dw::configure(recipes, {1e25, 1e12}, qwen3_moe, launch);
  check_same(dense, usual, llama3);
  check_same(small, {1e20, 3e7}, dw::families::gpt2);
  check_same(sparse, {1e25, 1e12}, qwen3_moe);
}

TEST_CASE("a tenth more data or compute moves a config's size by at most 1.4 times", "[search]") {
  testing::Random random(18);
  for (int i = 0; i < 500; ++i) {
    const dw::Budget budget{random.scale(1e19, 1e25), random.scale(3e8, 1e13)};
    const auto size = [](const dw::Budget& given) {
      return dw::configure(recipes, given, llama3, 1 << 18).run.params;
    };
    CAPTURE(budget.flops, budget.unique_tokens);
    for (const double moved : {size(budget.with_flops(1.1 * budget.flops)),
                               size(budget.with_unique_tokens(1.1 * budget.unique_tokens))})
      CHECK(std::abs(std::log(moved / size(budget))) <= std::log(1.4));
  }
}

TEST_CASE("by default a config spends its budget on fresh data, and gives up a little on a small corpus") {
  for (const double flops : {1e19, 1e21, 1e23, 1e25})
    CHECK(dw::configure(recipes, {flops, 1e15}, llama3, 1 << 20).unspent_flops == 0);
  CHECK(dw::configure(muennighoff, usual, llama3, 1 << 20).steps ==
        dw::configure(muennighoff, usual, llama3, 1 << 20, 0.01).steps);
}

TEST_CASE("one law, a range and a calibration's laws are taken alike") {
  struct Known {
    std::vector<dw::BoundedLaw> laws;
    double unit;
  };
  const auto text = [](const auto& laws) {
    return dw::to_string(dw::configure(laws, usual, llama3, 1 << 20));
  };
  CHECK(text(Known{{recipes.begin(), recipes.end()}, 1}) == text(recipes));
  CHECK(text(Known{{recipes[1]}, 1}) == text(recipes[1]));
}

TEST_CASE("a fixed size means the nearest shape that can be launched") {
  const auto fixed = [](double size, const dw::Launch& launch) {
    return dw::configure(recipes, dw::Budget{1e25, 1e13}.with_min_params(size).with_max_params(size), llama3,
                         launch)
        .model;
  };
  CHECK(dw::count_params(fixed(70'553'706'496 - 128256.0 * 8192, {1 << 22, 8, 16})) == 70'553'706'496);
  testing::Random random(19);
  for (int i = 0; i < 60; ++i) {
    const double size = random.scale(2e8, 5e11);
    const ConfigJob job{{}, llama3, {1 << 22, 1 << i % 4, 1 + i % 3}};
    const dw::Transformer model = fixed(size, job.launch);
    check_shape(model, job);
    const auto miss = [&](const dw::Transformer& other) {
      return std::abs(std::log(dw::law_params(other) / size));
    };
    double least = 0.2;
    for (const dw::Transformer& other : models_like(llama3, job.launch, 1.5))
      least = std::min(least, miss(other));
    CHECK(miss(model) <= least);
  }
}

TEST_CASE("a launch that conflicts with the family or the limits is refused by name") {
  const auto launched = [](const dw::Budget& budget, const dw::Launch& launch) {
    return dw::configure(recipes, budget, llama3, launch);
  };
  CHECK_THROWS_WITH(launched(usual, {1 << 20, 16}),
                    ContainsSubstring("tensor_parallel must divide kv_heads"));
  CHECK_THROWS_WITH(launched(usual, {1 << 20, 0}), ContainsSubstring("tensor_parallel"));
  CHECK_THROWS_WITH(launched(usual, {}), ContainsSubstring("tokens_per_step"));
  CHECK_THROWS_WITH(launched(usual.with_max_params(1e9), {1 << 20, 1, 64}),
                    ContainsSubstring("pipeline_stages") && ContainsSubstring("max_params"));
  CHECK_THROWS_WITH(launched(usual.with_flops(1e15), {1 << 20, 8}),
                    ContainsSubstring("tensor_parallel") && ContainsSubstring("flops"));
  CHECK_THROWS_WITH(launched(usual.with_min_params(1e6).with_max_params(1e6), {1 << 20}),
                    ContainsSubstring("vocabulary"));
}

TEST_CASE("a small model keeps its depth, and says when its vocabulary dominates") {
  const dw::Config config = dw::configure(recipes, {1e18, 5e7}, llama3, 1 << 16);
  CHECK(config.model.layers >= 4);
  CHECK_THAT(dw::to_string(config), ContainsSubstring("Use a smaller vocabulary, or tie"));
  CHECK(dw::vocabulary_warning(llama3).empty());
  CHECK(dw::vocabulary_warning(dw::families::gpt2.with_layers(4)) ==
        "The vocabulary is 56% of the parameters. Use a smaller vocabulary.");
}

TEST_CASE("experts do harm with all their weights, and learn with the active ones") {
  // The overfit law's harm is P R N / U.
  const dw::OverfitLaw law = dw::presets::lovelace_c4;
  const double words = 32000.0 * 4096;
  CHECK_NEAR(dw::loss(law, mixtral, 1e10, 4e10),
             dw::chinchilla_loss(law.chinchilla, 12'879'925'248 - words, 4e10) +
                 law.P * 3 * (46'702'792'704 - words) / 1e10,
             1e-12);
  CHECK(dw::loss(recipes, llama3, 1e10, 4e10) ==
        dw::loss(recipes, dw::Run{dw::law_params(llama3), 1e10, 4e10}));

  const double size = dw::law_params(mixtral);
  const dw::Budget fixed = dw::Budget{1e24, 5e10}.with_min_params(size).with_max_params(size);
  const auto check_stops_sooner = [&](const auto& laws) {
    CHECK(dw::configure(laws, fixed, mixtral, 1 << 20).epochs <
          0.8 * dw::configure(laws, fixed, mixtral.with_experts(2), 1 << 20).epochs);
  };
  check_stops_sooner(recipes);
  check_stops_sooner(law);
  check_stops_sooner(OwnOverfit<>{});
}

TEST_CASE("a cap that falls on a whole step is reached, and one just under it is not") {
  const dw::Budget capped = usual.with_unique_tokens(1e9).with_max_epochs(4);
  CHECK(dw::configure(muennighoff, capped, llama3, 4e6, 0).steps == 1000);
  CHECK(dw::configure(muennighoff, capped.with_max_epochs(std::nextafter(4.0, 0)), llama3, 4e6, 0).steps ==
        999);

  const double size = dw::law_params(llama3);
  const dw::Budget fixed = usual.with_min_params(size).with_max_params(size);
  const double flops = dw::training_flops(llama3, 4e10);
  const dw::Config config = dw::configure(muennighoff, fixed.with_flops(flops), llama3, 4e6, 0);
  CHECK(dw::count_params(config.model) == 8'030'261'248);
  CHECK(config.steps == 10'000);
  CHECK(dw::configure(muennighoff, fixed.with_flops(std::nextafter(flops, 0)), llama3, 4e6, 0).steps ==
        9'999);
}

TEST_CASE("a plan at true cost pays for attention") {
  const dw::Budget fresh = usual.with_unique_tokens(dw::unlimited);
  const dw::Plan plain = dw::plan(muennighoff, fresh);
  CHECK_NEAR(dw::plan(muennighoff, fresh, llama3.with_context(1)).loss, plain.loss, 1e-5);
  const dw::Transformer longer = llama3.with_context(131072);
  const dw::Plan costly = dw::plan(muennighoff, fresh, longer);
  const ConfigJob job{fresh, longer, {1}};
  CHECK(costly.loss <=
        EveryShape(models_like(longer, {1}, 1.1), fresh, 1).lowest(job.loss_under(muennighoff)) +
            dw::default_tolerance);
  CHECK(dw::training_flops(costly.run) < costly.flops / 2);
  CHECK(dw::safe_plan(recipes, fresh, longer, 0.01).flops < dw::safe_plan(recipes, fresh, longer).flops);
}

TEST_CASE("the wasted share is between those of brute force over the usual depths and over all", "[search]") {
  for (const double tokens : {1e10, 1e11, 1e12}) {
    for (const dw::Transformer& model :
         {llama3, llama3.with_layers(12).with_width(1024).with_heads(8).with_feed_forward(3584),
          mixtral.with_context(4096)}) {
      const ConfigJob job{usual.with_flops(dw::training_flops(model, tokens)), model, {1}};
      const auto check_under = [&](const std::vector<dw::BoundedLaw>& laws) {
        const auto worse_by = [&](const dw::Transformer& other, double total) {
          double most = -1e9;
          for (const dw::BoundedLaw& law : laws)
            most = std::max(most, job.loss_under(law)(other, total) - job.loss_under(law)(model, tokens));
          return most;
        };
        const auto saved = [&](double band) {
          const EveryShape shapes(models_like(model, {1}, band), job.budget, 1);
          return 1 - shapes.cheapest(worse_by, 1e-12) / job.budget.flops;
        };
        CAPTURE(tokens, model.width, model.experts, laws.size());
        const double wasted = dw::wasted_share(laws, usual, model, tokens);
        CHECK(wasted > saved(1.1) - 0.05);
        CHECK(wasted < saved(1.5) + 0.05);
      };
      check_under({recipes[0]});
      check_under({recipes.begin(), recipes.end()});
    }
  }
}

TEST_CASE("models and configs print") {
  CHECK(dw::to_string(qwen3_moe.with_shared_experts(1).with_window(512)) ==
        "48 layers, width 2048, 32 heads of 128, 4 kv heads, feed-forward 768, 8 of 128 experts, 1 shared "
        "expert, window 512: 30.8B parameters in all");
  CHECK(dw::to_string(dw::families::gpt2) ==
        "12 layers, width 768, 12 heads, feed-forward 3072: 124M parameters in all");
  CHECK(dw::to_string(dw::Config{{{12.7e9, 1e9, 4e9}, 3, 5e20, 0, 4}, dw::families::mixtral, 1000}) ==
        "32 layers, width 4096, 32 heads, 8 kv heads, feed-forward 14336, 2 of 8 experts: 46.7B parameters "
        "in all\n"
        "1000 steps; N is 12.7B parameters, 4B tokens, 4 epochs: loss 3.000 for 5e20 FLOPs");
}
