#include <datawall/shares.hpp>
#include <functional>

#include "support/checks.hpp"
#include "support/random.hpp"

namespace {

using dw::presets::share_code;
using dw::presets::share_wikipedia;
using Rows = std::vector<dw::ShareObservation>;

/// From docs/shares.md, with the standard library's functions.
double by_hand(const dw::ShareLaw& law, const dw::ShareRun& run) {
  const double own = run.share * run.tokens;
  const double repeats = std::max(own / run.unique_tokens - 1, 0.0);
  const double effective =
      std::min(own, run.unique_tokens) * (1 - law.data_decay * std::expm1(-repeats / law.data_decay)) +
      law.worth * (run.tokens - own);
  const double scale = std::pow(effective / 1e9, law.alpha);
  return law.E + law.A / std::pow(run.params / 1e9, law.alpha) + law.B / scale +
         law.dilution * std::log(1.01 / (run.share + 0.01)) +
         law.M * std::log1p(law.harm * repeats * repeats * std::pow(run.share, law.relief) * run.params /
                            run.unique_tokens / scale);
}

dw::ShareRun random_run(testing::Random& random) {
  const double tokens = std::exp(random.uniform(19, 30));
  return {tokens / std::exp(random.uniform(0, 6)), tokens * std::exp(random.uniform(-9, 1)), tokens,
          random.uniform(0, 1)};
}

template <class Wanted>
Rows those(Rows rows, Wanted wanted) {
  rows.erase(std::remove_if(rows.begin(), rows.end(), std::not_fn(wanted)), rows.end());
  return rows;
}

constexpr dw::ShareLaw other_domain{1.4, 0.2, 0.3, 0.3, 0.2, 8, 0.12, 0.8, 0.003, 2.8};

/// Proxies of two sizes for 1B parameters on 20B tokens with a source of 500M, with noise of 0.2%.
Rows simulated() {
  testing::Random random(4);
  Rows rows;
  for (const double shrink : {8, 24}) {
    for (const dw::ShareRun& run : dw::proxy_runs(dw::calibrate_share({}), 1e9, 5e8, 2e10, shrink)) {
      rows.push_back({run.params, run.unique_tokens, run.tokens, run.share,
                      by_hand(other_domain, run) * random.uniform(0.997, 1.003)});
    }
  }
  return rows;
}

/// The measured loss at the chosen share, by straight lines between the shares that were run, less the
/// lowest.
double backtest(const std::string& name, const Rows& pilots, Rows large,
                const std::vector<dw::ShareLaw>& anchors) {
  const auto known = dw::calibrate_share(pilots, anchors);
  CHECK(known.converged);
  CHECK(known.outliers.empty());
  std::sort(large.begin(), large.end(), [](const auto& a, const auto& b) { return a.share < b.share; });
  dw::ShareRun run{large[0].params, large[0].unique_tokens, large[0].tokens};
  run.share = dw::best_share(known, run.params, run.unique_tokens, run.tokens);
  const auto above =
      std::find_if(large.begin() + 1, large.end(), [&](const auto& row) { return row.share >= run.share; });
  REQUIRE(above != large.end());
  const auto below = above - 1;
  const double got =
      below->loss + (above->loss - below->loss) * (run.share - below->share) / (above->share - below->share);
  double least = got;
  for (const auto& row : large) least = std::min(least, row.loss);
  const dw::Interval forecast = dw::forecast(known, run);
  WARN(name << ", " << pilots.size() << " runs, " << anchors.size() << " anchors: share " << run.share
            << ", regret " << got - least << ", loss " << got << ", forecast " << forecast);
  return got - least;
}

}  // namespace

TEST_CASE("the share law is its formula") {
  testing::Random random(1);
  for (int i = 0; i < 300; ++i) {
    dw::ShareRun run = random_run(random);
    if (i % 10 < 2) run.share = i % 10;
    CHECK_NEAR(dw::loss(share_code, run), by_hand(share_code, run), 1e-13);
    dw::ShareLaw harmless = share_code;
    harmless.M = 0;
    CHECK(std::abs(dw::overfitting(share_code, run) - by_hand(share_code, run) + by_hand(harmless, run)) <
          1e-12);
  }
  CHECK_TWICE(dw::overfitting(share_wikipedia, {1e9, 1e9, 2e10, 0.05}) == 0);
  CHECK_TWICE(dw::overfitting(share_wikipedia, {1e9, 1e9, 2e10, 1}) > 0.5);
  CHECK_TWICE(dw::loss(share_code, {1e9, dw::unlimited, 2e10, 0.5}) ==
              dw::loss(share_code, {1e9, 1e10, 2e10, 0.5}));
}

TEST_CASE("the best share and its range match brute force") {
  testing::Random random(2);
  auto known = dw::calibrate_share({});
  for (int i = 0; i < 90; ++i) {
    known.law = known.laws[static_cast<std::size_t>(i) % known.laws.size()];
    const dw::ShareRun run = random_run(random);
    const double most = std::min(2 * known.evidence.epochs * run.unique_tokens / run.tokens, 1.0);
    double least = dw::unlimited;
    for (int k = 0; k <= 2000; ++k)
      least = std::min(least, by_hand(known.law, run.with_share(most * std::exp(-k / 200.0))));
    const double best = dw::best_share(known, run.params, run.unique_tokens, run.tokens);
    const double reached = by_hand(known.law, run.with_share(best));
    CAPTURE(i, best, most);
    CHECK(best <= most * (1 + 1e-12));
    CHECK(reached <= least + 1e-9);
    const auto [low, high] = dw::near_best_shares(known, run.params, run.unique_tokens, run.tokens);
    CHECK(low < best);
    CHECK(best <= high);
    for (const double end : {low, high}) {
      const double gap = by_hand(known.law, run.with_share(end)) - reached;
      CHECK(gap < 0.01 + 1e-9);
      if (end > 0 && !near(end, most, 1e-9)) CHECK(gap > 0.01 - 1e-9);
    }
  }
}

TEST_CASE("proxy runs keep the target's epochs and its parameters for each unique token") {
  const auto known = dw::calibrate_share({});
  const double best = dw::best_share(known, 1e9, 5e8, 2e10);
  const std::vector<dw::ShareRun> runs = dw::proxy_runs(known, 1e9, 5e8, 2e10, 8);
  REQUIRE(runs.size() == 5);
  for (const dw::ShareRun& run : runs) {
    CHECK(run.tokens == 2.5e9);
    CHECK(run.tokens / run.unique_tokens == 40);
    CHECK(run.params / run.unique_tokens == 2);
  }
  CHECK(runs.front().share < best / 2);
  CHECK(runs.back().share > best * 1.5);
  CHECK(dw::proxy_runs(known, 1e9, 5e8, 2e10, 8, 1).at(0).share == best);
  CHECK(dw::to_string(runs[0].with_share(0.25)) ==
        "125M parameters, 2.5B tokens, 25% of them from a source of 62.5M: 10 epochs");
}

TEST_CASE("proxies find the best share of another domain, in any order and unit, past a diverged run") {
  Rows rows = simulated();
  dw::ShareRun run{1e9, 5e8, 2e10};
  double least = dw::unlimited;
  for (int k = 1; k <= 1000; ++k) least = std::min(least, by_hand(other_domain, run.with_share(k / 1000.0)));
  const auto share_from = [](const auto& known) { return dw::best_share(known, 1e9, 5e8, 2e10); };
  const auto known = dw::calibrate_share(rows);
  run.share = share_from(known);
  CHECK(by_hand(other_domain, run) < least + 0.005);
  CHECK(dw::forecast(known, run).low < by_hand(other_domain, run));
  CHECK(dw::forecast(known, run).high > by_hand(other_domain, run));
  CHECK_NEAR(dw::extrapolation(known, run).flops, 64, 1e-12);
  CHECK(dw::extrapolation(known, run).epochs == 1);

  std::reverse(rows.begin(), rows.end());
  CHECK(share_from(dw::calibrate_share(rows)) == run.share);
  for (auto& row : rows) row.loss *= 0.3;
  rows.push_back(rows[3].with_loss(2));
  const auto scaled = dw::calibrate_share(rows);
  CHECK(scaled.outliers == std::vector{rows.size() - 1});
  CHECK(by_hand(other_domain, run.with_share(share_from(scaled))) < least + 0.005);
}

TEST_CASE("bad input about shares is refused by name") {
  CHECK_REFUSED(dw::calibrate_share(Rows{{1e8, 1e8, 1e9, 0.3, 3}, {1e8, 1e8, 1e9, 30, 3}}),
                "share must be from 0 to 1, not 30 (at index 1)");
  CHECK_REFUSED(dw::calibrate_share(Rows{{1e8, 1e8, 1e9, 0.3, 0}}), "observed loss");
  CHECK_REFUSED(dw::calibrate_share({}, {}), "at least one anchor");
  dw::ShareLaw negative = share_code;
  negative.worth = -1;
  CHECK_REFUSED(dw::calibrate_share({}, {negative}), "worth must be");
  CHECK_REFUSED(dw::loss(share_code, {1e8, 1e8, 1e9, std::nan("")}), "share must be");
  const auto known = dw::calibrate_share({});
  CHECK_REFUSED(dw::best_share(known, 1e9, 0, 2e10), "unique_tokens must be");
  CHECK_REFUSED(dw::best_share({}, 1e9, 1e9, 2e10), "is empty");
  CHECK_REFUSED(dw::near_best_shares(known, 1e9, 1e9, 2e10, -1), "tolerance");
  CHECK_REFUSED(dw::proxy_runs(known, 1e9, 1e9, 2e10, 0.125), "shrink");
}

TEST_CASE("small public mixes choose the share of the largest", "[backtest]") {
  for (const bool is_code : {false, true}) {
    const std::string file = is_code ? "mix_code.csv" : "mix_wikipedia.csv";
    const Rows all = testing::public_runs(file).share_observations();
    const dw::Evidence listed = dw::preset_evidence(is_code ? share_code : share_wikipedia);
    CHECK_NEAR(listed.epochs, dw::evidence_of(all).epochs, 1e-3);
    CHECK_NEAR(listed.flops, dw::evidence_of(all).flops, 1e-3);
    const Rows large = those(all, [](const auto& row) { return row.tokens > 3e9; });
    for (const double most : {1e9, 4.7e8, 2.4e8}) {
      const Rows small = those(all, [=](const auto& row) { return row.tokens < most; });
      const std::string name = file + " under " + dw::format_count(most);
      CHECK(backtest(name, small, large, {is_code ? share_wikipedia : share_code}) < 0.015);
      CHECK(backtest(name, small, large, {share_wikipedia, share_code}) < 0.005);
      if (is_code) break;  // its small runs have one length
    }
  }
}
