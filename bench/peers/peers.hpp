// What the library is timed against. Each peer is compiled apart, with its own flags, and checks no input.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <datawall/law.hpp>
#include <variant>
#include <vector>

#include "support/own_laws.hpp"

namespace peers {

enum class Formula { effective, marginal, chinchilla, decay, overfit };

/// A law's constants, with everything that does not depend on the run worked out beforehand.
struct Problem {
  Formula formula;
  datawall::DecayLaw decay;
  datawall::OverfitLaw overfit;
  double power = decay.chinchilla.beta / decay.chinchilla.alpha;  ///< U_N = scale * U_D^power
  double scale = std::pow(decay.chinchilla.A / decay.chinchilla.B / power, 1 / decay.chinchilla.alpha);
  bool prepared =
      true;  ///< if not, the libm loop works out `scale` for every run, as a function of a law would
};

using OwnLaw = std::variant<own::Joint<>, own::Fading<>, own::Harm<>, own::Bounded<>>;

template <class T>
struct Arrays {
  const T *params, *unique, *tokens;
  T* out;
  std::size_t size;
};

/// Counts that are not arrays of doubles.
template <class T>
struct Columns {
  std::vector<T> params, unique, tokens;
};
using Unconverted = std::variant<Columns<std::int64_t>, Columns<float>, std::vector<datawall::Run>>;

struct Peer {
  void (*doubles)(const Problem&, Arrays<double>);
  void (*floats)(const Problem&, Arrays<float>);
  void (*own_doubles)(const OwnLaw&, Arrays<double>) = nullptr;
  void (*own_floats)(const OwnLaw&, Arrays<float>) = nullptr;
  void (*converting)(const Problem&, const Unconverted&, datawall::Span<double> out) = nullptr;

  void operator()(const Problem& problem, Arrays<double> arrays) const { doubles(problem, arrays); }
  void operator()(const Problem& problem, Arrays<float> arrays) const { floats(problem, arrays); }
  void operator()(const OwnLaw& law, Arrays<double> arrays) const { own_doubles(law, arrays); }
  void operator()(const OwnLaw& law, Arrays<float> arrays) const { own_floats(law, arrays); }
};

/// The xsimd peers need a size that is a multiple of 256. A `copy` reads and writes the arrays, with no
/// maths.
extern const Peer libm, libmvec, xsimd_native, xsimd_avx2, xsimd_sse2, copy;

double brent_params(const Problem& problem, double flops, double unique);

/// The lowest loss among the runs that spend the whole budget, and among all that it affords.
double brent_loss(const OwnLaw& law, double flops, double unique);
double nested_brent_loss(const OwnLaw& law, double flops, double unique);

/// The objective at which Ceres stops. `runs.out` has the observed losses.
double ceres_objective(const OwnLaw& start, Arrays<double> runs);

/// A fit of the bounded law whose constants' logarithms are pulled to `centre`, over `widths`.
struct Pulled {
  datawall::BoundedLaw law;
  double objective;
};
Pulled ceres_pulled(const datawall::BoundedLaw& start, const datawall::BoundedLaw& centre,
                    const double* widths, Arrays<double> runs, double tolerance);

}  // namespace peers
