// A table for cling at its default settings, once datawall.hpp is in.
// The libm loop is as one would type it into a cell.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <vector>

#include "calls.hpp"
#include "figure.hpp"

inline void in_cling() {
  namespace dw = datawall;
  const auto law = dw::presets::muennighoff;
  const std::size_t size = 1'000'000;
  std::vector<double> memory(4 * size);
  double* const n = memory.data();
  double* const u = n + size;
  double* const d = u + size;
  double* const out = d + size;
  for (std::size_t i = 0; i < size; ++i) {
    n[i] = 1e7 * std::pow(1e4, static_cast<double>(i * 7919 % 1000) / 1000);
    u[i] = 1e8 * std::pow(1e4, static_cast<double>(i * 104729 % 997) / 997);
    d[i] = 0.3 * u[i] * std::pow(300, static_cast<double>(i * 1299709 % 991) / 991);
  }
  const auto nanoseconds = [](std::size_t items, auto work) {
    double best = 1e300;
    for (int i = 0; i < 5; ++i) {
      const auto start = std::chrono::steady_clock::now();
      work();
      best = std::min(
          best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
    }
    return best / static_cast<double>(items);
  };
  const dw::Chinchilla c = law.chinchilla;
  const double scale = std::pow(c.A / c.B, 1 / c.alpha);
  const double libm = nanoseconds(size, [&] {
    for (std::size_t i = 0; i < size; ++i) {
      const double seen = u[i] < d[i] ? u[i] : d[i];
      const double fresh = scale * seen < n[i] ? scale * seen : n[i];
      const double params =
          fresh * (1 + law.param_decay * (1 - std::exp((1 - n[i] / fresh) / law.param_decay)));
      const double tokens = seen * (1 + law.data_decay * (1 - std::exp((1 - d[i] / seen) / law.data_decay)));
      out[i] = c.E + c.A / std::pow(params, c.alpha) + c.B / std::pow(tokens, c.beta);
    }
  });
  const double batch = nanoseconds(size, [&] {
    dw::batch::loss(law, dw::Span{n, size}, dw::Span{u, size}, dw::Span{d, size}, dw::Span{out, size});
  });
  const double scalar = nanoseconds(10'000, [&] {
    for (std::size_t i = 0; i < 10'000; ++i) out[i] = dw::loss(law, dw::Run{n[i], u[i], d[i]});
  });
  const auto row = [](const char* name, double value) {
    std::cout << "| " << name << " | " << bench::text_of(value) << " |" << std::endl;
  };
  std::cout << "| In cling | " << (__clang_major__ == 9 ? "0.9" : "1.2") << " |\n|---|---|\n";
  row("Decay loss, each of a batch of 1M, ns", batch);
  row("Against the libm loop", libm / batch);
  row("Decay loss, a scalar call, ns", scalar);
  row("Against the libm loop", libm / scalar);
  std::vector<dw::Observation> runs(200);
  for (std::size_t i = 0; i < runs.size(); ++i)
    runs[i] = {{n[i], u[i], d[i]}, out[i] * (1 + 0.01 * std::sin(n[i]))};
  row("`fit_chinchilla` of 200 runs, ms", nanoseconds(1, [&] { dw::fit_chinchilla(runs); }) / 1e6);
  row("`fit_decay` of 200 runs, ms", nanoseconds(1, [&] { dw::fit_decay(runs); }) / 1e6);
  row("`fit_overfit` of 200 runs, ms", nanoseconds(1, [&] { dw::fit_overfit(runs); }) / 1e6);
  const dw::Budget budget{1e22, 25e9};
  const auto milliseconds = [&](auto ask) {
    return nanoseconds(1, [&] { out[0] = ask(dw::families::llama3); }) / 1e6;
  };
  row("`configure`, decay law, ms",
      milliseconds([&](const auto& family) { return dw::configure(law, budget, family, 1 << 22).loss; }));
  row("`configure`, `recipes`, ms", milliseconds([&](const auto& family) {
        return dw::configure(dw::presets::recipes, budget, family, 1 << 22).loss;
      }));
  row("`wasted_share`, `recipes`, ms", milliseconds([&](const auto& model) {
        return dw::wasted_share(dw::presets::recipes, budget, model, 1e11);
      }));
  std::cout << "|\n| Call | cling " << (__clang_major__ == 9 ? "0.9" : "1.2") << ", ns |\n|---|---|\n";
  bench::each_call([&](const char* name, auto call) {
    row(name, nanoseconds(100, [&] {
          for (std::size_t i = 0; i < 100; ++i) call(1 + 0.999 * u[i] / 1e9);
        }));
  });
}
