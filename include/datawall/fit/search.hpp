// The lowest minimum, from many seeded starts that are scaled to the runs.
#pragma once

#include "descent.hpp"

DATAWALL_BEGIN_DETAIL

/// SplitMix64 (Steele, Lea and Flood 2014). The standard distributions differ between libraries.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  double between(double low, double high) {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return low + (high - low) * (static_cast<double>((z ^ z >> 31) >> 11) * 0x1p-53);
  }

 private:
  std::uint64_t state_;
};

/// Random exponents and decays, with coefficients that share out the loss of the middle run.
template <class Law>
Law random_start(const Descent<Law>& descent, Law law, Random& random) {
  const Centre& centre = descent.centre;
  const auto constants = constants_of(law);
  const auto set = [&](std::size_t i, double value) {
    if (descent.free[i]) *constants[i] = clamped(value, descent.range(i).low, descent.range(i).high);
    return *constants[i];
  };
  const double alpha = set(Field::alpha, exp_of(random.between(-2, 0)));
  if (descent.tied) *constants[Field::beta] = alpha;
  const double beta = set(Field::beta, exp_of(random.between(-2, 0)));
  const double loss = exp_of(centre.loss);
  const double reducible =
      greater(loss - set(Field::E, exp_of(centre.least_loss) * random.between(0.2, 0.95)), 0.01 * loss);
  const double share = random.between(0.1, 0.9);
  set(Field::A, share * reducible * exp_of(alpha * centre.params));
  set(Field::B, (1 - share) * reducible * exp_of(beta * centre.tokens));
  if constexpr (std::is_same_v<Law, DecayLaw>) {
    set(Field::data_decay, exp_of(random.between(-1, 6)));
    set(Field::param_decay, exp_of(random.between(-1, 6)));
  } else if constexpr (std::is_same_v<Law, OverfitLaw>) {
    const double delta = set(Field::delta, random.between(0.3, 2));
    const double kappa = set(Field::kappa, random.between(0.3, 2));
    const double size =
        centre.repeated_params - set(Field::gamma, random.between(0.3, 1.5)) * centre.repeated_unique;
    set(Field::P, loss * exp_of(random.between(-8, -2) - delta * centre.repeats - kappa * size));
  }
  return law;
}

/// The law with each constant that ran off brought back to where the runs can move it.
template <class Law>
Law revived(const Descent<Law>& descent, const Law& law) {
  Descent<Law> runaways = descent;
  for (std::size_t i = 0; i < size_of<Law>; ++i) {
    runaways.free[i] = descent.free[i] && (value_of(law, i) <= descent.range(i).low ||
                                           value_of(law, i) >= descent.range(i).high);
  }
  Random random(0);
  return random_start(runaways, law, random);
}

template <class Law>
bool is_lower(const Minimum<Law>& a, const Minimum<Law>& b) {
  return a.objective < b.objective;
}

/// Whether some constant differs by more than a few percent.
template <class Law>
bool differs(const Law& a, const Law& b) {
  for (std::size_t i = 0; i < size_of<Law>; ++i) {
    const double x = value_of(a, i);
    const double y = value_of(b, i);
    if (magnitude(x - y) > (i == Field::A || i == Field::B ? 0.25 : 0.05) * greater(x, y)) return true;
  }
  return false;
}

inline constexpr double rough_tolerance = 1e-6;
inline constexpr double fine_tolerance = 1e-13;
/// Minima within this factor of the lowest are its rivals.
inline constexpr double rival_factor = 1.01;

/// A minimum, and the constants that did not run off on the way to it.
template <class Law>
struct Settled : Minimum<Law> {
  std::array<bool, size_of<Law>> free;
};

/// Sends each constant to an end of its range if that is no worse, and descends again with it held there.
template <class Law>
Settled<Law> with_runaways_settled(Descent<Law> descent, const Sample& sample, Minimum<Law> minimum) {
  for (std::size_t i = 0; i < size_of<Law>; ++i) {
    const Range& range = descent.range(i);
    for (const double end : {range.at_high, range.at_low}) {
      if (!descent.free[i]) continue;
      Law law = minimum.law;
      *constants_of(law)[i] = end;
      law = descent.moved(law, {});
      if (!sample.admits(law)) continue;
      const double at_end = sample.sums(law, published_huber).objective;
      if (!(at_end <= minimum.objective * (1 + 1e-9) + 1e-28)) continue;
      descent.free[i] = false;
      // One that has no effect at all keeps its value.
      if (at_end != minimum.objective || range.logarithmic)
        minimum = descent.from(law, sample, fine_tolerance);
    }
  }
  return {minimum, descent.free};
}

/// Distinct minima, the lowest first. `few` is a part of the runs, on which the starts are tried.
template <class Law>
std::vector<Minimum<Law>> search(const Descent<Law>& descent, const Law& held, const Sample& few,
                                 const Sample& all) {
  constexpr int starts = std::is_same_v<Law, Chinchilla> ? 12 : 96;
  Random random(0);
  std::vector<Minimum<Law>> rough;
  for (int i = 0; i < starts; ++i) {
    Law start = random_start(descent, held, random);
    // A wide Huber zone smooths the way. Half go without, because it also hides the narrow minima.
    if (i % 2 == 0) start = descent.from(start, few, 1e-3, 0.03).law;
    rough.push_back(descent.from(start, few, rough_tolerance));
  }
  // Then from the best so far, with about half of its constants drawn again.
  for (int i = 0; i < (std::is_same_v<Law, Chinchilla> ? 0 : 64); ++i) {
    const Law best = std::min_element(rough.begin(), rough.end(), is_lower<Law>)->law;
    Descent<Law> some = descent;
    for (bool& free : some.free) free = free && random.between(0, 1) < 0.5;
    rough.push_back(descent.from(random_start(some, best, random), few, rough_tolerance));
  }
  std::stable_sort(rough.begin(), rough.end(), is_lower<Law>);

  std::vector<Minimum<Law>> found;
  std::vector<Law> tried;
  for (const Minimum<Law>& candidate : rough) {
    if (candidate.objective > rough.front().objective * 1.05 || tried.size() == 8) break;
    const auto is_other = [&](const Law& law) { return differs(law, candidate.law); };
    if (!std::all_of(tried.begin(), tried.end(), is_other)) continue;
    tried.push_back(candidate.law);
    found.push_back(descent.from(candidate.law, all, fine_tolerance));
  }
  std::stable_sort(found.begin(), found.end(), is_lower<Law>);
  return found;
}

DATAWALL_END_DETAIL
