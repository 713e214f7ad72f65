// The peer to beat: the formulas on xsimd, in short passes over blocks of 16 vectors.
#include <xsimd/xsimd.hpp>

#include "peers.hpp"

namespace peers {
namespace {

constexpr std::size_t vectors = 16;

template <class Body>
void pass(Body body) {
  for (std::size_t i = 0; i < vectors; ++i) body(i);
}

template <class T>
struct Block {
  using V = xsimd::batch<T>;
  Arrays<T> at;
  V seen[vectors], model[vectors], data[vectors], scratch[vectors];

  V load(const T* from, std::size_t i) const { return V::load_unaligned(from + i * V::size); }
  void store(std::size_t i, V value) const { value.store_unaligned(at.out + i * V::size); }

  /// Sets `seen`, and `data` to -R/R*.
  void place_tokens(T decay) {
    pass([&](std::size_t i) {
      seen[i] = min(load(at.unique, i), load(at.tokens, i));
      data[i] = (seen[i] - load(at.tokens, i)) / (seen[i] * decay);
    });
  }

  /// Chinchilla of model(i) and data(i), plus extra(i).
  template <class Model, class Data, class Extra>
  void finish(const datawall::Chinchilla& law, Model size, Data tokens, Extra extra) {
    pass([&, alpha = T(law.alpha)](std::size_t i) { model[i] = log(size(i)) * -alpha; });
    pass([&, beta = T(law.beta)](std::size_t i) { data[i] = log(tokens(i)) * -beta; });
    pass([&, a = V(T(law.A))](std::size_t i) { model[i] = fma(exp(model[i]), a, extra(i)); });
    pass([&, b = V(T(law.B))](std::size_t i) { store(i, fma(exp(data[i]), b, model[i])); });
  }

  void decay(const Problem& problem) {
    const T data_decay = T(problem.decay.data_decay);
    const T param_decay = T(problem.decay.param_decay);
    const T scale = T(problem.scale);
    place_tokens(data_decay);
    const V* base = seen;
    if (problem.power != 1) {
      pass([&, power = T(problem.power)](std::size_t i) { scratch[i] = log(seen[i]) * power; });
      pass([&](std::size_t i) { scratch[i] = exp(scratch[i]); });
      base = scratch;
    }
    pass([&](std::size_t i) {
      scratch[i] = min(base[i] * scale, load(at.params, i));
      model[i] = (scratch[i] - load(at.params, i)) / (scratch[i] * param_decay);
    });
    pass([&](std::size_t i) { data[i] = seen[i] * fnma(V(data_decay), exp(data[i]), V(1 + data_decay)); });
    pass([&](std::size_t i) {
      model[i] = scratch[i] * fnma(V(param_decay), exp(model[i]), V(1 + param_decay));
    });
    finish(
        problem.decay.chinchilla, [&](std::size_t i) { return model[i]; },
        [&](std::size_t i) { return data[i]; },
        [e = V(T(problem.decay.chinchilla.E))](std::size_t) { return e; });
  }

  void run(const Problem& problem) {
    const datawall::Chinchilla& law = problem.decay.chinchilla;
    const T data_decay = T(problem.decay.data_decay);
    const auto params = [&](std::size_t i) { return load(at.params, i); };
    const auto tokens = [&](std::size_t i) { return load(at.tokens, i); };
    switch (problem.formula) {
      case Formula::effective:
        place_tokens(data_decay);
        return pass([&](std::size_t i) { store(i, seen[i] * fnma(V(data_decay), expm1(data[i]), V(1))); });
      case Formula::marginal:
        place_tokens(data_decay);
        return pass([&](std::size_t i) { store(i, exp(data[i])); });
      case Formula::chinchilla:
        return finish(law, params, tokens, [e = V(T(law.E))](std::size_t) { return e; });
      case Formula::decay:
        return decay(problem);
      case Formula::overfit:
        return finish(law, params, tokens, [&, e = V(T(law.E)), p = V(T(problem.overfit.P))](std::size_t i) {
          const V u = min(load(at.unique, i), tokens(i));
          return fma((tokens(i) - u) * params(i) / (u * u), p, e);
        });
    }
  }

  void run(const own::Joint<>& law) {
    const T decay = T(law.decay);
    place_tokens(decay);
    pass([&, ratio = V(T(law.alpha / law.beta)), shift = V(T(law.alpha / law.beta * std::log(law.Nc)))](
             std::size_t i) { model[i] = fnma(log(load(at.params, i)), ratio, shift); });
    pass([&, dc = T(law.Dc)](std::size_t i) {
      data[i] = dc / (seen[i] * fnma(V(decay), exp(data[i]), V(1 + decay)));
    });
    pass([&](std::size_t i) { model[i] = exp(model[i]) + data[i]; });
    pass([&, beta = T(law.beta)](std::size_t i) { model[i] = log(model[i]) * beta; });
    pass([&](std::size_t i) { store(i, exp(model[i])); });
  }

  void run(const own::Fading<>& law) {
    pass([&](std::size_t i) { scratch[i] = max(load(at.tokens, i) / load(at.unique, i), V(1)); });
    pass([&, alpha = T(law.alpha)](std::size_t i) { model[i] = log(load(at.params, i)) * -alpha; });
    pass([&, beta = T(law.beta)](std::size_t i) { data[i] = log(load(at.tokens, i)) * -beta; });
    pass([&, k = T(law.k)](std::size_t i) { scratch[i] = log(scratch[i]) * -k; });
    pass([&](std::size_t i) { data[i] *= exp(scratch[i]); });
    pass([&, a = V(T(law.A)), e = V(T(law.E))](std::size_t i) { model[i] = fma(exp(model[i]), a, e); });
    pass([&, b = V(T(law.B))](std::size_t i) { store(i, fma(exp(data[i]), b, model[i])); });
  }

  void run(const own::Bounded<>& law) {
    const T decay = T(law.data_decay);
    const T alpha = T(law.alpha);
    const T billion = T(1e9);
    const T log_billion = std::log(billion);
    V size[vectors];
    V slow[vectors];
    place_tokens(decay);
    pass([&](std::size_t i) { data[i] = seen[i] * fnma(V(decay), exp(data[i]), V(1 + decay)); });
    pass([&](std::size_t i) { model[i] = log(load(at.params, i)) - log_billion; });
    pass([&](std::size_t i) { scratch[i] = (log_billion - log(data[i])) * alpha; });
    pass([&](std::size_t i) { scratch[i] = exp(scratch[i]); });
    pass([&](std::size_t i) { size[i] = exp(model[i] * -alpha); });
    pass([&, shift = T(std::log(law.harm) + law.gamma * std::log(1e9)), gamma = V(T(law.gamma)),
          kappa = T(law.kappa)](std::size_t i) {
      model[i] = min(fnma(log(seen[i]), gamma, model[i] + shift), V(0)) * kappa;
    });
    pass([&, rate = T(-1e-9 / law.slow_start)](std::size_t i) {
      slow[i] = exp(max(load(at.tokens, i) * rate, V(-80)));
    });
    pass([&, a = V(T(law.A)), b = T(law.B), v = V(T(law.oversize))](std::size_t i) {
      const V params = load(at.params, i);
      size[i] = fnms(fma(size[i], a, scratch[i] * b), fma(params / (params + data[i]), v, V(1)),
                     slow[i] * T(1. / 3));
    });
    pass([&](std::size_t i) {
      const V extra = load(at.tokens, i) - seen[i];
      const V onset = seen[i] * scratch[i] * decay;
      model[i] = fnma(extra * extra / fma(onset, onset, extra * extra), exp(model[i]), V(1));
    });
    pass([&, m = T(law.M), top = V(T(law.E + law.M))](std::size_t i) {
      store(i, fnma(model[i] * m, exp(size[i]), top));
    });
  }

  void run(const own::Harm<>& law) {
    pass([&, p = T(law.P)](std::size_t i) {
      const V inverse = T(1) / load(at.unique, i);
      const V repeats = max(fms(load(at.tokens, i), inverse, V(1)), V(0));
      scratch[i] = fma(repeats * repeats, load(at.params, i) * inverse * p, V(1));
    });
    pass([&, alpha = T(law.alpha)](std::size_t i) { model[i] = log(load(at.params, i)) * -alpha; });
    pass([&, beta = T(law.beta)](std::size_t i) { data[i] = log(load(at.tokens, i)) * -beta; });
    pass([&](std::size_t i) { scratch[i] = log(scratch[i]) + T(1); });
    pass([&, a = T(law.A)](std::size_t i) { model[i] = exp(model[i]) * a; });
    pass([&, b = V(T(law.B)), e = V(T(law.E))](std::size_t i) {
      store(i, fma(fma(exp(data[i]), b, model[i]), scratch[i], e));
    });
  }
};

template <class T, class Given>
[[gnu::flatten]] void evaluate(const Given& given, Arrays<T> arrays) {
  const Given problem = given;
  Block<T> block;
  for (std::size_t i = 0; i < arrays.size; i += vectors * xsimd::batch<T>::size) {
    block.at = {arrays.params + i, arrays.unique + i, arrays.tokens + i, arrays.out + i, 0};
    block.run(problem);
  }
}

template <class T>
void evaluate_own(const OwnLaw& any, Arrays<T> arrays) {
  std::visit([&](const auto& law) { evaluate(law, arrays); }, any);
}

template <class T>
datawall::Run run_at(const Columns<T>& from, std::size_t i) {
  return {double(from.params[i]), double(from.unique[i]), double(from.tokens[i])};
}
datawall::Run run_at(const std::vector<datawall::Run>& from, std::size_t i) { return from[i]; }

/// One more pass, which the compiler vectorises, turns a block into arrays of doubles.
template <class From>
[[gnu::flatten]] void convert_and_evaluate(const Problem& given, const From& from,
                                           datawall::Span<double> out) {
  constexpr std::size_t size = vectors * xsimd::batch<double>::size;
  const Problem problem = given;
  Block<double> block;
  alignas(64) double params[size], unique[size], tokens[size];
  for (std::size_t first = 0; first < out.size(); first += size) {
    for (std::size_t i = 0; i < size; ++i) {
      const datawall::Run run = run_at(from, first + i);
      params[i] = run.params, unique[i] = run.unique_tokens, tokens[i] = run.tokens;
    }
    block.at = {params, unique, tokens, out.data() + first, 0};
    block.run(problem);
  }
}

void evaluate_any(const Problem& problem, const Unconverted& any, datawall::Span<double> out) {
  std::visit([&](const auto& from) { convert_and_evaluate(problem, from, out); }, any);
}

}  // namespace

const Peer PEER{evaluate<double>, evaluate<float>, evaluate_own<double>, evaluate_own<float>, evaluate_any};

}  // namespace peers
