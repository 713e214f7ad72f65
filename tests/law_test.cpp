#include <boost/multiprecision/cpp_bin_float.hpp>
#include <datawall/presets.hpp>

#include "support/checks.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace {

constexpr auto paper = dw::presets::muennighoff;
constexpr dw::Run first{6.34e9, 25e9, 242e9};
using Exact = boost::multiprecision::cpp_bin_float_50;

}  // namespace

TEST_CASE("the reference values") {
  CHECK_TWICE(near(dw::loss(paper, first), 2.2256440889984477));
  CHECK_TWICE(near(dw::loss(paper, dw::Run{8.67e9, 25e9, 178e9}), 2.2269634075087867));
  CHECK_TWICE(near(dw::effective_params(paper, first), 4840668243.94, 2e-12));
  CHECK_TWICE(near(dw::chinchilla_loss(paper.chinchilla, 6.34e9, dw::effective_tokens(25e9, 242e9)),
                   2.20747261321371, 3e-15));
  CHECK_TWICE(near(dw::loss_floor(paper, 25e9), 2.15590223709, 3e-12));
  CHECK_TWICE(near(dw::loss(dw::presets::lovelace_c4, dw::Run{5790104445, 25e9, 25e9 * 11.51389708}),
                   2.33400175131, 1e-10));
  CHECK_NEAR(dw::loss(testing::at_run_time(paper), testing::at_run_time(first)), 2.2256440889984477, 1e-15);
}

TEST_CASE("presets hold the published constants") {
  const auto is_exp_of = [](double constant, const char* log) {
    return constant == static_cast<double>(exp(Exact(log)));
  };
  CHECK(is_exp_of(paper.chinchilla.E, "0.6254804"));
  CHECK(is_exp_of(paper.chinchilla.A, "6.255414"));
  CHECK(is_exp_of(paper.chinchilla.B, "7.3049974"));
  const dw::Chinchilla hoffmann = dw::presets::hoffmann;
  CHECK(is_exp_of(hoffmann.E, "0.5267228"));
  CHECK(is_exp_of(hoffmann.A, "6.0073404"));
  CHECK(is_exp_of(hoffmann.B, "6.0179186"));
  // Chinchilla itself, 70B parameters on 1.4T tokens.
  const auto by_hand = [](double e, double a, double b, double alpha, double beta) {
    return e + a * std::pow(70e9, -alpha) + b * std::pow(1.4e12, -beta);
  };
  CHECK_NEAR(dw::chinchilla_loss(hoffmann, 70e9, 1.4e12),
             by_hand(hoffmann.E, hoffmann.A, hoffmann.B, 0.33917084, 0.2849083), 1e-15);
  CHECK_NEAR(dw::chinchilla_loss(dw::presets::hoffmann_rounded, 70e9, 1.4e12),
             by_hand(1.69, 406.4, 410.7, 0.34, 0.28), 1e-15);
  CHECK_NEAR(dw::chinchilla_loss(dw::presets::besiroglu, 70e9, 1.4e12),
             by_hand(1.81686, 482.00572, 2085.4342, 0.34781, 0.36585), 1e-15);
  CHECK_TWICE(
      near(dw::loss(dw::presets::muennighoff_data_only, first),
           dw::chinchilla_loss(paper.chinchilla, 6.34e9, dw::effective_tokens(25e9, 242e9, 2.9157212))));
}

TEST_CASE("the laws agree where nothing is in excess") {
  constexpr dw::Run modest{1e8, 25e9, 20e9};
  CHECK_TWICE(dw::loss(paper, modest) == dw::loss(paper.chinchilla, modest));
  CHECK_TWICE(dw::loss(dw::OverfitLaw{paper.chinchilla, 1, 0.5, 2, 0}, modest) ==
              dw::loss(paper.chinchilla, modest));
  CHECK_TWICE(dw::loss(dw::DecayLaw{paper.chinchilla, dw::no_decay, dw::no_decay}, first) ==
              dw::loss(paper.chinchilla, first));
  CHECK_TWICE(dw::loss(paper, modest.with_params(1e11)) >
              dw::loss(paper.chinchilla, modest.with_params(1e11)));
  CHECK_TWICE(dw::loss(paper, modest.with_unique_tokens(dw::unlimited)) == dw::loss(paper, modest));
  CHECK_TWICE(dw::loss_floor(paper, dw::unlimited) == paper.chinchilla.E);
  CHECK_TWICE(dw::loss_floor(dw::DecayLaw{paper.chinchilla, dw::no_decay, dw::no_decay}, 1e9) ==
              paper.chinchilla.E);
}

TEST_CASE("integer products do not overflow") {
  CHECK_TWICE(dw::tokens_for_steps(4800, 256, 2048) == 2516582400.0);
  CHECK_TWICE(dw::steps_for_tokens(2516582400, 256, 2048) == 4800);
  CHECK_TWICE(dw::training_flops(std::int64_t{1879048192}, std::int64_t{37580963840}) == 1470 * 0x1p58);
  CHECK_TWICE(dw::training_flops(dw::Run{}.with_params(2).with_unique_tokens(3U).with_tokens(5.F)) == 60);
}

TEST_CASE("a run of floats has a float loss") {
  constexpr auto run =
      dw::BasicRun<float>{}.with_params(1e8).with_unique_tokens(dw::unlimited).with_tokens(2e9);
  STATIC_CHECK(std::is_same_v<decltype(dw::loss(paper, run)), float>);
  CHECK_NEAR(dw::loss(paper, run), oracle::loss(paper, 1e8, 2e9, 2e9), 1e-7);
}

TEST_CASE("the decay law falls with size and tokens, toward its floor") {
  testing::Random random(4);
  for (int i = 0; i < 5000; ++i) {
    const dw::DecayLaw law = random.decay_law();
    const dw::Run run = random.run(law.data_decay);
    const double here = dw::loss(law, run) * (1 + 4e-15);
    CHECK(dw::loss(law, run.with_params(run.params * 1.5)) <= here);
    CHECK(dw::loss(law, run.with_tokens(run.tokens * 1.5)) <= here);
    CHECK(dw::loss_floor(law, run.unique_tokens) <= here);
    const auto limit = static_cast<double>(oracle::loss(law, 1e4000L, run.unique_tokens, 1e4000L));
    CHECK(oracle::ulps(dw::loss_floor(law, run.unique_tokens), limit) <= 8);
    CHECK(oracle::ulps(dw::effective_params(law, run),
                       oracle::effective_params(law, run.params, run.unique_tokens, run.tokens)) <=
          8 / law.chinchilla.alpha);
  }
}

TEST_CASE("the long double oracle agrees with 50 digits to a tenth of a double's last place") {
  using Fifty = oracle::Formulas<Exact>;
  const auto agree = [](oracle::Wide wide, const Exact& exact) {
    return abs(Exact(wide) / exact - 1) < 1.1e-17;
  };
  testing::Random random(5);
  for (int i = 0; i < 100; ++i) {
    const dw::DecayLaw decay = random.decay_law();
    const dw::OverfitLaw overfit = random.overfit_law();
    const auto [n, u, d] = random.run(decay.data_decay);
    CHECK(agree(oracle::effective(u, d, decay.data_decay), Fifty::effective(u, d, decay.data_decay)));
    CHECK(agree(oracle::loss(decay, n, u, d), Fifty::loss(decay, n, u, d)));
    CHECK(agree(oracle::loss(overfit, n, u, d), Fifty::loss(overfit, n, u, d)));
  }
}
