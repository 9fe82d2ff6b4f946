// Files as people save them give the same table as a clean one, or a message that names the cause.

#include <perceptron/io.hpp>

#include "../test.hpp"

namespace {

pc::Table read(const std::string& text, const pc::ReadOptions& options = {}) {
  std::istringstream in(text);
  return pc::read_table({in, "file"}, options);
}

/// "1 2 yes|3 4 no", with words spelt out and ? for a missing cell.
std::string rows_of(const pc::Table& table) {
  std::string text;
  for (pc::Index i = 0; i < table.size(); ++i) {
    if (table.schema.format == pc::Format::Svmlight) {
      pc::detail::for_each_entry(table.sparse.rows()[i], [&](pc::Index j, double x) {
        text += std::to_string(j) + ":" + pc::detail::to_text(x) + " ";
      });
    } else {
      pc::detail::for_each_entry(table.dense.rows()[i], [&](pc::Index j, double x) {
        text += (std::isnan(x)               ? "?"
                 : table.words[j].size() > 0 ? table.words[j][static_cast<pc::Index>(x)]
                                             : pc::detail::to_text(x)) +
                " ";
      });
    }
    text += (table.class_ids.empty() ? "" : table.schema.classes[table.class_ids[i]]) + "|";
  }
  return text;
}

std::string rows(const std::string& text, const pc::ReadOptions& options = {}) { return rows_of(read(text, options)); }

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  for (const std::string delimiter : {",", ";", "\t", " ", " \t ", ", ", "|"}) {
    for (const std::string newline : {"\n", "\r\n", "\r", "\n\n"}) {
      for (int form = 0; form < 32; ++form) {
        const char* quote = (form & 1) != 0 ? "\"" : "";
        std::string text = (form & 2) != 0 ? "\xEF\xBB\xBF" : "";
        const auto add_line = [&](std::initializer_list<const char*> cells) {
          for (const char* cell : cells) text.append(quote).append(cell).append(quote).append(delimiter);
          if ((form & 4) != 0) text.resize(text.size() - delimiter.size());
          text += newline;
        };
        if ((form & 8) != 0) add_line({"a", "b", "class"});
        add_line({"1.5", "-2", "yes"});
        add_line({"+3", "4e-1", "no"});
        add_line({".5", "6.", "yes"});
        if ((form & 16) != 0) text.resize(text.size() - newline.size());
        CAPTURE(text);
        REQUIRE(rows(text) == "1.5 -2 yes|3 0.4 no|0.5 6 yes|");
      }
    }
  }
  CHECK(rows("1 2\t1\n3 4\t-1\n") == "1 2 1|3 4 -1|");
  CHECK(rows("a,b,c\n,,\n1,2,x\n,,\n") == "1 2 x|");
  CHECK(rows("Room 5\t3\tyes\nRoom 5\t4\tno\n") == "Room 5 3 yes|Room 5 4 no|");
  CHECK(rows("1,5;2,25;a\n3;4;b\n", {.decimal_comma = true}) == "1.5 2.25 a|3 4 b|");
  CHECK(rows("Title\n\nx,y\n1,a\n", {.skip = 1}) == "1 a|");
  CHECK(rows(",x,y\n0,7,a\n1,8,b\n") == "7 a|8 b|");
}

TEST_CASE("words, quotes and missing cells") {
  CHECK(rows("n,w,c\n1,\"a,\"\"b\"\"\nc\",x\n2,5\" nail,y\n") == "1 a,\"b\"\nc x|2 5\" nail y|");
  CHECK(rows("n,c\n1,x\n,x\nNA,x\nnan,x\nN/A,x\n?,x\n") == "1 x|? x|? x|? x|? x|? x|");
  CHECK(rows("red,a\nblue,b\nred,b\n") == "red a|blue b|red b|");
  CHECK(rows("colour,c\nred,a\nblue,b\nred,b\n") == "red a|blue b|red b|");
  CHECK(rows("a,b,c\n1,2,3\n", {.label = "A", .ignore = {"3"}}) == "2 1|");
  CHECK(read("n,c\n1,\"x\ny\"\n\n2,z\n").lines == pc::List<pc::Count>{2, 5});
}

TEST_CASE("a table that is wrong or ambiguous is refused with the place and the cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a,b,c\n1,2,x\n3,oops,y\n5,6,x\n", "file, line 3, column 2: \"oops\" in \"b\" is a word among numbers"},
      {"1,oops,x\n3,4,y\n5,6,x\n", "line 1, column 2"},
      {"1,2,x\n3,inf,y\n", "line 2, column 2: \"inf\" in \"column 2\" is infinite"},
      {"1,2,x\n3,1e999,y\n", "out of the range"},
      {"1,2,x\n3,4\n5,6,y\n", "line 2, column 3: the row ends"},
      {"1,2,x\n3,4,y,z\n5,6,y\n", "line 2, column 4: the row has more"},
      {"1,2,x\n3,4,\n", "line 2, column 3: the label is missing"},
      {"1,2,x\n3,4,\"y\n", "line 2, column 3: this quote is never closed"},
      {"My results\na,b,c\n1,2,x\n", "--skip 1"},
      {"My results,,\na,b,c\n1,2,x\n", "--skip 1"},
      {"a,b,c\ncm,kg,unit\n1,2,x\n3,4,y\n", "holds units"},
      {"a,b,c\n1,2,x\na,b,c\n3,4,y\n", "repeats the header"},
      {"a;b;c\n1,5;2,5;x\n3,5;4,5;y\n", "--decimal-comma"},
      {"a,c\n$12,x\n$15,y\n", "formatted number"},
      {"id,2020,2021\n1,2,3\n4,5,6\n", "--header or --no-header"},
      {"red,a\nblue,b\n", "--header or --no-header"},
      {std::string("\xFF\xFE"
                   "1\0,\0",
                   6),
       "UTF-16"},
      {"\x1F\x8B...", "compressed"},
      {"a,b,c\n", "has no rows"},
      {"", "has no rows"}};
  for (const auto& [text, message] : cases) CHECK_THROWS_WITH(read(text), says(message));
  CHECK_THROWS_WITH(read("a,b\n1,x\n", {.label = "z"}), says("has no column \"z\""));
  CHECK_THROWS_WITH(pc::read_table("/no/such/file"), says("cannot open"));
}

TEST_CASE("a later table is matched to the training file's columns") {
  const pc::ReadOptions named{.like = read("id,a,w,c\n1,2,red,x\n2,3,red,y\n", {.ignore = {"id"}}).schema,
                              .labelled = false};
  for (const char* text :
       {"W,extra,A\nblue,0,7\n", "a,w\n7,blue\n", "9,7,blue,x\n", "9,7,blue\n", "7,blue\n", "9,7,blue,\n"}) {
    CHECK(rows(text, named) == "7 blue |");
  }
  CHECK_THROWS_WITH(read("a,v\n7,blue\n", named), says("lacks a column of the training file, \"w\""));
  CHECK_THROWS_WITH(read("7,blue\n", {.like = named.like}), says("lacks the label"));
  CHECK_THROWS_WITH(read("1,2,3,4,5\n", named), says("5 cells"));
  CHECK(rows("1,\n", {.like = read("1,2,x\n3,4,y\n").schema, .labelled = false}) == "1 ? |");
  CHECK(rows("5\n6\n", {.like = read("1,x\n3,y\n").schema, .labelled = false}) == "5 |6 |");
}

TEST_CASE("svmlight as it is written") {
  CHECK(rows("# note\n+1 qid:9223372036854775807 3:1\t1:.5 # why\r\n\n1.0 \n-1 0:2e1  \n1") ==
        "1:0.5 3:1 +1|+1|0:20 -1|+1|");
  CHECK(read("b 1:1\n10 1:1\na 1:1\n9 1:1\n").schema.classes.names() == std::vector<std::string>{"9", "10", "a", "b"});
  CHECK(read("1 16777216:1\n").dimension() == 16777217);
  const pc::ReadOptions like{.like = read("1 2:1\n").schema};
  CHECK(rows("1 1:1 9:1\n", like) == "1:1 1|");
  CHECK(read("1\n", like).dimension() == 3);
  CHECK_THROWS_WITH(read("1 1:1\n1 2:1 2:3\n"), says("line 2: index 2 comes twice"));
  CHECK_THROWS_WITH(read("1 1:1\n1,2 2:1\n"), says("line 2, column 1: \"1,2\" is several labels"));
  CHECK_THROWS_WITH(read("1 1:1\n1 2 2:1\n"), says("line 2, column 2"));
  CHECK_THROWS_WITH(read("1 4000000000:1\n"), says("past the limit of 67108863"));
  CHECK_THROWS_WITH(read("1 1:1\n1 1:nan\n"), says("not a finite number"));
  CHECK_THROWS_WITH(read("1 1:1\n2:1\n"), says("the label is missing"));
}

TEST_CASE("numbers are read exactly") {
  pc::detail::Random random(0);
  for (int i = 0; i < 20000; ++i) {
    const double value =
        std::ldexp(static_cast<double>(random.next() >> 11U), static_cast<int>(random.below(160)) - 130) *
        (i % 2 == 0 ? 1 : -1);
    const std::string text = pc::detail::to_text(value, 1 + i % 19);
    double fast = 0;
    if (pc::detail::parse_short(text.c_str(), fast) != nullptr) REQUIRE(fast == std::strtod(text.c_str(), nullptr));
    REQUIRE(pc::detail::parse_number(pc::detail::to_text(value)) == value);
  }
}

TEST_CASE("blocks, chunks, shares and threads give the same rows") {
  std::string text = "n,w,c\n";
  for (int i = 0; i < 150000; ++i) {
    text +=
        std::to_string(i) + ",\"word\n" + std::to_string(i / 999) + "\",class" + std::to_string(9 - i / 20000) + "\n";
  }
  const std::string whole = rows(text);
  CHECK((rows(text, {.threads = 3}) == whole));
  std::istringstream in(text);
  pc::Reader reader(in);
  std::string joined;
  for (pc::Table chunk; reader.next(chunk, 50000);) joined += rows_of(chunk);
  CHECK((joined == whole));
  pc::Index shared = 0;
  for (int rank = 0; rank < 3; ++rank) {
    std::istringstream again(text);
    shared += pc::Reader(again).share(rank, 3).size();
  }
  CHECK(shared == 150000);
  CHECK_THROWS_WITH(read(text + "x,y,z\n", {.threads = 3}), says("line 300002, column 1"));
  std::string faulty = text;  // in several blocks that are parsed at once
  for (std::size_t at = faulty.size() - 100; at > 1'200'000; at -= 100'000) faulty.insert(faulty.find('\n', at), ",1");
  const auto error = [&](int threads) {
    try {
      read(faulty, {.threads = threads});
    } catch (const pc::Error& failure) {
      return std::string(failure.what());
    }
    return std::string();
  };
  CHECK((!error(1).empty() && error(4) == error(1)));
}
