// Fits that are pulled towards anchors: the likeliest law, plausible ones, and the runs that diverged.
#pragma once

#include "calibration.hpp"

DATAWALL_BEGIN_DETAIL

template <class Law>
class Anchored {
 public:
  using Row = RowOf<Law>;
  static constexpr std::size_t size = size_of<Law>;
  static constexpr std::size_t draws = 32;
  static constexpr double usual_noise = 0.01;

  explicit Anchored(std::vector<Law> anchors)
      : anchors_(std::move(anchors)), prior_(anchors_[0]), model_(anchors_[0], held()) {
    for (std::size_t i = 0; i < size; ++i) {
      if (model_.wanted[i]) model_.pulls[i] = pull_weight / (prior_.widths[i] * prior_.widths[i]);
    }
  }

  /// Whether each run is well above, or far below, a fit that is too stiff to bend to it. A mix with none of
  /// its source is expected to be.
  std::vector<bool> suspects(const std::vector<Row>& rows) {
    if (rows.size() < 2) return std::vector<bool>(rows.size());
    Sample<size> few(model_, rows, stride_for(rows.size()));
    for (double& weight : few.weights) weight *= 0.3 / few.runs;
    const Found found = likeliest(few, rows, 1e-4);
    const Law stiff = law_at(found.point, found.unit);
    std::vector<bool> odd;
    odd.reserve(rows.size());
    for (const Row& row : rows)
      odd.push_back(tokens_drawn(run_of(row)) > 0 &&
                    !is_within(row.loss / loss(stiff, run_of(row)), 0.5, 1.1));
    return std::count(odd.begin(), odd.end(), false) > 0 ? odd : std::vector<bool>(rows.size());
  }

  /// From sorted rows, all of which are trusted.
  Calibration<Law> fitted(std::vector<Row> rows) {
    Calibration<Law> known{anchors_[0], {}, {}, {}, usual_noise, true, std::move(rows), {}};
    if (known.runs.empty()) {
      for (const Law& anchor : anchors_) known.evidence = joined(known.evidence, evidence_behind(anchor));
      known.laws = {known.law};
      for (const Point<size>& centre : drawn_centres()) known.laws.push_back(law_at(centre, 1));
      return known;
    }
    const std::size_t stride = stride_for(known.runs.size());
    Sample<size> few(model_, known.runs, stride);
    for (double& weight : few.weights) weight *= static_cast<double>(stride);
    Found best = likeliest(few, known.runs, 1e-5);
    Sample<size> all(model_, known.runs);
    for (double& observed : all.log_observed) observed -= ln(best.unit);
    best = {descent().from(best.point, all, 1e-9), best.unit};
    known.law = law_at(best.point, best.unit);
    known.unit = best.unit;
    known.converged = best.converged;
    known.evidence = evidence_of(known.runs);
    known.noise = noise_of(known);
    known.basis = basis_of(known, prior_);

    // Each refit has another centre and other noise, so the laws differ where the runs leave room.
    known.laws = {known.law};
    const std::vector<double> observed = few.log_observed;
    const std::vector<Point<size>> centres = drawn_centres();
    for (std::size_t k = 0; k < draws; ++k) {
      Random random(k / 2);
      const double noise = (k % 2 == 0 ? known.noise : -known.noise) / std::sqrt(static_cast<double>(stride));
      for (std::size_t i = 0; i < observed.size(); ++i)
        few.log_observed[i] = observed[i] + noise * half_step(random);
      model_.centres = centres[k];
      known.laws.push_back(law_at(descent().from(best.point, few, 1e-4).point, best.unit));
    }
    if constexpr (has_wary<Law>) {
      model_.centres = descent().moved(point_of(Hooks<Law>::wary(anchors_[0])), {});
      few.log_observed = observed;
      known.laws.push_back(law_at(descent().from(model_.centres, few, 1e-4).point, best.unit));
    }
    return known;
  }

 private:
  struct Found : Minimum<size> {
    double unit;
  };

  /// About normal, with a deviation of a half. A safe plan heeds the worst of the laws, and the worst of 32
  /// is then about one width out: plausible, where two widths would make every plan timid.
  static double half_step(Random& random) {
    const double first = random.between(-1, 1);
    const double second = random.between(-1, 1);
    return (first + second + random.between(-1, 1)) / 2;
  }

  FitOptions held() const {
    FitOptions options;
    const auto list = constants_of(anchors_[0]);
    for (std::size_t i = 0; i < size; ++i) {
      if (prior_.widths[i] == 0) options.held.push_back({list[i].name, list[i].value});
    }
    return options;
  }

  Descent<size> descent() const { return {&model_, model_.wanted}; }
  Law law_at(const Point<size>& point, double unit) const {
    return with_constants<Law>(prior_.scaled(point, unit));
  }

  static double unit_of(const Law& anchor, const std::vector<Row>& rows) {
    std::vector<double> ratios;
    ratios.reserve(rows.size());
    for (const Row& row : rows) ratios.push_back(row.loss / loss(anchor, run_of(row)));
    return median(std::move(ratios));
  }

  /// The lowest minimum from any anchor, with the losses taken as nats, as bits, or in the unit that the runs
  /// suggest. The last needs more evidence, because it gives up what the anchor knows of the floor. It leaves
  /// the model centred on that anchor, and the sample in that unit.
  Found likeliest(Sample<size>& sample, const std::vector<Row>& rows, double tolerance) {
    const std::vector<double> observed = sample.log_observed;
    const auto use = [&](double unit) {
      for (std::size_t i = 0; i < observed.size(); ++i) sample.log_observed[i] = observed[i] - ln(unit);
    };
    Found best{{{}, unlimited, false}, 1};
    Point<size> centre{};
    for (const Law& anchor : anchors_) {
      const double suggested = unit_of(anchor, rows);
      const std::pair<double, double> units[] = {{1, 0}, {log2e, 0}, {suggested, 1}};
      for (const auto& [unit, doubt] : units) {
        if (prior_.has_unit ? magnitude(ln(unit / suggested)) > ln2 : unit != 1) continue;
        use(unit);
        model_.centres = point_of(anchor);
        const Point<size> smoothed = descent().from(model_.centres, sample, 1e-3, 0.03).point;
        Found found{descent().from(smoothed, sample, tolerance), unit};
        found.objective += doubt * pull_weight;
        if (found.objective < best.objective) best = found, centre = model_.centres;
      }
    }
    require(is_finite(best.objective), "the law gives these runs no finite loss");
    model_.centres = centre;
    use(best.unit);
    return best;
  }

  /// In opposite pairs about each anchor in turn, so that chance does not shift their middle.
  std::vector<Point<size>> drawn_centres() const {
    std::vector<Point<size>> centres;
    Random random(draws);
    for (std::size_t pair = 0; pair < draws / 2; ++pair) {
      Point<size> step{};
      for (std::size_t i = 0; i < size; ++i) step[i] = prior_.widths[i] * half_step(random);
      for (const double sign : {1, -1}) {
        Point<size> centre = point_of(anchors_[pair % anchors_.size()]);
        for (std::size_t i = 0; i < size; ++i) {
          const Range& range = model_.ranges[i];
          if (model_.wanted[i])
            centre[i] = clamped(centre[i] * exp_of(sign * step[i]), range.low, range.high);
        }
        centres.push_back(centre);
      }
    }
    return centres;
  }

  /// From the mean miss. The fit passes through about five runs, and three more count as missed by 1%.
  static double noise_of(const Calibration<Law>& known) {
    double misses = 0;
    for (const Row& row : known.runs) misses += magnitude(ln(loss(known.law, run_of(row)) / row.loss));
    const double spare = greater(static_cast<double>(known.runs.size()) - 5, 0);
    return greater((1.25 * misses + 3 * usual_noise) / (spare + 3), 1e-3);
  }

  std::vector<Law> anchors_;
  Prior<Law> prior_;
  Model<size> model_;
};

/// A suspect has diverged if it is far above the forecast from the runs that are not suspect. That forecast
/// is wide where repetition may harm, so a run that really overfits is kept. One far below it was recorded
/// wrongly.
template <class Law, class Row>
Calibration<Law> calibrated(Span<const Row> given, std::vector<Law> anchors) {
  require(!anchors.empty(), "a calibration needs at least one anchor");
  Anchored<Law> anchored(std::move(anchors));
  const std::vector<Row> rows = sorted(given);
  std::vector<bool> aside = anchored.suspects(rows);
  const auto rows_with = [&](bool mark) {
    std::vector<Row> some;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (aside[i] == mark) some.push_back(rows[i]);
    }
    return some;
  };
  Calibration<Law> known = anchored.fitted(rows_with(false));
  for (int round = 0; round < 3; ++round) {
    const std::vector<bool> before = aside;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!aside[i]) continue;
      const Interval expected = forecast_of(known, run_of(rows[i]), 5);
      aside[i] = !is_within(rows[i].loss, lesser(expected.low, expected.estimate / 2),
                            greater(expected.high, 1.15 * expected.estimate));
    }
    if (aside == before) break;
    known = anchored.fitted(rows_with(false));
  }
  const std::vector<Row> diverged = rows_with(true);
  for (std::size_t i = 0; i < given.length; ++i) {
    if (std::binary_search(diverged.begin(), diverged.end(), checked_row(given[i]), is_before<Row>))
      known.outliers.push_back(i);
  }
  return known;
}

DATAWALL_END_DETAIL
