// Each built-in law's faster ways, held to its formula. `Unhooked` has the formula and nothing else.
#include <datawall/batch.hpp>
#include <datawall/presets.hpp>

#include "support/budgets.hpp"
#include "support/checks.hpp"
#include "support/oracle.hpp"
#include "support/own_laws.hpp"
#include "support/paths.hpp"

namespace {

template <class Law>
struct Unhooked : Law {};

template <class Law>
void check_hooks(const Law& law, testing::Random& random) {
  const Unhooked<Law> plain{law};
  for (int i = 0; i < 20; ++i) {
    const dw::Run run = random.run();
    const double harm = dw::detail::checked_law(plain).loss(run.params, run.unique_tokens, run.tokens);
    if (harm < 1e99) CHECK_NEAR(dw::loss(law, run), dw::loss(plain, run), 5e-15);
  }

  const double unique = random.scale(1e8, 1e12);
  const std::array params{random.scale(1e6, 1e9), random.scale(1e9, 1e12)};
  const std::array tokens{unique / 3, unique, unique * random.scale(1, 1000)};
  std::array<double, 6> grid{};
  dw::batch::loss_grid(law, params, unique, tokens, grid);
  for (std::size_t i = 0; i < grid.size(); ++i)
    CHECK_NEAR(grid[i], dw::loss(plain, dw::Run{params[i / 3], unique, tokens[i % 3]}), 5e-15);

  const dw::Budget budget = testing::random_budget(random);
  CHECK_NEAR(dw::plan(law, budget).loss, dw::plan(plain, budget).loss, 1e-9);
}

template <class Law>
void check_recorded(const Law& law) {
  for (const bool has_tables : {false, true}) {
    dw::detail::Program<double> wide;
    dw::detail::Program<float> narrow;
    CHECK(dw::detail::record(wide, law, has_tables));
    CHECK(dw::detail::record(narrow, law, has_tables));
  }
}

/// Its formula reads a variable that is not one of its constants.
double outside = 1;
template <class C = double>
struct Impure {
  C A;
  template <class X>
  X loss(X params, X /*unique*/, X /*tokens*/) const {
    return outside + A / params;
  }
  template <class F>
  constexpr void constants(F&& each) {
    each("A", A, 1, 10);
  }
};

/// Its recording has no constant 0, and adds to the first slot.
template <class C = double>
struct ScaledSum : Impure<C> {
  template <class X>
  X loss(X params, X /*unique*/, X tokens) const {
    return 1 + this->A * (params + tokens);
  }
};

}  // namespace

TEST_CASE("each hook agrees with its law's formula") {
  testing::Random random(21);
  for (int i = 0; i < 100; ++i) {
    CAPTURE(i);
    check_hooks(random.chinchilla(), random);
    check_hooks(random.decay_law(), random);
    check_hooks(random.overfit_law(), random);
  }
}

TEST_CASE("closed forms agree with the search") {
  using namespace dw::presets;
  const Unhooked<dw::DecayLaw> paper{muennighoff};
  CHECK_NEAR(dw::loss_floor(muennighoff, 25e9), dw::loss_floor(paper, 25e9), 1e-10);
  CHECK_NEAR(dw::loss_floor(hoffmann, 25e9), dw::loss_floor(Unhooked<dw::Chinchilla>{hoffmann}, 25e9), 1e-10);
  CHECK_NEAR(dw::chinchilla_optimum(muennighoff, 1e22).params, dw::chinchilla_optimum(paper, 1e22).params,
             1e-4);
  CHECK_NEAR(dw::suited_params(muennighoff, 25e9, 4), dw::suited_params(paper, 25e9, 4), 1e-3);
  CHECK(dw::is_data_constrained(paper, dw::Budget{1e22, 25e9}));
}

TEST_CASE("ordinary formulas run on vectors") {
  using namespace dw::presets;
  check_recorded(hoffmann), check_recorded(muennighoff), check_recorded(muennighoff_data_only);
  check_recorded(dw::DecayLaw{besiroglu, 15, 5}), check_recorded(lovelace_c4);
  check_recorded(dw::OverfitLaw{besiroglu, 0.01, 0.5, 0.9, 0.7});
  check_recorded(bounded_c4), check_recorded(bounded_dolma);
  check_recorded(own::joint), check_recorded(own::fading), check_recorded(own::harm);
}

TEST_CASE("a float batch is right where a part of the formula is too small for a float") {
  constexpr dw::DecayLaw law{{0.16, 29, 1e4, 0.059, 0.103}, 4e5, 5e4};
  std::vector<float> out(100);
  testing::on_every_path([&](const char*) {
    dw::batch::loss(law, 4e24, 3.0, 2e23, out);
    CHECK_NEAR(out[0], oracle::loss(law, 4e24, 3, 2e23), 1e-6);
    constexpr dw::OverfitLaw steep{{1.4, 5e4, 5e4, 0.13, 0.13}, 6e-5, 3, 0.1, 2.97};
    dw::batch::loss(steep, 2e12, 2.6e11, 3.7e12, out);
    CHECK_NEAR(out[0], oracle::loss(steep, 2e12, 2.6e11, 3.7e12), 1e-6);
  });
}

TEST_CASE("a kept recording is not used once anything in the formula has changed") {
  std::vector<double> out(100);
  for (const double value : {1.0, 2.0}) {
    outside = value;
    dw::batch::loss(Impure<>{4}, 8.0, 1.0, 1.0, out);
    CHECK(out.back() == value + 0.5);
  }
}

TEST_CASE("a scaled sum keeps both of its terms") {
  std::vector<double> out(100);
  testing::on_every_path([&](const char*) {
    dw::batch::loss(ScaledSum<>{{2}}, 8.0, 1.0, 3.0, out);
    CHECK(out.back() == 23);
  });
}
