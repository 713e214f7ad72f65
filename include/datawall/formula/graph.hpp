// The number that records a formula with its constants left open, and its derivatives in them, for a fit.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "language.hpp"
#include "program.hpp"

DATAWALL_BEGIN_DETAIL

/// Each node is made once, after those that it reads.
template <class = void>
class Graph {
 public:
  enum Varies : unsigned { by_run = 1, by_constants = 2 };
  struct Node {
    Operation operation;
    std::size_t a, b, c;  ///< nodes; for an input or a constant, `a` is its number
    double number;
    unsigned varies;
    bool nonnegative;
  };
  static constexpr std::size_t zero = 0, one = 1;
  std::vector<Node> nodes{{Operation::number, 0, 0, 0, 0, 0, true}, {Operation::number, 0, 0, 0, 1, 0, true}};

  std::size_t input(std::size_t i) { return find({Operation::input, i, 0, 0, 0, by_run, true}); }
  std::size_t constant(std::size_t i, bool nonnegative) {
    return find({Operation::constant, i, 0, 0, 0, by_constants, nonnegative});
  }
  std::size_t number(double x) { return find({Operation::number, 0, 0, 0, x, 0, x >= 0}); }

  std::size_t apply(Operation operation, std::size_t a, std::size_t b = zero, std::size_t c = zero) {
    using O = Operation;
    if (operation == O::multiply && (a == one || b == one)) return a == one ? b : a;
    if (operation == O::mul_add && c == zero) return apply(O::multiply, a, b);
    if (operation == O::add && (a == zero || b == zero)) return a == zero ? b : a;
    const Node x = nodes[a];
    if (operation == O::divide && (x.varies & ~nodes[b].varies & by_run) != 0)
      return apply(O::multiply, a, apply(O::divide, one, b));
    if (operation == O::log && x.operation == O::exp) return x.a;
    // A logarithm is split where that leaves parts which need not be taken anew for each run and each step.
    if (operation == O::log && (x.operation == O::multiply || x.operation == O::divide) &&
        x.varies == (by_run | by_constants) && (nodes[x.a].nonnegative || nodes[x.b].nonnegative) &&
        (has_cheap_log(x.a) || has_cheap_log(x.b))) {
      const std::size_t first = apply(O::log, x.a);
      return apply(x.operation == O::multiply ? O::add : O::subtract, first, apply(O::log, x.b));
    }
    const bool nonnegative =
        operation == O::exp || (operation != O::subtract && operation != O::log && x.nonnegative &&
                                nodes[b].nonnegative && nodes[c].nonnegative);
    return find({operation, a, b, c, 0, x.varies | nodes[b].varies | nodes[c].varies, nonnegative});
  }

  /// a times b. If a is a product too, it is regrouped where that saves a step for each run.
  std::size_t product(std::size_t a, std::size_t b) {
    using O = Operation;
    const Node x = nodes[a];
    if (x.operation != O::multiply || b == one) return apply(O::multiply, a, b);
    for (const auto& [kept, moved] : std::array{std::pair{x.a, x.b}, std::pair{x.b, x.a}}) {
      if (nodes[b].varies == 0 && nodes[moved].varies != (by_run | by_constants))
        return apply(O::multiply, kept, apply(O::multiply, moved, b));
      for (const auto& [first, second] : std::array{std::pair{moved, b}, std::pair{b, moved}}) {
        const std::size_t made = place_of({O::multiply, first, second, zero, 0, 0, false});
        if (made < nodes.size()) return product(kept, made);
      }
    }
    return apply(O::multiply, a, b);
  }

  /// For each node, the node of the result's derivative in it. One pass backwards gives them all.
  std::vector<std::size_t> slopes_of(std::size_t result) {
    using O = Operation;
    std::vector<std::size_t> slopes(nodes.size(), zero);
    slopes[result] = one;
    for (std::size_t i = result; i > one; --i) {
      const Node node = nodes[i];
      const std::size_t slope = slopes[i];
      if (slope == zero || node.operation <= O::number) continue;
      const auto add = [&](std::size_t to, std::size_t first, std::size_t second) {
        if ((nodes[to].varies & by_constants) == 0) return;
        slopes[to] = slopes[to] == zero ? product(first, second)
                     : second == one    ? apply(O::add, first, slopes[to])
                                        : apply(O::mul_add, first, second, slopes[to]);
      };
      const auto take = [&](std::size_t from, std::size_t amount) {
        if ((nodes[from].varies & by_constants) != 0) slopes[from] = apply(O::subtract, slopes[from], amount);
      };
      if (node.operation == O::add || node.operation == O::subtract) {
        add(node.a, slope, one);
        node.operation == O::add ? add(node.b, slope, one) : take(node.b, slope);
      } else if (node.operation == O::multiply) {
        add(node.a, slope, node.b), add(node.b, slope, node.a);
      } else if (node.operation == O::divide) {
        const std::size_t share = apply(O::divide, slope, node.b);
        add(node.a, share, one), take(node.b, apply(O::multiply, share, i));
      } else if (node.operation == O::smaller || node.operation == O::larger) {
        const std::size_t of_a = node.operation == O::smaller ? apply(O::if_below, node.a, node.b, slope)
                                                              : apply(O::if_below, node.b, node.a, slope);
        add(node.a, of_a, one), add(node.b, apply(O::subtract, slope, of_a), one);
      } else if (node.operation == O::log) {
        add(node.a, apply(O::per, slope, node.a), one);
      } else {
        add(node.a, slope, node.operation == O::exp ? i : apply(O::subtract, one, i));
      }
    }
    return slopes;
  }

 private:
  bool has_cheap_log(std::size_t i) const {
    return nodes[i].varies != (by_run | by_constants) || nodes[i].operation == Operation::exp;
  }

  /// A repeat is looked for among the last few hundred nodes, which keeps a long formula's time linear.
  std::size_t place_of(const Node& node) const {
    for (std::size_t i = nodes.size(); i-- > 0 && nodes.size() - i < 300;) {
      const Node& other = nodes[i];
      if (other.a == node.a && other.operation == node.operation && other.b == node.b && other.c == node.c &&
          is_same(other.number, node.number))
        return i;
    }
    return nodes.size();
  }

  std::size_t find(const Node& node) {
    const std::size_t place = place_of(node);
    if (place == nodes.size()) nodes.push_back(node);
    return place;
  }
};

template <class G = Graph<>>
struct Symbol {
  using O = Operation;
  static constexpr bool is_formula_number = true;
  G* graph = nullptr;  ///< null for a plain number
  std::size_t index = 0;
  double number = 0;

  Symbol() = default;
  Symbol(double x) : number(x) {}
  Symbol(G& in, std::size_t node) : graph(&in), index(node) {}

  std::size_t node(G& in) const { return graph == nullptr ? in.number(number) : index; }

  static Symbol apply(O operation, const Symbol& a, const Symbol& b, Value of_numbers) {
    G* const in = a.graph != nullptr ? a.graph : b.graph;
    if (in == nullptr) return of_numbers.value;
    const std::size_t first = a.node(*in);
    return {*in, in->apply(operation, first, b.node(*in))};
  }

  friend DATAWALL_INLINE Symbol operator+(const Symbol& a, const Symbol& b) {
    return apply(O::add, a, b, a.number + b.number);
  }
  friend DATAWALL_INLINE Symbol operator-(const Symbol& a, const Symbol& b) {
    return apply(O::subtract, a, b, a.number - b.number);
  }
  friend DATAWALL_INLINE Symbol operator*(const Symbol& a, const Symbol& b) {
    return apply(O::multiply, a, b, a.number * b.number);
  }
  friend DATAWALL_INLINE Symbol operator/(const Symbol& a, const Symbol& b) {
    return apply(O::divide, a, b, b.graph == nullptr ? a.number / b.number : 0);
  }
  static Symbol smaller(const Symbol& a, const Symbol& b) {
    return apply(O::smaller, a, b, Value::smaller(a.number, b.number));
  }
  static Symbol larger(const Symbol& a, const Symbol& b) {
    return apply(O::larger, a, b, Value::larger(a.number, b.number));
  }
  static Symbol exp(const Symbol& x) { return apply(O::exp, x, 0.0, Value::exp(x.number)); }
  static Symbol log(const Symbol& x) {
    return apply(O::log, x, 0.0, x.graph == nullptr ? Value::log(x.number) : 0.0);
  }
  static Symbol root(const Symbol& x, const Symbol& n) { return exp(log(x) / n); }

  /// A whole power is a product, so that its base may be negative.
  static Symbol power(const Symbol& x, const Symbol& y) {
    if (y.graph != nullptr || !is_whole(y.number) || magnitude(y.number) > 16) return exp(y * log(x));
    return y.number < 0    ? 1.0 / power(x, -y.number)
           : y.number == 0 ? Symbol(1.0)
                           : x * power(x, y.number - 1);
  }

  static Symbol effective(const Symbol& unique, const Symbol& total, const Symbol& decay) {
    const Symbol fresh = smaller(unique, total);
    const Symbol reach = fresh * smaller(decay, 1e100);
    const Symbol scales = (total - fresh) / reach;
    return fresh + reach * apply(O::lost, scales, 0.0, 1 - Value::exp(-scales.number));
  }
};

DATAWALL_END_DETAIL
