// The library's advice under some laws, behind one interface. The rest of the commands is then compiled once,
// whatever the type of the laws.
#pragma once

#include <memory>

#include "question.hpp"

namespace commands {

using Sources = std::vector<dw::Source>;
using Mix = dw::Mix<std::vector<double>>;
using Tolerance = std::optional<double>;  ///< empty for the library's own choice

/// Each member is the library's function of the same name.
class Advisor {
 public:
  virtual ~Advisor() = default;

  /// One for each of the laws alone.
  virtual std::vector<std::shared_ptr<const Advisor>> each() const = 0;
  /// One nat, in the unit of the laws' losses.
  virtual double unit() const = 0;

  virtual double loss(const dw::Run& run) const = 0;
  virtual double loss(double params, const Mix& mix) const = 0;
  virtual double overfitting(const dw::Run& run) const = 0;
  virtual std::vector<double> overfitting(double params, const Mix& mix) const = 0;

  virtual dw::Plan safe_plan(const dw::Budget& budget, Tolerance tolerance) const = 0;
  virtual dw::Run safe_plan(const dw::Budget& budget, const Sources& sources, Tolerance tolerance,
                            Mix& mix) const = 0;
  virtual Mix best_mix(double params, const Sources& sources, double tokens) const = 0;
  virtual dw::Config configure(const dw::Budget& budget, const dw::Transformer& family,
                               const dw::Launch& launch, Tolerance tolerance) const = 0;
  virtual dw::NearBest near_best(const dw::Budget& budget, double tolerance) const = 0;
  /// Under the first law.
  virtual std::optional<dw::Plan> cheapest_plan(const dw::Target& target) const = 0;
  virtual double wasted_share(const dw::Budget& budget, const dw::Transformer& model,
                              double tokens) const = 0;
};

template <class Law>
class AdvisorOf final : public Advisor {
 public:
  AdvisorOf(std::vector<Law> laws, double unit) : known_{std::move(laws), unit} {}

  std::vector<std::shared_ptr<const Advisor>> each() const override {
    std::vector<std::shared_ptr<const Advisor>> alone;
    for (const Law& law : known_.laws)
      alone.emplace_back(std::make_shared<AdvisorOf>(std::vector{law}, unit()));
    return alone;
  }
  double unit() const override { return known_.unit; }

  double loss(const dw::Run& run) const override { return dw::loss(known_, run); }
  double loss(double params, const Mix& mix) const override { return dw::loss(known_, params, mix); }
  double overfitting(const dw::Run& run) const override { return dw::overfitting(known_, run); }
  std::vector<double> overfitting(double params, const Mix& mix) const override {
    return dw::overfitting(known_, params, mix);
  }

  dw::Plan safe_plan(const dw::Budget& budget, Tolerance tolerance) const override {
    return tolerance ? dw::safe_plan(known_, budget, *tolerance) : dw::safe_plan(known_, budget);
  }
  dw::Run safe_plan(const dw::Budget& budget, const Sources& sources, Tolerance tolerance,
                    Mix& mix) const override {
    const auto plan = tolerance ? dw::safe_plan(known_, budget, sources, *tolerance)
                                : dw::safe_plan(known_, budget, sources);
    mix = plan.mix;
    return plan.run;
  }
  Mix best_mix(double params, const Sources& sources, double tokens) const override {
    return dw::best_mix(known_, params, sources, tokens);
  }
  dw::Config configure(const dw::Budget& budget, const dw::Transformer& family, const dw::Launch& launch,
                       Tolerance tolerance) const override {
    return tolerance ? dw::configure(known_, budget, family, launch, *tolerance)
                     : dw::configure(known_, budget, family, launch);
  }
  dw::NearBest near_best(const dw::Budget& budget, double tolerance) const override {
    return dw::near_best(known_, budget, tolerance);
  }
  std::optional<dw::Plan> cheapest_plan(const dw::Target& target) const override {
    return dw::cheapest_plan(known_.laws.front(), target);
  }
  double wasted_share(const dw::Budget& budget, const dw::Transformer& model, double tokens) const override {
    return dw::wasted_share(known_, budget, model, tokens);
  }

 private:
  /// As much of a Calibration as planning reads, so that presets and pilots share one type.
  struct Known {
    std::vector<Law> laws;
    double unit;
  } known_;
};

}  // namespace commands
