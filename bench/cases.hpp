// The formulas and inputs of the races.
#pragma once

#include <datawall/presets.hpp>
#include <map>
#include <stdexcept>
#include <vector>

#include "peers/peers.hpp"
#include "support/random.hpp"

namespace bench {

namespace dw = datawall;

struct Case {
  const char* name;
  peers::Problem problem;
};

inline constexpr auto paper = dw::presets::muennighoff;
inline constexpr auto lovelace = dw::presets::lovelace_c4;
inline constexpr dw::DecayLaw uneven{dw::presets::besiroglu, 15.4, 5.3};

inline std::vector<Case> cases() {
  using peers::Formula;
  return {{"Decay α=β", {Formula::decay, paper, {}}},
          {"Decay α≠β", {Formula::decay, uneven, {}}},
          {"Chinchilla", {Formula::chinchilla, uneven, {}}},
          {"Overfit", {Formula::overfit, {lovelace.chinchilla, 1, 1}, lovelace}},
          {"Effective tokens", {Formula::effective, paper, {}}},
          {"Marginal value", {Formula::marginal, paper, {}}}};
}

enum class Shape { plain, shifted, staggered, saturated };

/// N from 1e7 to 1e11, U from 1e8 to 1e12, and 0.3 to 100 epochs. Saturated runs have 1e3 to 1e5 epochs.
/// Shifted arrays all start one element into a cache line, and staggered ones each at another place.
template <class T>
peers::Arrays<T> arrays(std::size_t size, Shape shape = Shape::plain) {
  static std::map<std::pair<std::size_t, Shape>, std::vector<T>> made;
  const std::size_t stride = (size / 1024 + 1) * 1024 + 256 / sizeof(T) + (shape == Shape::staggered ? 1 : 0);
  std::vector<T>& memory = made[{size, shape}];
  const bool fill = memory.empty();
  memory.resize(4 * stride + 64);
  T* first = memory.data() + (64 - reinterpret_cast<std::uintptr_t>(memory.data()) % 64) / sizeof(T);
  if (shape == Shape::shifted || shape == Shape::staggered) ++first;
  testing::Random random(size);
  for (std::size_t i = 0; fill && i < size; ++i) {
    first[i] = static_cast<T>(random.scale(1e7, 1e11));
    first[stride + i] = static_cast<T>(random.scale(1e8, 1e12));
    const double epochs = shape == Shape::saturated ? random.scale(1e3, 1e5) : random.scale(0.3, 100);
    first[2 * stride + i] = first[stride + i] * static_cast<T>(epochs);
  }
  return {first, first + stride, first + 2 * stride, first + 3 * stride, size};
}

/// A contender that gets another answer is not timing the same thing.
template <class T, class Work>
Work checked(const peers::Problem& problem, peers::Arrays<T> at, Work work) {
  T expected = 0;
  peers::libm(problem, peers::Arrays<T>{at.params, at.unique, at.tokens, &expected, 1});
  at.out[0] = -1;
  work();
  if (std::abs(at.out[0] - expected) > T(1e-4) * expected + T(1e-30))
    throw std::logic_error("contenders disagree");
  return work;
}

template <class Law, class T>
void call_loss(const Law& given, peers::Arrays<T> at) {
  const Law law = given;  // as in the peers, a copy cannot alias `out`
  for (std::size_t i = 0; i < at.size; ++i)
    at.out[i] = dw::loss(law, dw::BasicRun<T>{at.params[i], at.unique[i], at.tokens[i]});
}

/// The same formula by one scalar call a run.
template <class T>
void call_singly(const peers::Problem& problem, peers::Arrays<T> at) {
  const double decay = problem.decay.data_decay;
  switch (problem.formula) {
    case peers::Formula::effective:
      for (std::size_t i = 0; i < at.size; ++i)
        at.out[i] = dw::effective_tokens(at.unique[i], at.tokens[i], decay);
      return;
    case peers::Formula::marginal:
      for (std::size_t i = 0; i < at.size; ++i)
        at.out[i] = dw::marginal_value(at.unique[i], at.tokens[i], decay);
      return;
    case peers::Formula::chinchilla:
      return call_loss(problem.decay.chinchilla, at);
    case peers::Formula::decay:
      return call_loss(problem.decay, at);
    case peers::Formula::overfit:
      return call_loss(problem.overfit, at);
  }
}

template <class T>
inline constexpr const char* type_name = sizeof(T) == 8 ? ", double" : ", float";

}  // namespace bench
