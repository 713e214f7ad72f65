// Files of runs as trackers, trainers and spreadsheets export them.
#include <sstream>

#include "support/checks.hpp"

namespace {

using Catch::Matchers::ContainsSubstring;
using Numbers = std::vector<double>;
using Words = std::vector<std::string>;

support::Runs read(const std::string& text, const support::Columns& columns = {}) {
  std::istringstream stream(text);
  return support::read_runs(stream, columns);
}

}  // namespace

TEST_CASE("usual titles are recognised") {
  for (const char* text : {
           "Name,State,model.n_params,data.unique_tokens,train/tokens,eval/loss\na,finished,1e8,1e9,4e9,3",
           "status,params.num_params,params.epochs,metrics.tokens,metrics.val_loss\nFINISHED,1e8,4,4e9,3",
           "model/num_parameters,train/epoch,train/num_input_tokens_seen,train/loss,eval/loss\n1e8,4,4e9,2,3",
           ",Model size,Unique tokens,Training tokens,Final loss\n0,100M,1B,4B,3",
           "Params (M),unique_tokens_B,Tokens [billions],loss\n100,1,4B,3",
           "N,D,epochs,steps/epoch,Loss/train,Loss/val\n1e8,4e9,4,500,2,3",
           "params,n_params,unique_tokens,params.tokens,metrics.tokens,loss\n1e8,7,1e9,4e9,4e9,3",
       }) {
    CAPTURE(text);
    const support::Runs runs = read(text);
    CHECK(runs.params == Numbers{1e8});
    CHECK(runs.unique_tokens == Numbers{1e9});
    CHECK(runs.has_unique_tokens);
    CHECK(runs.tokens == Numbers{4e9});
    CHECK(runs.loss == Numbers{3});
  }
}

TEST_CASE("validation loss wins over training loss") {
  for (const std::string titles :
       {"loss,eval_loss", "train/loss,eval/loss", "loss,valLoss", "train_loss,loss",
        "test_loss,Validation Loss", "loss,eval/c4/loss", "best_val_loss,val_loss",
        "lm loss,lm loss validation", "eval/z_loss,loss", "eval/loss__MIN,loss"}) {
    CAPTURE(titles);
    const support::Runs runs = read("params,tokens," + titles + "\n1e8,2e9,2,3");
    CHECK(runs.loss == Numbers{3});
    CHECK_THAT(runs.notes, ContainsSubstring("loss = \"" + titles.substr(titles.find(',') + 1) + '"'));
  }
  CHECK(read("params,tokens,eval_loss,loss\n1e8,2e9,,3").loss == Numbers{3});
  CHECK(read("params,tokens,eval_loss,loss\n1e8,2e9,,2\n1e8,2e9,3,2").loss == Numbers{3});

  const support::Runs several = read("params,tokens,val_c4_loss,val_code_loss,loss\n1e8,2e9,4,2,3");
  CHECK(several.loss == Numbers{3});
  CHECK_THAT(several.notes, ContainsSubstring(R"(Check line 1: both "val_c4_loss" and "val_code_loss")"));
}

TEST_CASE("an option names any column") {
  Words arguments{"runs.csv", "--column", "loss=my/metric", "1e22", "--column=params=a=c"};
  const support::Columns columns = support::take_column_options(arguments);
  CHECK(arguments == Words{"runs.csv", "1e22"});
  const support::Runs runs = read("a=c,params,tokens,eval_loss,my/metric\n1e8,5,2e9,2,3", columns);
  CHECK(runs.params == Numbers{1e8});
  CHECK(runs.loss == Numbers{3});

  CHECK(read("规模,数据,损失\n1e8,2e9,3", {{"params", "规模"}, {"tokens", "数据"}, {"loss", "损失"}}).loss ==
        Numbers{3});
  CHECK(!read("params,tokens,epoch,loss\n1e8,2e9,4,3", {{"epochs", ""}}).has_unique_tokens);
  CHECK(!read("params,tokens,unique_id,loss\n1e8,2e9,4,3", {{"unique_tokens", ""}}).has_unique_tokens);
  CHECK_THROWS_WITH(read("params,tokens,loss\n1,2,3", {{"loss", "x"}}),
                    ContainsSubstring("no column named \"x\""));
  CHECK_THROWS_WITH(read("params,tokens,loss\n1,2,3", {{"epochs", "x"}}),
                    ContainsSubstring("no column named \"x\""));
  for (Words bad :
       {Words{"--column"}, Words{"--column", "loss"}, Words{"--column", "loss="}, Words{"--column=los=x"}})
    CHECK_THROWS_AS(support::take_column_options(bad), std::invalid_argument);
}

TEST_CASE("epochs give the unique tokens, unless a column counts them") {
  const support::Runs runs = read("params,epochs,tokens,loss\n1,4,8,3\n1,0.5,8,3\n1,,8,3\n1,0,8,3");
  CHECK(runs.unique_tokens == Numbers{2, 16, 8, 8});
  CHECK_THAT(runs.notes, ContainsSubstring("Check line 4: it gives no epochs"));

  const char* both = "params,epochs,unique_tokens,tokens,loss\n1,4,3,8,3";
  CHECK(read(both).unique_tokens == Numbers{3});
  CHECK(read(both, {{"epochs", "epochs"}}).unique_tokens == Numbers{2});
}

TEST_CASE("rows that crashed or have no loss are skipped and named") {
  const support::Runs runs = read(
      "run,State,params,tokens,loss\n"
      "a,finished,1e8,2e9,3.4\n"
      "b,crashed,,,9.7\n"
      "\"c\nd\",FAILED,1e8,2e9,5\n"
      "e,finished,1e8,2e9,NaN\n"
      "f,finished,1e8,2e9\n"
      "g,finished,1e8,2e9,#DIV/0!\n"
      ",,2e8,4e9,3.2\n");
  CHECK(runs.loss == Numbers{3.4, 3.2});
  CHECK(runs.labels == Words{"line 2 (a)", "line 9"});
  CHECK_THAT(runs.notes, Catch::Matchers::EndsWith("Skipped line 3 (b): its state is \"crashed\".\n"
                                                   "Skipped line 4 (c d): its state is \"FAILED\".\n"
                                                   "Skipped line 6 (e): its loss is \"NaN\".\n"
                                                   "Skipped line 7 (f): it has no loss.\n"
                                                   "Skipped line 8 (g): its loss is \"#DIV/0!\".\n"));
}

TEST_CASE("a stray quotation mark loses no row") {
  for (const std::string cell : {R"(13")", R"("open)", R"("big" run)", R"(betas="0.9,0.95")",
                                 R"("a \"b\", c")", R"("{"a": "x", "b": 2}")", "\"a \\\"b\\\"\nc\""}) {
    CAPTURE(cell);
    const auto rows = [&](const std::string& before, const std::string& after) {
      std::string text;
      for (const char* run : {"1e8,2e9,3.4", "2e8,4e9,3.2", "4e8,8e9,3"})
        text.append(before).append(run).append(after) += '\n';
      return text;
    };
    CHECK(read("run,params,tokens,loss\n" + rows(cell + ',', "")).loss == Numbers{3.4, 3.2, 3});
    CHECK(read("params,tokens,loss,note\n" + rows("", ',' + cell)).loss == Numbers{3.4, 3.2, 3});
    CHECK(read("a,params,tokens,loss,b\n" + rows(cell + ',', ',' + cell)).loss == Numbers{3.4, 3.2, 3});
  }
  CHECK(read("params,tokens,loss,note\n1,2,3,\"a \\\"b\\\", c, d\ne, f, g, h, i\"").loss == Numbers{3});
  // These two marks make a valid cell, so all that can be done is to say so.
  CHECK_THAT(read("run,params,tokens,loss\n\"a,1e8,2e9,3.4\nb 13\",2e8,4e9,3.2").notes,
             ContainsSubstring("Check line 2: a quoted cell runs on to line 3"));
}

TEST_CASE("totals are found by their sums, in any language") {
  const std::string header = "run;params;tokens;loss\n";
  const std::string rows = "a;1e8;2e9;3,4\nb;2e8;4e9;3,2\nc;3e8;6e9;3,15\n";  // c's counts are sums too
  for (const std::string label : {"Summe", "合計", "Итого", ""}) {
    const std::string total = label + ";6e8;12e9;9,75\n";
    const auto joined = [&](const Words& parts) {
      std::string text = header;
      for (const std::string& part : parts) text += part;
      return read(text);
    };
    CHECK(joined({rows, total}).loss == Numbers{3.4, 3.2, 3.15});
    CHECK_THAT(joined({rows, total}).notes, ContainsSubstring("Skipped line 5"));
    CHECK(joined({total, rows}).loss.size() == 3);
    CHECK(joined({rows, total, rows, total, label, ";12e8;24e9;19,5"}).loss.size() == 6);
  }
  for (const char* average : {"Moyenne;2e8;4e9;3,25", "Gesamt;6e8;12e9;3,25", "Average;2e8;4e9;3"})
    CHECK_THROWS_WITH(read(header + rows + average), ContainsSubstring("line 5: "));
  CHECK(read("params,tokens,loss\n1,2,3.1\n1,2,3.2\n1,2,3.3\n1,2,3.2").loss.size() == 4);
}

TEST_CASE("shares are read as fractions or as percentages") {
  for (const char* text : {
           "params,tokens,loss,share\n1,2,3,0\n1,2,4,0.125\n1,2,5,1",
           "params,tokens,loss,Share\n1,2,3,0\n1,2,4,12.5\n1,2,5,100",
           "params,tokens,loss,share\n1,2,3,0%\n1,2,4,12.5 %\n1,2,5,1",
           "params;tokens;loss;mix/share\n1;2;3;0\n1;2;4;12,5%\n1;2;5;100%",
           "params,tokens,loss,share\n1,2,3,0\n1,2,4,0.125\n1,2,5,1\n1,2,NaN,50",
       }) {
    CAPTURE(text);
    CHECK(read(text).share == Numbers{0, 0.125, 1});
  }
  CHECK(read("params,tokens,loss,Share (%)\n1,2,3,1").share == Numbers{0.01});
  CHECK(read("params,tokens,loss,w\n1,2,3,0.5", {{"share", "w"}}).share_observations()[0].share == 0.5);
  CHECK(read("params,tokens,loss,epochs,share\n1,80,3,4,0.5").unique_tokens == Numbers{10});
  CHECK_THAT(read("params,tokens,loss,share\n1,2,3,30").notes, ContainsSubstring("as percentages"));
  for (const char* cell : {"1", "100%", "public"})
    CHECK(read(std::string("params,tokens,loss,share\n1,2,3,") + cell).share.empty());
  CHECK(read("params,tokens,loss,share\n1,2,3,500", {{"share", ""}}).share.empty());
  for (const char* cell : {"", "-0.1", "101", "1.2", "half"}) {
    CHECK_THROWS_WITH(read(std::string("params,tokens,loss,share\n1,2,3,0.5\n1,2,4,") + cell),
                      ContainsSubstring("line 3: share is"));
  }
}

TEST_CASE("perplexities are pointed out, and one diverged run is not") {
  const support::Runs high = read("params,tokens,loss\n4,8,12.7\n2,4,17.3\n1,2,30");
  CHECK(high.loss == Numbers{12.7, 17.3, 30});
  CHECK(high.like_perplexities);
  CHECK_THAT(high.notes, ContainsSubstring("look like perplexities"));
  CHECK_THROWS_WITH(read("params,tokens,eval/ppl\n4,8,7", {{"loss", "eval/ppl"}}),
                    ContainsSubstring("look like perplexities"));
  CHECK(!read("params,tokens,loss\n4,8,3\n2,4,250").like_perplexities);
  CHECK(!read("params,tokens,loss\n4,8,300\n2,4,350", {{"loss", "loss"}}).like_perplexities);
}

TEST_CASE("a long file with a mark that is never closed is read whole", "[large]") {
  std::string text = "run,params,tokens,loss\n\"a,1e8,2e9,3\n";
  for (int i = 0; i < 100000; ++i) text += "b\"\",1e8,2e9,3\n";
  const support::Runs runs = read(text);
  CHECK(runs.loss.size() == 100001);
  CHECK(runs.labels.back() == "line 100002 (b)");
}
