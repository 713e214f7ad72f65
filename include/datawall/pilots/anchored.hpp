// Fits that are pulled towards anchors: the likeliest law, plausible ones, and the runs that diverged.
#pragma once

#include "calibration.hpp"

DATAWALL_BEGIN_DETAIL

/// `indices` are in order.
template <class Row>
std::vector<Row> without(const std::vector<Row>& rows, const std::vector<std::size_t>& indices) {
  std::vector<Row> kept;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!std::binary_search(indices.begin(), indices.end(), i)) kept.push_back(rows[i]);
  }
  return kept;
}

/// The residual from an anchor that the healthy runs have, even if they are the fewer. Each run's is tried,
/// and pays for what it leaves to explain. Runs often diverge, to at most five times their loss, so a worse
/// run costs little and a better one much, unless it is so far off that it was mistyped. A unit other than
/// nats costs too.
inline double healthy_level(const std::vector<double>& residuals) {
  const auto cost_of = [](double gap, double most) { return lesser(16 * gap * gap, most); };
  Probe best{0, unlimited};
  for (std::size_t i = 0; i < residuals.size(); i += residuals.size() / 20 + 1) {
    const double level = residuals[i];
    double cost = cost_of(level, level < 0 ? 6 : 2.5);
    for (const double other : residuals)
      cost += cost_of(other - level, is_within(other - level, 0, 1.6) ? 5 : 1);
    if (cost < best.value) best = {level, cost};
  }
  return best.at;
}

template <class Law>
class Anchored {
 public:
  using Row = RowOf<Law>;
  static constexpr std::size_t size = size_of<Law>, room = room_for<Law>, draws = 2 * pairs_of_laws;
  static constexpr double usual_noise = 0.01;

  explicit Anchored(std::vector<Law> anchors) : anchors_(std::move(anchors)), model_(anchors_[0], {}) {
    for (std::size_t i = 0; i < size; ++i) model_.wanted[i] = widths_[i] > 0;
  }

  /// The indices of the runs that are well above, or far below, a fit that is too stiff to bend to them. It
  /// is made on the runs near the healthy level, as it would follow a majority of diverged ones.
  std::vector<std::size_t> suspects(const std::vector<Row>& rows) {
    if (rows.size() < 2) return {};
    const std::vector<Row> some = thinned(rows);
    const std::vector<double> misses = residuals_of(anchors_[0], some);
    const double level = healthy_level(misses);
    const std::vector<Row> trusted = without(some, outliers_of(some, misses, level - 0.4, level + ln2));
    if (trusted.empty()) return {};
    Sample<room> few(model_, trusted, 0.3 / static_cast<double>(trusted.size()));
    const Found found = likeliest(few, trusted, 1e-4);
    const auto odd = outliers_of(rows, residuals_of(law_at(found.point, found.unit), rows), -0.1, ln2);
    return odd.size() < rows.size() ? odd : std::vector<std::size_t>{};
  }

  /// From sorted rows, all of which are trusted.
  Calibration<Law> fitted(std::vector<Row> rows) {
    Calibration<Law> known{anchors_[0], {anchors_[0]}, {}, {}, usual_noise, true, std::move(rows), {}};
    if (known.runs.empty()) {
      for (const Law& anchor : anchors_) known.evidence = joined(known.evidence, evidence_behind(anchor));
      for (const Point<room>& centre : drawn_centres({})) known.laws.push_back(law_at(centre, 1));
      return known;
    }
    const auto stride = static_cast<double>(stride_for(known.runs.size()));
    const std::vector<Row> some = thinned(known.runs);
    Sample<room> few(model_, some, stride);
    Found best = likeliest(few, some, 1e-5);
    Sample<room> all(model_, known.runs);
    for (double& observed : all.log_observed) observed -= ln(best.unit);
    best = {descent().from(best.point, all, 1e-9), best};
    known.law = known.laws[0] = law_at(best.point, best.unit);
    known.unit = best.unit;
    known.converged = best.converged;
    known.evidence = evidence_of(known.runs);
    known.noise = noise_of(known);
    known.basis = basis_of(known);

    // Each refit has another centre and other noise, so the laws differ where the runs leave room.
    const std::vector<double> observed = few.log_observed;
    const auto centres = drawn_centres(best);
    for (std::size_t k = 0; k < draws; ++k) {
      Random random(k / 2);
      const double noise = (k % 2 == 0 ? known.noise : -known.noise) / std::sqrt(stride);
      for (std::size_t i = 0; i < observed.size(); ++i)
        few.log_observed[i] = observed[i] + noise * half_step(random);
      model_.centres = centres[k];
      known.laws.push_back(law_at(descent().from(best.point, few, 1e-4).point, best.unit));
    }
    if constexpr (std::is_same_v<Law, BoundedLaw>) {
      // This form's harm levels off, so all those laws may favour a thousand epochs, or a giant model. In one
      // more, harm comes later and grows further, and a few runs cannot explain away the cost of size.
      Law wary = anchors_[0];
      wary.E = best.point[0], wary.data_decay *= 20, wary.harm *= 20, wary.oversize *= 3;
      few.log_observed = observed;
      pull_to(descent().moved(point_of(wary), {}), best);
      for (const char* firm : {"E", "A", "B", "alpha", "oversize", "gamma", "kappa"})
        model_.pulls[place_of(model_.ranges, firm)] *= 400;
      known.laws.push_back(law_at(descent().from(model_.centres, few, 1e-4).point, best.unit));
    }
    return known;
  }

 private:
  /// One way to read the runs: as like this anchor's, in this unit, within `breadth` times the usual widths.
  struct Reading {
    const Law* anchor = nullptr;
    double unit = 1, breadth = 1;
  };
  struct Found : Minimum<room>, Reading {};

  /// About normal, with a deviation of a half. A safe plan heeds the worst of the laws, and the worst of 32
  /// is then about one width out: plausible, where two widths would make every plan timid.
  static double half_step(Random& random) {
    double sum = 0;
    for (int i = 0; i < 3; ++i) sum += random.between(-0.5, 0.5);
    return sum;
  }

  Descent<room> descent() const { return {&model_, model_.wanted}; }
  Law law_at(Point<room> point, double unit) const {
    for (std::size_t i = 0; i < size; ++i) point[i] *= in_unit_[i] ? unit : 1;
    return with_constants<Law>(point);
  }

  /// In a unit far from nats, the constants that are in it, such as the floor, are doubly in doubt.
  double width(std::size_t i, const Reading& reading) const {
    return widths_[i] * reading.breadth * (in_unit_[i] && magnitude(ln(reading.unit)) > 0.5 ? 2 : 1);
  }

  void pull_to(const Point<room>& centre, const Reading& reading) {
    model_.centres = centre;
    for (std::size_t i = 0; i < size; ++i)
      model_.pulls[i] = widths_[i] > 0 ? pull_weight / std::pow(width(i, reading), 2) : 0;
  }

  /// The lowest minimum from any anchor, with the losses taken as nats or as bits. Or else the runs are
  /// unlike the anchors': in another unit, or on text with another floor, such as code. Then the unit is the
  /// one that they suggest, and the widths are doubled, which has to fit much better to win. It leaves the
  /// model centred on the best anchor, and the sample in the best unit.
  Found likeliest(Sample<room>& sample, const std::vector<Row>& rows, double tolerance) {
    const std::vector<double> observed = sample.log_observed;
    const auto use = [&](const Reading& reading) {
      pull_to(point_of(*reading.anchor), reading);
      for (std::size_t i = 0; i < observed.size(); ++i)
        sample.log_observed[i] = observed[i] - ln(reading.unit);
    };
    Found best{{{}, unlimited, false, {}}, {}};
    for (const Law& anchor : anchors_) {
      const double suggested = has_unit_ ? exp_of(-median(residuals_of(anchor, rows))) : 1;
      const double own = is_within(suggested, 0.8, 1.2) ? 1 : suggested;
      for (const Reading& reading :
           std::array<Reading, 3>{{{&anchor, 1, 1}, {&anchor, log2e, 1}, {&anchor, own, 2}}}) {
        if (magnitude(ln(reading.unit / suggested)) > (has_unit_ ? ln2 : 0)) continue;
        use(reading);
        const Point<room> smoothed = descent().from(model_.centres, sample, 1e-3, 0.03).point;
        Found found{descent().from(smoothed, sample, tolerance), reading};
        found.objective += reading.breadth > 1 ? 5 * pull_weight : 0;
        if (found.objective < best.objective) best = found;
      }
    }
    require(is_finite(best.objective), "the law gives these runs no finite loss");
    use(best);
    return best;
  }

  /// In opposite pairs about each anchor in turn, so that chance does not shift their middle.
  std::array<Point<room>, draws> drawn_centres(const Reading& reading) const {
    std::array<Point<room>, draws> centres;
    Random random(draws);
    Point<room> step{};
    for (std::size_t k = 0; k < draws; ++k) {
      centres[k] = point_of(anchors_[k / 2 % anchors_.size()]);
      for (std::size_t i = 0; i < size; ++i) {
        step[i] = k % 2 == 0 ? width(i, reading) * half_step(random) : -step[i];
        const Range& range = model_.ranges[i];
        if (widths_[i] > 0) centres[k][i] = clamped(centres[k][i] * exp_of(step[i]), range.low, range.high);
      }
    }
    return centres;
  }

  /// From the mean miss. The fit passes through about five runs, and three more count as missed by 1%.
  static double noise_of(const Calibration<Law>& known) {
    double misses = 0;
    for (const double miss : residuals_of(known.law, known.runs)) misses += magnitude(miss);
    const double spare = greater(static_cast<double>(known.runs.size()) - 5, 0);
    return greater((1.25 * misses + 3 * usual_noise) / (spare + 3), 1e-3);
  }

  std::vector<Law> anchors_;
  Point<room> widths_ = widths_of(anchors_[0]);
  std::array<bool, room> in_unit_ = constants_in_unit(anchors_[0]);
  bool has_unit_ = in_unit_ != std::array<bool, room>{};
  Model<room> model_;
};

/// A suspect is set aside if it is far from the forecast from the other runs. That forecast is wide where
/// repetition may harm, so a run that really overfits is kept.
template <class Law, class Row>
Calibration<Law> calibrated(const std::vector<Row>& given, std::vector<Law> anchors) {
  require(!anchors.empty(), "a calibration needs at least one anchor");
  Anchored<Law> anchored(std::move(anchors));
  const std::vector<Row> rows = sorted(given);
  std::vector<std::size_t> aside = anchored.suspects(rows);
  Calibration<Law> known = anchored.fitted(without(rows, aside));
  const auto is_expected = [&](std::size_t i) {
    const Interval expected = forecast_of(known, run_of(rows[i]), 5);
    return is_within(rows[i].loss, lesser(expected.low, expected.estimate / 2),
                     greater(expected.high, 1.15 * expected.estimate));
  };
  for (int round = 0; round < 3; ++round) {
    const auto cleared = std::remove_if(aside.begin(), aside.end(), is_expected);
    if (cleared == aside.end()) break;
    aside.erase(cleared, aside.end());
    known = anchored.fitted(without(rows, aside));
  }
  for (std::size_t i = 0; i < given.size() && !aside.empty(); ++i) {
    if (!std::binary_search(known.runs.begin(), known.runs.end(), given[i], is_before<Row>))
      known.outliers.push_back(i);
  }
  return known;
}

DATAWALL_END_DETAIL
