// Results as JSON. Every value is a finite number or a boolean, so there is no text to escape.
#pragma once

#include <datawall/configure.hpp>
#include <iomanip>
#include <sstream>

namespace support {

inline std::string json_of(const datawall::Plan& plan) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::setprecision(17) << R"({"params": )" << plan.run.params << R"(, "tokens": )" << plan.run.tokens
      << R"(, "epochs": )" << plan.epochs << R"(, "loss": )" << plan.loss << R"(, "flops": )" << plan.flops
      << '}';
  return out.str();
}

inline std::string json_of(const datawall::Transformer& model) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::boolalpha << std::setprecision(17) << R"({"layers": )" << model.layers << R"(, "width": )"
      << model.width << R"(, "heads": )" << model.heads << R"(, "kv_heads": )" << model.kv_heads
      << R"(, "feed_forward": )" << model.feed_forward << R"(, "vocabulary": )" << model.vocabulary
      << R"(, "context": )" << model.context << R"(, "experts": )" << model.experts
      << R"(, "active_experts": )" << model.active_experts << R"(, "gated": )" << model.gated
      << R"(, "tied": )" << model.tied << R"(, "biases": )" << model.biases << R"(, "learned_positions": )"
      << model.learned_positions << R"(, "total_params": )" << datawall::count_params(model)
      << R"(, "flops_per_token": )" << datawall::flops_per_token(model) << '}';
  return out.str();
}

}  // namespace support
