#include <algorithm>
#include <datawall/mix.hpp>
#include <numeric>

#include "support/checks.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace {

constexpr std::array two{dw::Source{10}, dw::Source{20}};

template <class Values>
constexpr bool are(const Values& got, std::initializer_list<double> expected, double relative = 1e-15) {
  std::size_t i = 0;
  for (const double value : expected) {
    if (!near(got[i++], value, relative)) return false;
  }
  return i == got.size();
}

constexpr dw::Source capped(double size, double epochs) { return dw::Source{size}.with_max_epochs(epochs); }

std::vector<dw::Source> random_sources(testing::Random& random, std::size_t count) {
  std::vector<dw::Source> sources(count);
  for (dw::Source& source : sources) {
    source.unique_tokens = random.scale(1e6, 1e12);
    if (random.chance(0.7)) source.worth = random.chance(0.1) ? 0 : random.scale(0.1, 10);
    if (random.chance(0.5)) source.decay = count < 100 ? random.decay() : random.scale(1, 100);
    if (random.chance(0.5)) source.max_epochs = random.scale(0.2, 20);
  }
  sources[0].max_epochs = dw::unlimited;
  return sources;
}

/// The problem is concave, so a mix is best if no source with room values a token more than one that has any.
void check_optimal(const std::vector<dw::Source>& sources, double tokens,
                   const dw::Mix<std::vector<double>>& earlier = {}) {
  const auto mix = dw::best_mix(sources, tokens, earlier);
  oracle::Wide best_with_room = 0;
  oracle::Wide worst_in_use = 1e300;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const oracle::Wide value =
        sources[i].worth * oracle::marginal(sources[i].unique_tokens, mix.tokens[i],
                                            sources[i].decay == dw::law_decay ? 15.4 : sources[i].decay);
    if (mix.epochs[i] < sources[i].max_epochs && mix.phase_weights[i] < sources[i].max_share)
      best_with_room = std::max(best_with_room, value);
    if (mix.phase_weights[i] > sources[i].min_share) worst_in_use = std::min(worst_in_use, value);
    if (sources.size() > 100) continue;
    CHECK(mix.phase_weights[i] >= sources[i].min_share);
    CHECK(mix.phase_weights[i] <= sources[i].max_share);
  }
  CHECK(best_with_room <= worst_in_use * (1 + 1e-9L) + 1e-4000L);
  CHECK(!mix.over_cap);
  CHECK_NEAR(std::accumulate(mix.tokens.begin(), mix.tokens.end(), 0.0L), earlier.total_tokens + tokens,
             1e-15);
}

}  // namespace

TEST_CASE("weights become tokens and epochs") {
  constexpr auto even = dw::blend(two, {1, 1}, 30);
  CHECK_TWICE(are(even.epochs, {1.5, 0.75}));
  CHECK_TWICE(are(even.weights, {0.5, 0.5}));
  CHECK_TWICE(even.most_repeated == 0);
  CHECK_TWICE(!even.over_cap);
  CHECK_NEAR(even.effective_tokens, oracle::effective(10, 15, 15.4) + 15, 1e-15);
  CHECK_NEAR(even.marginal_value[0], oracle::marginal(10, 15, 15.4), 1e-15);
  CHECK(dw::blend(std::vector(two.begin(), two.end()), std::vector{1, 1}, 30).effective_tokens ==
        even.effective_tokens);

  constexpr std::array gpt3{capped(410e9, 1), capped(19e9, 3), capped(12e9, 2), capped(55e9, 1),
                            capped(3e9, 4)};
  constexpr auto mix = dw::blend(gpt3, {60, 22, 8, 8, 3}, 300e9);
  CHECK_TWICE(near(mix.epochs[1], 3.44, 1e-3));
  CHECK_TWICE(mix.most_repeated == 1);
  CHECK_TWICE(*mix.over_cap == 1);
}

TEST_CASE("exposure adds up over phases") {
  constexpr auto annealed = dw::blend(two, {0, 1}, 25, dw::blend(two, {1, 1}, 30));
  CHECK_TWICE(are(annealed.epochs, {1.5, 2}));
  CHECK_TWICE(annealed.total_tokens == 55);
  CHECK_TWICE(annealed.most_repeated == 1);
}

TEST_CASE("unimax is as even as the caps allow") {
  constexpr std::array sizes{capped(100, 1), capped(200, 1), capped(300, 1), capped(400, 1), capped(500, 1)};
  CHECK_TWICE(are(dw::unimax(sizes, 1000).tokens, {100, 200, 700. / 3, 700. / 3, 700. / 3}));
  CHECK_TWICE(are(dw::unimax(sizes, 1500).epochs, {1, 1, 1, 1, 1}));
  CHECK_TWICE(are(dw::unimax(two, 0).tokens, {0, 0}));
  CHECK_REFUSED(dw::unimax(sizes, 1600), "they allow 1500 tokens, 100 short of 1600");
}

TEST_CASE("sources that tie share in proportion to size") {
  CHECK_TWICE(are(dw::best_mix(two, 15).tokens, {5, 10}));
  CHECK_TWICE(are(dw::best_mix(two, 90).tokens, {30, 60}));
  CHECK_TWICE(are(dw::best_mix(std::array{capped(10, 0.2), two[1], two[0]}, 17).tokens, {2, 10, 5}));
  CHECK_TWICE(are(dw::best_mix(std::array{two[0], two[1].with_decay(dw::no_decay)}, 100).tokens, {10, 90}));
  CHECK_TWICE(
      are(dw::best_mix(std::array{capped(5, 2), two[0].with_worth(0), two[1].with_worth(0)}, 100).tokens,
          {10, 30, 60}));
  CHECK_TWICE(are(dw::best_mix(std::array{two[0].with_worth(2), two[1]}, 12).tokens, {12, 0}));
}

TEST_CASE("the best mix equalises worth times marginal value, and adds up") {
  testing::Random random(9);
  for (int i = 0; i < 3000; ++i) {
    CAPTURE(i);
    check_optimal(random_sources(random, static_cast<std::size_t>(random.uniform(1, 12))),
                  random.scale(1e6, 1e14));
  }
  check_optimal(random_sources(random, 100'000), 2e16);
}

TEST_CASE("the best mix keeps to limits on shares, and follows an earlier phase") {
  testing::Random random(10);
  for (int i = 0; i < 1000; ++i) {
    CAPTURE(i);
    auto sources = random_sources(random, static_cast<std::size_t>(random.uniform(2, 8)));
    const double tokens = random.scale(1e6, 1e14);
    const auto earlier =
        dw::unimax(std::vector(sources.begin(), sources.end() - 1), tokens * random.scale(0.1, 10));
    for (dw::Source& source : sources) {
      if (source.max_epochs == dw::unlimited && random.chance(0.5))
        source.min_share = random.uniform(0, 0.12);
      if (&source != sources.data() && random.chance(0.5)) source.max_share = random.uniform(0.12, 0.6);
    }
    check_optimal(sources, tokens);
    check_optimal(sources, tokens, earlier);
  }
}

TEST_CASE("limits on shares hold, or are refused by name") {
  constexpr std::array discounted{dw::Source{2000}, dw::Source{200, 0.98}.with_min_share(0.1)};
  CHECK_TWICE(dw::best_mix(discounted, 700).weights[1] == 0.1);
  CHECK_TWICE(
      are(dw::unimax(std::array{two[0].with_max_share(0.1), two[0].with_min_share(0.5), two[1]}, 100).tokens,
          {10, 50, 40}));
  CHECK_TWICE(are(dw::best_mix(std::array{two[0].with_min_share(0.2), two[1]}, 15).tokens, {5, 10}));
  const auto mix = [](dw::Source a, dw::Source b) { return dw::best_mix(std::array{a, b}, 100); };
  const dw::Source any{10};
  CHECK_REFUSED(mix(any, any.with_min_share(-0.1)), "min_share must be from 0 to 1, not -0.1 (at index 1)");
  CHECK_REFUSED(mix(any, any.with_max_share(50)), "max_share must be from 0 to 1, not 50");
  CHECK_REFUSED(mix(any, any.with_min_share(0.5).with_max_share(0.4)), "min_share conflicts with max_share");
  CHECK_REFUSED(mix(any.with_min_share(0.6), any.with_min_share(0.6)), "min_share adds up to 1.2");
  CHECK_REFUSED(mix(any.with_max_share(0.4), any.with_max_share(0.4)), "max_share adds up to 0.8");
  CHECK_REFUSED(mix(any, capped(10, 2).with_min_share(0.5)),
                "min_share conflicts with max_epochs: it needs 50 tokens, but 20");
  CHECK_REFUSED(mix(any.with_max_share(0.5), capped(10, 2)),
                "max_share conflicts with max_epochs: together they allow 70");
}

TEST_CASE("a source may join in a later phase") {
  constexpr auto first = dw::blend(std::array{capped(10, 4)}, {1}, 30);
  constexpr auto later = dw::best_mix(std::array{capped(10, 4), capped(5, 4)}, 30, first);
  CHECK_TWICE(are(later.epochs, {4, 4}));
  CHECK_TWICE(are(later.phase_weights, {1. / 3, 2. / 3}));
  CHECK_TWICE(are(dw::blend(two, {1, 3}, 20, first).tokens, {35, 15}));
  CHECK_REFUSED(dw::best_mix(later.sources, 31, first), "they allow 30 tokens, 1 short of 31");
  CHECK_REFUSED(dw::best_mix(first.sources, 1, later), "1 sources, but 2 in the earlier phase");
}

TEST_CASE("every source over its cap is reported") {
  CHECK_TWICE(
      are(dw::blend(std::array{capped(10, 1), capped(10, 5), capped(5, 4)}, {1, 1, 1}, 90).epochs_over_cap,
          {2, 0, 2}));
}

TEST_CASE("sampling with replacement misses some of a source") {
  for (const double draws : {1e-20, 1e-9, 0.3, 1.0, 4.0, 1e6})
    CHECK_NEAR(dw::expected_unique_tokens(1e9, draws * 1e9),
               -1e9L * std::expm1(-static_cast<long double>(draws)), 1e-15);
  CHECK_TWICE(dw::expected_unique_tokens(dw::unlimited, 5) == 5);
  CHECK_TWICE(dw::expected_unique_tokens(5, dw::unlimited) == 5);
  CHECK_REFUSED(dw::expected_unique_tokens(0, 5), "unique");
}

TEST_CASE("importances outside 0 to 1, or adding up to more, are refused by name") {
  const auto mix = [](double a, double b) {
    return dw::blend(std::array{two[0].with_importance(a), two[1].with_importance(b)}, {1, 1}, 30);
  };
  for (const double wrong : {-0.1, 1.5, 30.0, std::nan(""), HUGE_VAL, -HUGE_VAL})
    CHECK_REFUSED(mix(0, wrong), "importance must be from 0 to 1");
  CHECK_REFUSED(mix(0.6, 0.5), "importance adds up to 1.1");
  CHECK(mix(0.7, 0.3).sources[1].importance == 0.3);
}
