#include <datawall/batch.hpp>

#include "cases.hpp"
#include "race.hpp"

namespace bench {
namespace {

using dw::InstructionSet;
using peers::Formula;

template <class T, class Unique>
void call_batch(const peers::Problem& problem, peers::Arrays<T> at, Unique unique) {
  const dw::Span params{at.params, at.size};
  const dw::Span tokens{at.tokens, at.size};
  const dw::Span out{at.out, at.size};
  switch (problem.formula) {
    case Formula::effective:
      return dw::batch::effective_tokens(unique, tokens, out, problem.decay.data_decay);
    case Formula::marginal:
      return dw::batch::marginal_value(unique, tokens, out, problem.decay.data_decay);
    case Formula::chinchilla:
      return dw::batch::loss(problem.decay.chinchilla, params, unique, tokens, out);
    case Formula::decay:
      return dw::batch::loss(problem.decay, params, unique, tokens, out);
    case Formula::overfit:
      return dw::batch::loss(problem.overfit, params, unique, tokens, out);
  }
}

template <class T>
struct Race {
  std::string name;
  peers::Problem problem;
  std::size_t size;
  Shape shape = Shape::plain;

  template <class Call>
  void contender(const char* who, Call call, InstructionSet set = widest()) const {
    enter(name, who, size, [*this, call, set]() -> Work {
      dw::batch::use(set);
      const auto at = arrays<T>(size, shape);
      return checked(problem, at, [call, at, problem = problem] { call(problem, at); });
    });
  }

  void library(InstructionSet set = widest()) const {
    contender(
        "datawall",
        [](const peers::Problem& p, peers::Arrays<T> at) {
          call_batch(p, at, dw::Span{at.unique, at.size});
        },
        set);
  }

  void copy() const {
    enter(name, "copy", size, [*this]() -> Work {
      return [at = arrays<T>(size), problem = problem] { peers::copy(problem, at); };
    });
  }

  static InstructionSet widest() {
    static const InstructionSet set = dw::batch::instruction_set();
    return set;
  }
};

template <class T>
void enter_case(const Case& c) {
  const auto race = [&](const std::string& group, const std::string& detail, std::size_t size,
                        Shape shape = Shape::plain) {
    return Race<T>{group + ": " + c.name + type_name<T> + " / " + detail, c.problem, size, shape};
  };
  for (const auto& [label, size] : {std::pair{"4k", 4096U}, {"1M", 1U << 20}, {"100M", 100'000'000U}}) {
    const Race<T> row = race("Batch", label, size);
    row.library();
    row.contender("xsimd", peers::xsimd_native);
    if (size == 4096) row.contender("libmvec", peers::libmvec);
    if (size == 4096) row.contender("libm", peers::libm);
    row.copy();
  }
  for (const auto& [label, shape] : {std::pair{"Shifted", Shape::shifted},
                                     {"Staggered", Shape::staggered},
                                     {"Saturated", Shape::saturated}}) {
    race("Other batch", label, 4096, shape).library();
    race("Other batch", label, 4096, shape).contender("xsimd", peers::xsimd_native);
  }
  const Race<T> one_corpus = race("Other batch", "One U", 4096);
  one_corpus.contender("datawall",
                       [](const peers::Problem& p, peers::Arrays<T> at) { call_batch(p, at, at.unique[0]); });
  one_corpus.contender("xsimd", peers::xsimd_native);
#ifdef __x86_64__
  for (const auto& [name, set, peer] : {std::tuple{"AVX2", InstructionSet::avx2, peers::xsimd_avx2},
                                        {"SSE2", InstructionSet::sse2, peers::xsimd_sse2}}) {
    if (set >= Race<T>::widest()) continue;
    for (const auto& [label, size] : {std::pair{" 4k", 4096U}, {" 1M", 1U << 20}}) {
      race("Other batch", name + std::string(label), size).library(set);
      race("Other batch", name + std::string(label), size).contender("xsimd", peer);
    }
  }
#endif
  for (const std::size_t size : {1U, 7U, 8U, 15U, 27U, 100U}) {
    race("Short batch", std::to_string(size), size).library();
    race("Short batch", std::to_string(size), size).contender("calls", call_singly<T>);
  }
}

template <class T>
peers::Unconverted as_columns(peers::Arrays<double> at) {
  const auto cast = [&](const double* from) { return std::vector<T>(from, from + at.size); };
  return peers::Columns<T>{cast(at.params), cast(at.unique), cast(at.tokens)};
}

peers::Unconverted as_runs(peers::Arrays<double> at) {
  std::vector<dw::Run> runs(at.size);
  for (std::size_t i = 0; i < at.size; ++i) runs[i] = {at.params[i], at.unique[i], at.tokens[i]};
  return runs;
}

template <class T>
void batch_from(const peers::Columns<T>& from, const dw::DecayLaw& law, dw::Span<double> out) {
  dw::batch::loss(law, from.params, from.unique, from.tokens, out);
}
void batch_from(const std::vector<dw::Run>& runs, const dw::DecayLaw& law, dw::Span<double> out) {
  dw::batch::loss(law, runs, out);
}

/// The library and its peer read the same input.
void enter_converted(const char* kind, peers::Unconverted (*prepare)(peers::Arrays<double>)) {
  for (const auto& [label, length] : {std::pair{"4k", 4096U}, {"1M", 1U << 20}}) {
    const auto contender = [&, column = label, size = length](const char* who, auto call) {
      enter(std::string("Converted batch: ") + kind + " / " + column, who, size, [=]() -> Work {
        dw::batch::use(Race<double>::widest());
        const auto at = arrays<double>(size);
        const peers::Problem problem = cases()[0].problem;
        return checked(problem, at, [=, from = prepare(at)] { call(problem, from, dw::Span{at.out, size}); });
      });
    };
    contender("datawall", [](const peers::Problem& problem, const auto& any, dw::Span<double> out) {
      std::visit([&](const auto& from) { batch_from(from, problem.decay, out); }, any);
    });
    contender("xsimd", peers::xsimd_native.converting);
  }
}

template <class Law>
void enter_grid(const Case& c, const Law& law, std::size_t side) {
  const std::string race = std::string("Grid: ") + c.name + " / " + std::to_string(side) + "²";
  enter(race, "datawall", side * side, [=]() -> Work {
    return [=, at = arrays<double>(side * side)] {
      dw::batch::loss_grid(law, dw::Span{at.params, side}, 1e7, dw::Span{at.tokens, side},
                           dw::Span{at.out, at.size});
    };
  });
  enter(race, "xsimd", side * side, [=]() -> Work {
    return [=, at = arrays<double>(side * side)] { peers::xsimd_native(c.problem, at); };
  });
  enter(race, "copy", side * side, [=]() -> Work {
    return [=, at = arrays<double>(side * side)] {
      for (std::size_t i = 0; i < side; ++i) {
        peers::copy({Formula::effective, paper, {}},
                    peers::Arrays<double>{at.params, at.unique, at.tokens, at.out + i * side, side});
      }
    };
  });
}

}  // namespace

void enter_batch_races() {
  for (const Case& c : cases()) {
    enter_case<double>(c);
    enter_case<float>(c);
  }
  enter_converted("64-bit integers", as_columns<std::int64_t>);
  enter_converted("Floats to doubles", as_columns<float>);
  enter_converted("A range of `Run`", as_runs);
  for (const std::size_t side : {128U, 1024U}) {
    enter_grid(cases()[0], paper, side);
    enter_grid(cases()[3], lovelace, side);
  }
}

}  // namespace bench
