#include <sstream>

#include "support/checks.hpp"
#include "support/count.hpp"

namespace {

support::Runs read(const std::string& text) {
  std::istringstream stream(text);
  return support::read_runs(stream);
}

}  // namespace

TEST_CASE("files as people save them read like a clean one") {
  for (const char* text : {
           "params,unique_tokens,tokens,loss\n1000000,2e9,4e9,3.125",
           "\xEF\xBB\xBFLoss,Tokens,note,Unique Tokens,PARAMS\r\n3.125,4E+09,\"a, \"\"b\"\"\r\nc\",2B,1M\r\n",
           "Our runs\n\nparams;unique_tokens;tokens;loss\n;;;\n1.000.000;2,00E+09;4 000 000 000;3,125\n\n",
           "sep=,\nparams,unique_tokens,tokens,loss,\n\"1,000,000\", 2e9 ,4_000_000_000,3.125,\n",
           "# 3.5\" of notes\nparams\tunique_tokens\ttokens\teval/loss\r1e6\t2e9\t4e9\t3.125\r",
           "run,params,unique_tokens,tokens,loss\na,1e6,2e9,4e9,3.125\nTotal,1e6,2e9,4e9,3.125\n",
           "model size,training tokens,final loss\n\nparams,unique_tokens,tokens,loss\n1e6,2e9,4e9,3.125\n",
           "\xEF\xBB\xBF\"a, b\",params,unique_tokens,tokens,loss\ncaf\xE9,1e6,2e9,4e9,3.125\n",
           "params  unique_tokens  tokens  loss\n1e6     2e9            4e9     3.125\n",
       }) {
    CAPTURE(text);
    const support::Runs runs = read(text);
    CHECK(runs.params == std::vector{1e6});
    CHECK(runs.unique_tokens == std::vector{2e9});
    CHECK(runs.tokens == std::vector{4e9});
    CHECK(runs.loss == std::vector{3.125});
  }
}

TEST_CASE("a file without unique tokens is of single epochs") {
  const support::Runs runs = read("params,tokens,loss\n1e6,4e9,3\n");
  CHECK(!runs.has_unique_tokens);
  CHECK(runs.unique_tokens == std::vector{4e9});
}

TEST_CASE("a file that cannot be read names the line and the cause") {
  const std::pair<const char*, const char*> cases[] = {
      {"", "no line is a header"},
      {"params,tokens,loss\n", "no runs"},
      {"params,tokens,score\n1,2,3", "line 1: the header has no column named loss"},
      {"params,tokens,val_loss,eval/loss\n1,2,3,4", R"(line 1: both "val_loss" and "eval/loss")"},
      {"N,U,D,loss\n1,2,3,4", "line 1: name \"U\" unique_tokens"},
      {"params,unique_tokens,tokens,loss\n1,,3,4", "line 1: \"unique_tokens\" has no numbers"},
      {"params,tokens,loss\n1,2,3\n,2,3", "line 3: params is empty"},
      {"params,tokens,loss\n0.125,2,3", "line 2: params is \"0.125\", which is less than one"},
      {"params,tokens,loss\n1,2,-3", "line 2: loss is \"-3\", which is not finite and above 0"},
      {"params,tokens,loss\n1,2,3\n1,2,３．５", "line 3: loss is \"３．５\", which is not a number"},
      {"params,tokens,epochs,loss\n1,2,-1,3", "line 2: epochs is \"-1\""},
      {"params,tokens,epochs,loss\n1,2,3,3", "line 2: epochs is \"3\", which is more than its tokens"},
      {"params,uniq (B),tokens,loss\n1,2,3,4", "line 1: name \"uniq (B)\" unique_tokens"},
      {"params,tokens,loss\n\n1,2,\n", "no runs left"},
      {"params,tokens,loss\n1,2,NaN\n", "Skipped line 2: its loss is \"NaN\""},
      {"params,tokens,loss\n1,-2,3\n", "line 2: tokens is \"-2\", which is not finite and above 0"},
      {"params,tokens,loss\n1,2,3,125\n", "line 2: it has 4 cells"},
      {"params;tokens;loss\n1;2;3,125\n", "line 2: loss is \"3,125\", which is ambiguous"},
      {"params,tokens,loss\n1,\"2,3\n", R"(line 2: tokens is ""2", which is not a number)"},
  };
  for (const auto& [text, cause] : cases)
    CHECK_THROWS_WITH(read(text), Catch::Matchers::ContainsSubstring(cause));
}

TEST_CASE("counts take a suffix") {
  for (const char* text : {"25e9", "25B", "25b", "25000M", "0.025T", "25000000k"})
    CHECK(support::parse_count(text) == 25e9);
  for (const char* text : {"", "B", "25 B", "25G", "1e3B", "nan", "inf", "0x10", "2,5B"})
    CHECK(!support::parse_count(text));
}
