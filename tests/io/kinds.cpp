// Each column is recognised for what it is, however its values are written and wherever in the file they stand.

#include "tables.hpp"

namespace {

using Cells = std::vector<std::string>;

/// A table whose first column has these cells, over and over until there are `count` rows.
std::string column_of(const Cells& cells, int count = 0, const std::string& name = "v") {
  return name + ";c\n" + lines(std::max(count, static_cast<int>(cells.size())), [&](int i) {
           return cells[static_cast<std::size_t>(i) % cells.size()] + ";x";
         });
}

std::string values_of(const Cells& cells, const pc::ReadOptions& options = {}) {
  const pc::Table table = read(column_of(cells), options);
  std::string text;
  for (pc::Index i = 0; i < table.size(); ++i) text += cell_of(table, table.schema.columns[0], i);
  return text;
}

/// The role of a first column whose cell in row i is cell(i), beside a feature and a label.
pc::Role role_of(int count, const std::function<std::string(int)>& cell, const std::string& name = "v",
                 const pc::ReadOptions& options = {}) {
  return read(name + ",x,c\n" + lines(count, [&](int i) { return cell(i) + ",0.5," + label(i); }), options)
      .schema.columns[0]
      .role;
}

std::vector<pc::Problem> problems_of(const std::string& text, const pc::ReadOptions& options = {}) {
  try {
    read(text, options);
  } catch (const pc::InputError& error) {
    return error.problems();
  }
  return {};
}

}  // namespace

TEST_CASE("formatted numbers are numbers, and a mark that could be either is asked about") {
  CHECK(values_of({"3.2kg", "4 kg", "0", "None", "<NA>", "#NA", "-nan", "-"}) == "3.2 4 0 ? ? ? ? ? ");
  CHECK(role_of(90, [](int i) { return pc::to_text(i + 0.5) + (i % 3 == 0 ? "kg" : ""); }) == pc::Role::Number);
  CHECK(values_of({"$12", "-$1,200.50", "($3.00)"}) == "12 -1200.5 -3 ");
  CHECK(values_of({"12%", "0.5 %"}) == "12 0.5 ");
  CHECK(values_of({"1,5", "1.234", "2,125"}) == "1.5 1234 2.125 ");
  CHECK(values_of({"1\u00A0234,5 €", "\u22127 €"}) == "1234.5 -7 ");
  CHECK(values_of({"1,234,567", "1,234", "１２"}) == "1234567 1234 12 ");
  CHECK(rows("a;b;c\n1,234;0,5;x\n") == "1.234 0.5 x|");
  CHECK(values_of({"1,234"}, {.decimal_comma = true}) == "1.234 ");
  CHECK(values_of({"1,234"}, {.decimal_point = true}) == "1234 ");
  CHECK(problems_of(column_of({"987", "1,234"})).at(0).remedy == pc::Remedy::DecimalMark);
  CHECK_THROWS_WITH(values_of({"1.5", "2.5", "3,5"}),
                    says("line 4, column 1: \"3,5\" in \"v\" does not have a decimal point"));
  CHECK_THROWS_WITH(values_of({"1.5kg", "2.5kg", "500g"}), says("is not in the column's unit, \"kg\""));
  CHECK_THROWS_WITH(values_of({"15%", "0.2"}), says("is not in the column's unit"));
}

TEST_CASE("dates are read in ISO form and as spreadsheets write them") {
  for (const char* written :
       {"2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31-01-2024", "31 Jan 2024", "31-JAN-24",
        "Jan 31, 2024", "Wednesday, January 31st, 2024", "2024年1月31日"}) {
    CHECK(values_of({written}) == "2024-01-31T00:00 ");
    for (const char* time : {" 21:05", " 21:05:59.25", " 9:05 PM", " 21:05:00+02:00", " 21:05 UTC"}) {
      CHECK(values_of({written + std::string(time), "NA"}) == "2024-01-31T21:05 ? ");
    }
  }
  CHECK(values_of({"2024-01-31T00:30:00Z", "1/31/2024 12:30 AM"}) == "2024-01-31T00:30 2024-01-31T00:30 ");
  CHECK(values_of({"01/02/2024", "13/02/2024"}) == "2024-02-01T00:00 2024-02-13T00:00 ");
  CHECK(values_of({"01/02/2024"}, {.date_order = pc::DateOrder::MonthFirst}) == "2024-01-02T00:00 ");
  CHECK(rows("sales_to_date,c\n45322,x\n") == "45322 x|");
  CHECK(rows("date,c\n45322,x\n", {.use = {"date"}}) == "45322 x|");
  CHECK(rows("sale date,c\n45322.5,x\n") == "2024-01-31T12:00 x|");
  CHECK(rows("n,c,when\n1,x,2024-01-31 10:30\n2,y,2024-01-31 11:30\n", {.label = "c"}) ==
        "1 2024-01-31T10:30 x|2 2024-01-31T11:30 y|");
  CHECK_THROWS_WITH(values_of({"01/02/2024", "03/04/2024"}), says("day and month cannot be told apart"));
  CHECK_THROWS_WITH(values_of({"13/01/2024", "14/01/2024", "01/15/2024"}), says("does not have the day first"));
  CHECK_THROWS_WITH(values_of({"2023-02-27", "2023-02-28", "2023-02-29"}),
                    says("line 4, column 1: \"2023-02-29\" in \"v\" is not a date"));
  CHECK(read(column_of({"1.2.10", "1.3.11"}, 8)).schema.columns[0].role == pc::Role::Category);
}

TEST_CASE("in a later file, a cell that could be read in two ways is read as in training or refused") {
  const pc::ReadOptions like{.like = read("n;d;c\n1,5;13/01/2024;x\n2;14/01/2024;y\n").schema, .labelled = false};
  CHECK(rows("1,234;01/02/2024\n", like) == "1.234 2024-02-01T00:00 |");
  CHECK(rows("1.234,01/13/2024\n", like) == "1.234 2024-01-13T00:00 |");
  CHECK_THROWS_WITH(read("1;01/02/2024\n2;01/13/2024\n", like), says("cannot be told apart"));
  const pc::ReadOptions points{.like = read("1.5;2;x\n2.5;3;y\n").schema, .labelled = false};
  CHECK(rows("1,25;2,5\n", points) == "1.25 2.5 |");
  CHECK_THROWS_WITH(read("1.234;2\n1;2,5\n", points), says("before decimals or between thousands"));
  CHECK_THROWS_WITH(read("1.234;01/02/2024\n", like), says("before decimals or between thousands"));
  CHECK(problems_of("x;2024-01-01\n3;2024-01-01\n", like).at(0).remedy == pc::Remedy::None);
}

TEST_CASE("words that recur among a few numbers are categories, and a stray one is an error") {
  for (const Cells& cells :
       {Cells{"2", "4", "more"}, {"2", "3", "4", "5more"}, {"01", "001", "1"}, {"9th", "10th"}, {"None", "Gas"}}) {
    CHECK(read(column_of(cells, 30)).schema.columns[0].role == pc::Role::Category);
  }
  CHECK(role_of(200, [](int i) { return (i % 4 == 0 ? "PC " : "") + std::to_string(i % 150 * 37); }) ==
        pc::Role::Category);
  CHECK_THROWS_WITH(role_of(200, [](int i) { return i == 77 ? "oops" : std::to_string(i % 5); }),
                    says("line 79, column 1"));
  CHECK_THROWS_WITH(role_of(200, [](int i) { return i % 9 == 8 ? "late" : pc::to_text(i + 0.5); }),
                    says("a word among numbers"));
}

TEST_CASE("the kind of a column does not depend on where in a long file its values stand") {
  constexpr int count = 60000;
  const auto late = [](const std::string& first, const std::string& then) {
    return [=](int i) { return i < count - 9000 ? first : then; };
  };
  CHECK(role_of(count, late("2", "more")) == pc::Role::Category);
  CHECK(role_of(count, late("", "word")) == pc::Role::Category);
  CHECK(role_of(count, late("", "1.5")) == pc::Role::Number);
  CHECK(role_of(count, late("", "2024-01-31")) == pc::Role::Date);
  CHECK(role_of(count, late("01/02/2024", "13/02/2024")) == pc::Role::Date);
  CHECK(role_of(count, [](int i) { return "w" + std::to_string(i % 20000); }) == pc::Role::Category);
  CHECK(role_of(count, [](int i) { return "w" + std::to_string(i); }) == pc::Role::Id);
  CHECK(role_of(count, [](int i) { return std::to_string(i * 7919 % count); }) == pc::Role::Id);
  CHECK(role_of(count, [](int i) { return i < 9000 ? "None" : pc::to_text(i + 0.5); }) == pc::Role::Number);
  CHECK(role_of(count, [](int i) { return std::to_string(i % 5000); }) == pc::Role::Number);
  CHECK(role_of(count, [](int i) { return std::to_string(i); }) == pc::Role::Id);
  CHECK(role_of(
            count, [](int i) { return "P" + std::to_string(i % 5000); }, "product_id") == pc::Role::Category);
  CHECK(read(column_of({"1.234"}, count) + "0,5;x\n").dense.values[0] == 1234);
}

TEST_CASE("ids are left out from 20 rows up, unless they are asked for") {
  const auto counting = [](int i) { return std::to_string(i + 1); };
  const auto scattered = [](int i) { return std::to_string(i * i * 31); };
  CHECK(role_of(20, counting) == pc::Role::Id);
  CHECK(role_of(19, counting) == pc::Role::Number);
  CHECK(role_of(20, counting, "v", {.use = {"v"}}) == pc::Role::Number);
  CHECK(role_of(100, [](int i) { return std::to_string(i % 24); }) == pc::Role::Number);
  for (const char* name : {"id", "PassengerId", "user_id", "Unnamed: 0", "Order No."}) {
    CHECK(role_of(30, scattered, name) == pc::Role::Id);
  }
  for (const char* name : {"paid", "price index", "number of visits"}) {
    CHECK(role_of(30, scattered, name) == pc::Role::Number);
  }

  const std::string alone = lines(30, [](int i) { return std::to_string(i) + "," + label(i); });
  CHECK(read(alone).dimension() == 1);
  CHECK(problems_of("id,c\n" + alone).at(0).remedy == pc::Remedy::Use);
  std::istringstream numbers(lines(30, [](int i) { return std::to_string(i) + ",0.5,1"; }));
  CHECK(pc::read_csv(numbers).dimension() == 2);
}

TEST_CASE("spellings of one name are one, and codes stay apart") {
  const auto classes = [](const Cells& labels) {
    return read(lines(static_cast<int>(labels.size()),
                      [&](int i) { return "0.5," + labels[static_cast<std::size_t>(i)]; }))
        .schema.classes.names();
  };
  CHECK(classes({"+1", "1", "1.0", "1.000e+00", "-0", "0"}) == Cells{"-0", "+1"});
  CHECK(classes({"01", "001", "1", "1.1", "1.10"}) == Cells{"001", "01", "1", "1.1", "1.10"});
  CHECK(classes({"Caf\u00E9", "cafe\u0301", "CAFÉ.", "ＴＥＡ", "tea"}) == Cells{"Café", "ＴＥＡ"});
  CHECK(classes({"Aa", "AA", "No", "no"}) == Cells{"AA", "Aa", "No"});
  CHECK(classes({"caf\xE9", "caf\xE8"}) == Cells{"caf\xE8", "caf\xE9"});
  CHECK(classes({"\"NA\"", "EU", "None"}) == Cells{"EU", "NA", "None"});
}

TEST_CASE("rows without a label are left out once the label is certain") {
  const std::string text = "x,state\n1,a\n2,\n3,NA\n4,b\n5,a\n6,b\n";
  const pc::Table table = read(text, {.label = "state"});
  CHECK((rows_of(table) == "1 a|4 b|5 a|6 b|" && table.left_out.unlabelled == 2 && table.row_in_file(1) == 4));
  CHECK(problems_of(text).at(0).remedy == pc::Remedy::ConfirmLabel);
}

TEST_CASE("one error has every problem, and names the columns that look like classes") {
  const std::vector<pc::Problem> problems = problems_of(
      "kind,a,d,litres\n" + lines(12, [](int i) {
        return label(i) + "," + (i == 5 ? "oops" : pc::to_text(i + 0.5)) + ",01/02/2024," + pc::to_text(i + 0.25);
      }));
  REQUIRE(problems.size() == 3);
  CHECK_THAT(problems[0].text, says("Columns that look like classes: \"kind\""));
  CHECK((problems[0].remedy == pc::Remedy::Label && problems[1].remedy == pc::Remedy::DateOrder));
  CHECK((problems[2].remedy == pc::Remedy::TextOrIgnore && problems[2].column == "a" && problems[2].number == 2));
  for (const pc::Problem& problem : problems) CHECK(problem.text.find("--") == std::string::npos);
}
