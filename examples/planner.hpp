// What to train with this compute and this many unique tokens.
#pragma once

#include <algorithm>
#include <cmath>
#include <datawall/presets.hpp>
#include <datawall/print_config.hpp>
#include <iostream>

namespace planning {
namespace dw = datawall;

struct Request {
  dw::Budget budget;
  std::optional<dw::Transformer> family;  ///< without one, a token costs 6N
  double tokens_per_step = 0;
  double tolerance = dw::default_tolerance;
};

/// The least and the most of some changes of loss.
struct Nats {
  double least = dw::unlimited, most = -dw::unlimited;

  void add(double nats) { least = (std::min)(least, nats), most = (std::max)(most, nats); }

  std::string text() const {
    const auto digits = [](double nats) {
      std::ostringstream out;
      out << std::fixed << std::showpos << std::setprecision(2) << (nats < 0.005 && nats > -0.005 ? 0 : nats);
      return out.str();
    };
    return digits(least) + (digits(least) == digits(most) ? "" : " to " + digits(most));
  }
};

/// The safe plan under some presets, and the reasons for it.
template <class Law>
class Advice {
 public:
  Advice(const Request& request, std::vector<Law> laws, std::vector<std::string> names)
      : request_(request), laws_(std::move(laws)), names_(std::move(names)) {
    if (request.family)
      config =
          dw::configure(laws_, request.budget, *request.family, request.tokens_per_step, request.tolerance);
    plan = config ? dw::Plan(*config) : dw::safe_plan(laws_, request.budget, request.tolerance);
  }

  std::string text() const {
    std::ostringstream out;
    out << std::fixed << std::setprecision(3);
    show_plan(out);
    Nats regret, more_data, more_compute;
    const dw::Budget& budget = request_.budget;
    for (std::size_t i = 0; i < laws_.size(); ++i) {
      const Law& law = laws_[i];
      out << names_[i] << " expects a loss of " << dw::loss(law, plan.run) << ", with "
          << dw::overfitting(law, plan.run) << " from overfitting; this is "
          << dw::extrapolation(law, plan.run) << ".\n";
      const double best = best_loss(law, budget);
      regret.add(dw::loss(law, plan.run) - best);
      more_data.add(best_loss(law, budget.with_unique_tokens(2 * budget.unique_tokens)) - best);
      more_compute.add(best_loss(law, budget.with_flops(2 * budget.flops)) - best);
    }
    show_limit(out, more_data, more_compute);
    if (!config) show_rivals(out);
    show_caveats(out, regret.most);
    return out.str();
  }

  dw::Plan plan;
  std::optional<dw::Config> config;

 private:
  double best_loss(const Law& law, const dw::Budget& budget) const {
    return config ? dw::configure(law, budget, *request_.family, request_.tokens_per_step).loss
                  : dw::plan(law, budget).loss;
  }

  void show_plan(std::ostream& out) const {
    out << "Train " << plan.run << ": " << dw::format_count(plan.flops) << " FLOPs, "
        << dw::format_count(100 * plan.flops / request_.budget.flops) << "% of the budget.\n\n";
    if (!config) {
      out << "That is the cheapest of the " << (laws_.size() > 1 ? "safest" : "best") << " runs, which have "
          << dw::near_best(laws_, request_.budget, request_.tolerance) << ".\n";
      return;
    }
    const dw::Transformer& model = config->model;
    const double cost = dw::flops_per_token(model);
    out << "  Model:  " << model << "\n          vocabulary " << model.vocabulary
        << (model.tied ? " (tied)" : " (untied)") << ", context " << model.context
        << "\n  Steps:  " << config->steps << " of " << std::llround(request_.tokens_per_step)
        << " tokens\n  Cost:   " << dw::format_count(cost) << " FLOPs a token, or "
        << dw::format_count(cost / plan.run.params) << "·N. The laws' N has one vocabulary matrix"
        << (model.experts > 1 ? ", and only the active experts" : "") << ".\n\n";
  }

  static void show_limit(std::ostream& out, const Nats& data, const Nats& compute) {
    const char* limit = data.least + data.most < compute.least + compute.most ? "Data is" : "Compute is";
    if (data.least > -0.005 && compute.least > -0.005) limit = "Neither data nor compute is";
    out << limit << " the limit. Twice the unique tokens would change the best loss by " << data.text()
        << ", and twice the compute by " << compute.text() << ".\n";
  }

  void show_rivals(std::ostream& out) const {
    const auto compare = [&](const char* name, const dw::Run& run) {
      Nats change;
      for (const Law& law : laws_) change.add(dw::loss(law, run) - dw::loss(law, plan.run));
      out << name << run << " (" << change.text() << ")\n";
    };
    const dw::Budget& budget = request_.budget;
    out << "\nFor comparison, with the change in loss that "
        << (laws_.size() > 1 ? "the recipes expect" : names_[0] + " expects") << ":\n";
    compare("  The paper's law:  ", dw::plan(dw::presets::muennighoff, budget).run);
    compare("  Chinchilla:       ", dw::chinchilla_optimum(dw::presets::besiroglu, budget.flops)
                                        .with_unique_tokens(budget.unique_tokens));
  }

  /// Only those that would change what to do.
  void show_caveats(std::ostream& out, double regret) const {
    if (laws_.size() > 1 && regret > request_.tolerance + 0.04) {
      out << "\nThe recipes disagree here, and this plan gives up as much as " << std::setprecision(2)
          << regret << " nats to be safe under both. A few pilot runs would tell which is like yours.\n";
    }
    const dw::Extrapolation beyond =
        dw::extrapolation(dw::presets::bounded_c4, plan.run);  // its runs went furthest
    if (beyond.params > 5 || beyond.flops > 30)
      out << "\nNo public run comes near this one. Check the plan with pilot runs of your own before you "
             "spend "
             "the budget.\n";
    if (plan.run.params < 5e6)
      out << "\nThis is smaller than any model that was measured, so do not rely on it.\n";
    if (config && config->model.experts > 1)
      out << "\nNo preset was fitted on a mixture of experts. This takes it for a dense model of its active "
             "size, which may overfit less.\n";
    if (config && config->steps < 1000)
      out << "\nThe laws know nothing of batch size, and so few steps may not reach their loss. Try fewer "
             "tokens a step.\n";
  }

  Request request_;
  std::vector<Law> laws_;
  std::vector<std::string> names_;
};

inline Advice<dw::BoundedLaw> under_recipes(const Request& request) {
  using namespace dw::presets;
  return {request, {recipes.begin(), recipes.end()}, {recipe_names.begin(), recipe_names.end()}};
}

}  // namespace planning

inline void planner(double flops = 1e22, double unique_tokens = 25e9) {
  const auto budget = datawall::Budget{}.with_flops(flops).with_unique_tokens(unique_tokens);
  std::cout << planning::under_recipes({budget, std::nullopt}).text();
}
