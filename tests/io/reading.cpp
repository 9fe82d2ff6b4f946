// Files as people save them give the same table as a clean one, or a message that names the cause.

#include "tables.hpp"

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

TEST_CASE("titles, notes, margins, repeated headers and totals are no rows") {
  for (const bool has_header : {true, false}) {
    const auto table = [&](const std::string& before, const std::string& after = "") {
      const std::string header = std::string(before).append("size,colour,state").append(after).append("\n");
      return (has_header ? header : "") + lines(30, [&](int i) {
               return pc::detail::joined(before, pc::to_text(i * 7 % 11 + 0.5), i % 2 == 0 ? ",red," : ",blue,",
                                         label(i), after);
             });
    };
    const std::string plain = table("");
    const std::string clean = rows(plain);
    for (const std::string above :
         {"Fruit\n", "Fruit of 2024,,\n,,\n", "Exported:,2024-01-31\nBy:,the shop\n\n", "# one\n# two, three\n",
          "|1x3 Cross validator\n", "sep=,\n", "Fruit, picked, weighed, packed, sold\n"}) {
      CAPTURE(has_header, above);
      CHECK(rows(above + plain) == clean);
    }
    CHECK(read("Fruit\nof 2024\n" + plain).left_out.notes == 2);
    CHECK(rows(table(",")) == clean);
    CHECK(rows("Fruit,,,,\n" + table(",", ",")) == clean);
    CHECK(rows(pc::detail::joined("\xEF\xBB\xBF", plain, "\xEF\xBB\xBF", plain)) == clean + clean);
    CHECK(read(plain + plain).left_out.repeated_headers == (has_header ? 1 : 0));
    CHECK(rows(plain + "Total,,\n") == clean);
  }
  const std::string counts = "k,x,y\na,1,0\nb,2,1\na,3,1\nb,4,0\n";
  for (const char* footer : {"Total,10,2\nAverage,2.5,0.5\n", "Total,10,2\n\nSource: survey,,\n"}) {
    CHECK(rows(counts + footer) == rows(counts));
  }
  CHECK(read("size,x,y\nbig,1,a\nsmall,2,b\nbig,3,a\naverage,,b\n").size() == 4);
  CHECK(rows("# a b c\n1 2 x\n3 4 y\n# a b c\n5 6 x\n") == "1 2 x|3 4 y|5 6 x|");
  CHECK(read("red,,,a\n,1,2,b\n,2,3,a\n,4,1,b\n").size() == 4);
  const std::string words =
      "colour,shape\n" + lines(30, [](int i) { return (i % 2 == 0 ? "red," : "blue,") + label(i); });
  CHECK(read(words + words).size() == 60);
  for (const int count : {20, 20000}) {
    const std::string sums =
        lines(count, [](int i) { return "p," + std::to_string(i % 2) + ",1.5," + std::to_string(i % 2); });
    const std::string total = pc::detail::joined(",", count / 2, ",", count * 3 / 2, ",", count / 2, "\n");
    for (const std::string name : {"Total", "", "Yhteensä"}) {
      const pc::Table table = read(pc::detail::joined(sums, name, total));
      CHECK((table.size() == count && table.left_out.totals == 1 && table.schema.classes.size() == 2));
    }
    CHECK(read(sums + "Total,7,9.5,1\n").size() == count + 1);  // a brand of petrol
  }
}

TEST_CASE("a header is told from a row") {
  const auto names = [](const std::string& text) {
    std::string all;
    for (const pc::Column& column : read(text).schema.columns) {
      all += (column.role == pc::Role::Id ? "-" : "") + column.name + "|";
    }
    return all;
  };
  const auto numbers = [](const std::string& between) {
    return lines(30, [&](int i) { return pc::detail::joined(i % 7, ".5", between, i % 5, ".25", between, label(i)); });
  };
  CHECK(names("2019,2020,y\n" + numbers(",")) == "2019|2020|y|");
  CHECK(names("0,1,2\n" + numbers(",")) == "0|1|2|");
  CHECK(names("# sugar acid state\n" + numbers(" ")) == "sugar|acid|state|");
  CHECK(names("# from the lab\n# sugar,acid,state\n" + numbers(",")) == "sugar|acid|state|");
  CHECK(names("0,1,yes\n" + numbers(",")) == "column 1|column 2|column 3|");
  CHECK(names("col,size,yes\n" + lines(30, [](int i) { return (i % 2 == 0 ? "red,s," : "blue,m,") + label(i); })) ==
        "col|size|yes|");
  CHECK(names("\"a\" \"c\"\n\"1\" 2.5 \"x\"\n\"2\" 3.5 \"y\"\n") == "-column 1|a|c|");
}

TEST_CASE("a quote at the start of a tab-separated cell may be text") {
  CHECK(rows("n\tw\tc\n1\t\"never again\tx\n2\tfine\ty\n3\tonly 12\"\tx\n4\tfine\ty\n") ==
        "1 \"never again x|2 fine y|3 only 12\" x|4 fine y|");
  CHECK(rows("n\tw\tc\n1\t\"Good\" film\tx\n2\t\"two\nlines\"\ty\n3\t\"open\tx\n") ==
        "1 \"Good\" film x|2 two\nlines y|3 \"open x|");
}

TEST_CASE("dense ARFF is read with the names and kinds that it declares") {
  const std::string header =
      "% About\n@RELATION r\n\n@attribute 'top speed' REAL\n@attribute doors {2,4}\n"
      "@attribute sold date \"yyyy-MM-dd\"\n@attribute class{'NA','it\\'s'}\n@data\n";
  const pc::Table table = read(header + "1.5, 2, '2024-01-31', NA\n% note\n?,4,?,'it\\'s'\n3,2,?,?\n");
  CHECK(rows_of(table) == "1.5 2 2024-01-31T00:00 NA|? 4 ? it's|");
  CHECK((table.schema.column("top speed").role == pc::Role::Number &&
         table.schema.column("doors").role == pc::Role::Category));
  CHECK((table.lines == pc::List<pc::Count>{9, 11} && table.left_out.unlabelled == 1));
  CHECK(rows("@relation r\n@attribute d date 'dd/MM/yyyy'\n@attribute c {a}\n@data\n01/03/2024,a % note\n") ==
        "2024-03-01T00:00 a|");
  CHECK_THROWS_WITH(read(header + "{0 1.5, 3 NA}\n"), says("sparse ARFF"));
  CHECK_THROWS_WITH(read("@relation r\n@attribute a relational\n@data\n"), says("line 2: \"a\" has the type"));
}

TEST_CASE("a row of a later file means the same whatever rows stand beside it, and each gets its answer") {
  const pc::ReadOptions like{.like = read("7,1,2,x\n8,3,4,y\n", {.ignore = {"1"}}).schema, .labelled = false};
  CHECK(rows("1000025,5,\n", like) == "5 ? |");
  CHECK(rows("1000025,5,\n9,1,2\n", like) == "5 ? |1 2 |");
  CHECK(rows(",\n1,2\n,\n\n", like) == "? ? |1 2 |? ? |");
  CHECK_THROWS_WITH(read("6,7,1,2.5\n", like), says("is there a column too many?"));
  const pc::ReadOptions town{.like = read("town,c\nNew York,x\nNew York,y\n").schema, .labelled = false};
  CHECK(rows("New York\n\nLos Angeles\n\n", town) == "New York | |Los Angeles |");
  const pc::ReadOptions mixed{.like = read("w,n,c\nred,1,x\nred,2,y\n").schema, .labelled = false};
  CHECK(rows("red,\n", mixed) == "red ? |");
  CHECK(rows("red,\n,2\n,1\n", mixed) == "red ? | 2 | 1 |");
  CHECK_THROWS_WITH(read("red,one\n", mixed), says("a word among numbers"));
  const pc::ReadOptions years{.like = read("2019,2020,y\n1,2,x\n3,4,z\n", {.header = true}).schema, .labelled = false};
  CHECK(rows("2020,2019\n1,9\n", years) == "9 1 |");
}

TEST_CASE("words, quotes and missing cells") {
  CHECK(rows("n,w,c\n1,\"a,\"\"b\"\"\nc\",x\n2,5\" nail,y\n") == "1 a,\"b\"\nc x|2 5\" nail y|");
  CHECK(rows("text,c\n\"Hello, you\nthere\",x\n\"Hello, you\nthere\",y\n") ==
        "Hello, you\nthere x|Hello, you\nthere y|");
  CHECK(rows("x,y,t\n1,a,Mon 10:30\n2,b,Mon 10:30\n", {.label = "y"}) == "1 Mon 10:30 a|2 Mon 10:30 b|");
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
      {"t,x,y\nu,1,a\n\"big,2,b\nsix\",3,a\nu,4,b\n", "closed only after other rows"},
      {"t,y\nu,a\nu,b\n\"big,b\nu,a\nsix\",a\n", "closed only after other rows"},
      {"3,4\n1,2,x\n5,6,y\n", "line 1, column 3: the row ends"},
      {"a,b,c,d\n1,2,x\n5,6,y\n", "line 1: this line has 4 cells, but most have 3"},
      {"a,w,c\n1,\"no end,x\n2,fine,y\n3,12\",x\n4,fine,y\n",
       "line 2, column 2: the quote that opens this cell is closed only after other rows"},
      {"a,b,c\ncm,kg,unit\n1,2,x\n3,4,y\n", "holds units"},
      {"id,2020,2021\n1,2,3\n4,5,6\n", "could be a header or a row"},
      {"red,a\nblue,b\n", "could be a header or a row"},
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
  for (const char* text : {"W,extra,A\nblue,0,7\n", "a,w\n7,blue\n", "9,7,blue,x\n", "9,7,blue\n", "7,blue\n",
                           "9,7,blue,\n", "Note\n9,7,blue,x,\n"}) {
    CHECK(rows(text, named) == "7 blue |");
  }
  CHECK_THROWS_WITH(read("a,v\n7,blue\n", named), says("lacks a column of the training file, \"w\""));
  CHECK_THROWS_WITH(read("7,blue\n", {.like = named.like}), says("lacks the label"));
  CHECK_THROWS_WITH(read("1,2,3,4,5\n", named), says("5 values"));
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
  CHECK_THROWS_WITH(read("1 1:1\n2:1\n"), says("start each row with its label"));
  for (const char* weighted : {"1:0.5 2:1\n-1:2 1:1\n", "+1:0.5 2:1\n", "1 cost:2 1:1\n", "1 sid:2 1:1\n"}) {
    CHECK_THROWS_WITH(read(weighted), says("Row weights"));
  }
  const pc::ReadOptions unlabelled{.like = read("1 2:1\n2 1:1\n").schema, .labelled = false};
  CHECK(rows("1:3 2:4\n", unlabelled) == "1:3 2:4 |");
  CHECK_THROWS_WITH(read("2:0.5 1:4\n1:2 2:1\n", unlabelled), says("Row weights"));
  CHECK(rows("1 1:1\n\xEF\xBB\xBF"
             "1 1:2\n") == "1:1 1|1:2 1|");
}

TEST_CASE("numbers are read exactly") {
  pc::detail::Random random(0);
  for (int i = 0; i < 20000; ++i) {
    const double value =
        std::ldexp(static_cast<double>(random.next() >> 11U), static_cast<int>(random.below(160)) - 130) *
        (i % 2 == 0 ? 1 : -1);
    const std::string text = pc::to_text(value, 1 + i % 19) + "\n";
    using Form = pc::detail::NumberForm;
    for (const auto parse : {pc::detail::parse_usual_number<Form::Whole>, pc::detail::parse_usual_number<Form::Decimal>,
                             pc::detail::parse_usual_number<Form::Exponent>}) {
      double fast = 0;
      REQUIRE(parse(text.data(), text.data() + text.size(), fast) == &text.back());
      REQUIRE(fast == std::strtod(text.c_str(), nullptr));
    }
    REQUIRE(pc::parse_number(pc::to_text(value)) == value);
  }
}

TEST_CASE("blocks, chunks, shares and threads give the same rows") {
  std::string text = "n,w,c\n";
  for (int i = 0; i < 150000; ++i) {
    text += std::to_string(i / 2) + ",\"word\n" + std::to_string(i / 999) + "\",class" + std::to_string(9 - i / 20000) +
            "\n";
  }
  const std::string whole = rows(text);
  CHECK((rows(text, {.threads = 3}) == whole));
  std::istringstream in(text);
  pc::Reader reader(in);
  std::string joined;
  for (pc::Table chunk; reader.next(chunk, 50000);) joined += rows_of(chunk);
  CHECK((joined == whole));
  std::istringstream once_more(text);
  pc::Reader in_two(once_more);
  pc::Table start;
  REQUIRE(in_two.next(start, 50000));
  CHECK((rows_of(start) + rows_of(in_two.rest()) == whole));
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
