// Runs the races in random turns, and prints tables: the library's best time, and each peer's as a multiple
// of it.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <vector>

#include "figure.hpp"
#include "race.hpp"

namespace bench {
namespace {

struct Entry {
  std::string race, contender;
  std::size_t items;
};

std::vector<Entry>& entries() {
  static std::vector<Entry> all;
  return all;
}

std::string name_of(const Entry& entry) { return entry.race + " by " + entry.contender; }

/// A Markdown table. Its rows and columns stay in the order of their first use.
class Table {
 public:
  void set(const std::string& row, const std::string& column, const std::string& text) {
    if (std::count(rows_.begin(), rows_.end(), row) == 0) rows_.push_back(row);
    if (std::count(columns_.begin(), columns_.end(), column) == 0) columns_.push_back(column);
    cells_[{row, column}] = text;
  }

  [[nodiscard]] bool has_row(const std::string& row) const {
    return std::count(rows_.begin(), rows_.end(), row) > 0;
  }

  void print(const std::string& title) {
    std::cout << "\n| " << title << " |";
    for (const std::string& column : columns_) std::cout << ' ' << column << " |";
    std::cout << "\n|---|";
    for (std::size_t i = 0; i < columns_.size(); ++i) std::cout << "---|";
    for (const std::string& row : rows_) {
      std::cout << "\n| " << row << " |";
      for (const std::string& column : columns_) std::cout << ' ' << cells_[{row, column}] << " |";
    }
    std::cout << '\n';
  }

 private:
  std::vector<std::string> rows_, columns_;
  std::map<std::pair<std::string, std::string>, std::string> cells_;
};

/// The text before and after `mark`.
std::pair<std::string, std::string> split(const std::string& text, const std::string& mark) {
  const std::size_t at = text.find(mark);
  return {text.substr(0, at), at == std::string::npos ? "" : text.substr(at + mark.size())};
}

class Reporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      double& best = best_.try_emplace(run.run_name.function_name, 1e300).first->second;
      best = std::min(best, run.GetAdjustedRealTime());
    }
  }

  /// A row shows the library's time for its first race, and for any that has no peer.
  void Finalize() override {
    std::map<std::string, Table> tables;
    double ours = 0;
    for (const Entry& entry : entries()) {
      const auto found = best_.find(name_of(entry));
      if (found == best_.end()) continue;
      const double time = found->second / static_cast<double>(entry.items);
      const auto [title, place] = split(entry.race, ": ");
      const auto [row, column] = split(place, " / ");
      const std::string lead = column.empty() ? "" : column + ", ";
      Table& table = tables[title];
      if (entry.contender == "datawall") {
        ours = time;
        const auto in_race = [&](const Entry& other) { return other.race == entry.race; };
        const bool alone = std::count_if(entries().begin(), entries().end(), in_race) == 1;
        if (alone || !table.has_row(row)) table.set(row, lead + "ns", text_of(time));
      } else {
        table.set(row, lead + entry.contender, text_of(time / ours));
      }
    }
    for (auto& [title, table] : tables) table.print(title);
  }

 private:
  std::map<std::string, double> best_;
};

}  // namespace

void enter(const std::string& race, const std::string& contender, std::size_t items,
           std::function<Work()> prepare) {
  entries().push_back({race, contender, items});
  const auto timed = [prepare = std::move(prepare)](benchmark::State& state) {
    const Work work = prepare();
    while (state.KeepRunning()) {
      work();
      benchmark::ClobberMemory();
    }
  };
  const bool slow = items >= 100'000'000 || race.rfind("Growth", 0) == 0;
  benchmark::RegisterBenchmark(name_of(entries().back()).c_str(), timed)->Repetitions(slow ? 2 : 15);
}

}  // namespace bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  bench::enter_batch_races();
  bench::enter_scalar_races();
  bench::enter_call_races();
  bench::enter_plan_races();
  bench::enter_mix_races();
  bench::enter_fit_races();
  bench::enter_own_races();
  bench::Reporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
}
