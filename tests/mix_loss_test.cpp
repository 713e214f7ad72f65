// A mix's loss: its formula, and that the way its sources are listed cannot move it.
#include <datawall/presets.hpp>

#include "support/checks.hpp"
#include "support/mixes.hpp"
#include "support/oracle.hpp"
#include "support/own_laws.hpp"

namespace {

using dw::presets::recipes;
using Sources = std::vector<dw::Source>;

/// From docs/mixes.md, for sources with no decay of their own, of which one at least has no importance.
oracle::Wide by_hand(const dw::BoundedLaw& law, double params, const Sources& sources,
                     const std::vector<double>& tokens) {
  using oracle::Wide;
  const auto effective = [&](std::size_t i) {
    return oracle::effective(sources[i].unique_tokens, tokens[i], law.data_decay);
  };
  Wide useful = 0;
  Wide all = 0;
  Wide rest = 0;
  Wide stated = 0;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const double size = sources[i].worth * sources[i].unique_tokens;
    useful += sources[i].worth * effective(i), all += size;
    sources[i].importance >= 0 ? stated += sources[i].importance : rest += size;
  }
  Wide sum = 0;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const dw::Source& source = sources[i];
    const bool is_stated = source.importance >= 0;
    const Wide size = source.worth * source.unique_tokens;
    const Wide p = is_stated ? source.importance : (1 - stated) * size / rest;
    const Wide q = source.worth * effective(i) / useful;
    const Wide k = useful / effective(i);
    const Wide z =
        is_stated ? 0.1L : 0.1L * stated + 0.01L * (1 - stated) * std::cbrt(1e12L / (useful + 1e8L));
    const Wide e = is_stated ? 0.001L : 0.01L * size / all;
    const Wide kind = is_stated ? 1 : rest / source.unique_tokens;
    const Wide harm = oracle::loss(law, params, kind * source.unique_tokens, kind * tokens[i]) -
                      oracle::loss(law, params, kind * effective(i), kind * effective(i));
    sum += q * oracle::loss(law, params, k * source.unique_tokens, k * tokens[i]) +
           z * ((p + e) * std::log((p + e) / (q + e)) + q - p) +
           p * (is_stated ? 1 - q : stated) * std::max(harm, 0.0L);
  }
  return sum;
}

/// One source is the plain run. Beside another, it can be cut up, or joined by a speck, to no effect.
template <class Law>
constexpr bool ignores_listing(const Law& law, std::uint64_t seed) {
  testing::Random random(seed);
  const double params = random.scale(1e7, 1e11);
  const dw::Source whole{random.scale(1e8, 1e12)};
  const double tokens = whole.unique_tokens * random.scale(0.1, 100);
  const auto loss = [&](const auto& sources, std::initializer_list<double> weights) {
    return dw::loss(law, params, dw::blend(sources, weights, tokens));
  };
  const double plain = dw::loss(law, dw::Run{params, whole.unique_tokens, tokens});
  const double part = random.uniform(0.01, 0.99);
  const auto [first, second] = testing::cut_up(whole, part);
  dw::Source other{whole.unique_tokens * random.scale(0.01, 100), random.scale(0.3, 3)};
  if (random.chance(0.5)) other.importance = random.uniform();
  const double weight = random.scale(0.1, 10);
  const double beside = loss(std::array{whole, other}, {1, weight});
  return near(loss(std::array{whole}, {1}), plain, 1e-12) &&
         near(loss(std::array{whole.with_importance(part)}, {1}), plain, 1e-12) &&
         near(loss(std::array{first, second}, {part, 1 - part}), plain, 1e-12) &&
         near(loss(std::array{second, other, first}, {1 - part, weight, part}), beside, 1e-12) &&
         near(loss(std::array{whole, other, dw::Source{10, 2}}, {1, weight, 10 / tokens}), beside, 1e-4);
}

}  // namespace

TEST_CASE("a mix's loss is its formula") {
  testing::Random random(12);
  for (int i = 0; i < 300; ++i) {
    const dw::BoundedLaw law = random.bounded_law();
    const double params = random.scale(1e7, 1e11);
    Sources sources(3);
    for (dw::Source& source : sources) {
      source = {random.scale(1e7, 1e12), random.scale(0.2, 4)};
      if (&source != sources.data() && random.chance(0.5)) source.importance = random.uniform(0, 0.5);
    }
    const auto mix = dw::blend(sources, {1, random.scale(0.01, 10), 0.1}, random.scale(1e8, 1e13));
    CHECK_NEAR(dw::loss(law, params, mix), by_hand(law, params, sources, mix.tokens), 1e-12);
  }
}

TEST_CASE("how sources are listed does not move the loss, under any law") {
  testing::Random random(11);
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    for (const auto& law : recipes) CHECK(ignores_listing(law, seed));
    CHECK(ignores_listing(random.bounded_law(), seed));
    CHECK(ignores_listing(dw::presets::besiroglu, seed));
    CHECK(ignores_listing(dw::presets::muennighoff, seed));
    CHECK(ignores_listing(dw::presets::lovelace_c4, seed));
    CHECK(ignores_listing(own::harm, seed));
    CHECK(ignores_listing(own::joint, seed));
  }
  static_assert(ignores_listing(recipes, 1) && ignores_listing(recipes, 2));
  static_assert(ignores_listing(own::harm, 3) && ignores_listing(own::joint, 4));

  const auto hundred = dw::blend(Sources(100, {1e6}), std::vector<double>(100, 1), 3.16e9);
  CHECK_NEAR(dw::loss(recipes, 756e6, hundred), dw::loss(recipes, dw::Run{756e6, 1e8, 3.16e9}), 1e-12);
}

TEST_CASE("the loss does not jump when a first importance is stated") {
  const auto loss = [](const dw::Source& small) {
    return dw::loss(recipes, 1e9, dw::blend(Sources{{2e10}, {1e9, 0.8}, small}, {1, 0.3, 1e-6}, 3e10));
  };
  CHECK_NEAR(loss(dw::Source{2e4}.with_importance(1e-6)), loss(dw::Source{2e4}), 1e-6);
}

TEST_CASE("a speck does not take the importance that is left") {
  constexpr dw::Source web = dw::Source{1e12}.with_importance(0.5);
  constexpr dw::Source language = dw::Source{2e10}.with_importance(0.1);
  constexpr auto two = dw::blend(std::array{web, language}, {5, 1}, 2e11);
  constexpr auto three = dw::blend(std::array{web, language, dw::Source{1000}}, {5, 1, 0}, 2e11);
  CHECK_TWICE(near(dw::loss(recipes, 7e9, three), dw::loss(recipes, 7e9, two), 1e-6));
}

TEST_CASE("each source's overfitting is that of its own run, and several laws give the highest") {
  constexpr auto mix = dw::blend(std::array{dw::Source{15e12, 0.5}, dw::Source{500e6}}, {1948, 52}, 2e12);
  constexpr auto linear = dw::presets::lovelace_c4;
  CHECK_TWICE(dw::overfitting(linear, 8e9, mix)[0] == 0);
  CHECK_TWICE(near(dw::overfitting(linear, 8e9, mix)[1], linear.P * 103 * 8e9 / 500e6, 1e-14));
  CHECK_TWICE(dw::overfitting(recipes, 8e9, mix)[1] == dw::overfitting(recipes, dw::Run{8e9, 500e6, 52e9}));
  CHECK(dw::loss(recipes, 8e9, mix) ==
        std::max({dw::loss(recipes[0], 8e9, mix), dw::loss(recipes[1], 8e9, mix),
                  dw::loss(recipes[2], 8e9, mix)}));
  CHECK_REFUSED(dw::loss(linear, 0, mix), "params must be finite and above 0");
  CHECK_REFUSED(dw::loss(linear, 1e9, dw::blend(mix.sources, {1, 1}, 0)),
                "a mix's effective tokens must be finite and above 0");
}

TEST_CASE("a source's worth and decay set its effective tokens in the loss") {
  constexpr auto paper = dw::presets::muennighoff;
  CHECK_TWICE(near(dw::loss(paper, 6.34e9, dw::blend(std::array{dw::Source{25e9}}, {1}, 242e9)),
                   2.2256440889984477, 1e-14));  // from its authors
  const auto mix = dw::blend(std::array{dw::Source{10e9, 2, 5}}, {1}, 40e9);
  CHECK_NEAR(dw::loss(paper.chinchilla, 7e9, mix),
             oracle::loss(paper.chinchilla, 7e9, 1, 2 * oracle::effective(10e9, 40e9, 5)), 1e-14);
}
