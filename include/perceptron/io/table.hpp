#pragma once

#include "../data/rows.hpp"
#include "../data/training_set.hpp"
#include "text.hpp"
#include "vocabulary.hpp"

namespace perceptron {

enum class Format { Csv, Svmlight };
enum class Role { Number, Text, Label, Ignored };

struct Column {
  std::string name;  ///< from the header, or "column 3"
  Role role = Role::Number;
  bool is_feature() const { return role == Role::Number || role == Role::Text; }
};

/// The layout of a training file, by which later files are read.
struct Schema {
  Format format = Format::Csv;
  bool header = false;
  List<Column> columns{};  ///< of a table, in the file's order
  Index width = 0;         ///< feature columns; for svmlight, the highest index + 1
  Vocabulary classes{};

  List<Column> features() const {
    List<Column> result;
    std::copy_if(columns.begin(), columns.end(), std::back_inserter(result),
                 [](const Column& c) { return c.is_feature(); });
    return result;
  }
};

/// How to read a file. Whatever is left out is recognised from the content. A column is a name or a number from 1.
struct ReadOptions {
  std::optional<Format> format{};
  std::optional<bool> header{};
  std::optional<char> delimiter{};  ///< a space stands for runs of spaces and tabs
  bool decimal_comma = false;
  Count skip = 0;       ///< lines to pass over at the top
  std::string label{};  ///< by default the last column
  std::vector<std::string> ignore{};
  std::vector<std::string> text{};  ///< columns to read as words even where they hold numbers
  std::optional<Schema> like{};     ///< the training file's, to give this one the same features and classes
  bool labelled = true;             ///< false leaves any labels unread; it needs `like`
  int threads = 1;
};

/// The rows of a file, before any encoding or scaling.
struct Table {
  std::string source;  ///< the file's name
  Schema schema;
  /// The cells of a CSV: a number, the number of a word in `words`, or NaN if it is missing.
  detail::DenseStore<double> dense;
  /// The entries of an svmlight file. Index j is column j, so a file that counts from 1 leaves column 0 empty.
  detail::SparseStore<double> sparse;
  List<Vocabulary> words;  ///< for each feature column of a CSV
  List<int> class_ids;     ///< into schema.classes; empty if the labels were not read
  List<Count> lines;       ///< where each row starts in the file

  Index size() const { return lines.count(); }
  Index dimension() const { return schema.width; }

  void set_width(Index width) { schema.width = dense.width = sparse.width = width; }

  /// Drops the rows, and the words and classes that they brought, but keeps the memory.
  void clear() {
    dense.clear();
    sparse.clear();
    class_ids.clear();
    lines.clear();
    schema.classes = {};
    for (Vocabulary& vocabulary : words) vocabulary = {};
  }

  /// Adds the rows of another part of the same file.
  void append(const Table& other) {
    const auto extend = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
    const List<int> classes = schema.classes.merge(other.schema.classes);
    for (const int id : other.class_ids) class_ids.push_back(classes[id]);
    extend(lines, other.lines);
    set_width(std::max(dimension(), other.dimension()));

    const Index start = sparse.values.count();
    extend(sparse.columns, other.sparse.columns);
    extend(sparse.values, other.sparse.values);
    sparse.require_room();
    for (Index i = 1; i < other.sparse.starts.count(); ++i) {
      sparse.starts.push_back(static_cast<int>(start + other.sparse.starts[i]));
    }

    extend(dense.values, other.dense.values);
    for (Index j = 0; j < words.count(); ++j) {
      const List<int> ids = words[j].merge(other.words[j]);
      for (Index i = 0; i < other.size() && !ids.empty(); ++i) {
        double& cell = dense.values[(dense.height + i) * dense.width + j];
        if (detail::is_finite(cell)) cell = ids[static_cast<Index>(cell)];
      }
    }
    dense.height += other.dense.height;
  }
};

/// A Table of numbers as a TrainingSet. If every class name is an integer, those are the labels; otherwise the labels
/// are 0, 1, 2 ... in the sorted order of the names.
template <Format From>
class NumericTable : public Table {
 public:
  explicit NumericTable(Table table) : Table(std::move(table)) {
    for (const std::string& name : schema.classes.names()) {
      const double number = detail::parse_number(name).value_or(0.5);
      if (number == std::floor(number) && std::abs(number) < 1e9) labels_.push_back(static_cast<int>(number));
    }
    if (labels_.count() < schema.classes.size()) {
      labels_.set_count(schema.classes.size());
      std::iota(labels_.begin(), labels_.end(), 0);
    }
    for (const Column& column : schema.columns) {
      if (column.role == Role::Text) text_column_ = column.name;
    }
  }

  auto feature_matrix() const {
    if (text_column_) {
      detail::fail(source, ": ", detail::shown(*text_column_),
                   " holds words; ignore it, or train a Classifier, which encodes them");
    }
    if constexpr (From == Format::Csv) {
      return dense.matrix();
    } else {
      return sparse.matrix();
    }
  }

  /// A dense row is a Map; a sparse one is a copy.
  auto features(Index i) const {
    if constexpr (From == Format::Csv) {
      return detail::DenseRow<double>(feature_matrix().row(i).data(), dimension());
    } else {
      return Eigen::SparseVector<double>(feature_matrix().row(i).transpose());
    }
  }

  int label(Index i) const {
    if (class_ids.empty()) detail::fail(source, " was read without its labels");
    return labels_[class_ids[i]];
  }

  /// The label of the class with this name, as for `one_against_rest(table, table.label_of("R"))`.
  int label_of(std::string_view name) const {
    const int id = schema.classes.find(name);
    if (id < 0) detail::fail(source, " has no class ", detail::shown(name));
    return labels_[id];
  }

 private:
  List<int> labels_;
  std::optional<std::string> text_column_;
};

namespace detail {

/// Says what is wrong, and where. `column` counts cells from 1; 0 leaves it out.
template <class... Parts>
[[noreturn]] void fail_at(std::string_view source, Count line, Index column, const Parts&... parts) {
  if (column == 0) fail(source, ", line ", line, ": ", parts...);
  fail(source, ", line ", line, ", column ", column, ": ", parts...);
}

inline bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 7> spellings{"", "na", "nan", "n/a", "?", "null", "#n/a"};
  return cell.size() <= 4 && std::any_of(spellings.begin(), spellings.end(),
                                         [&](std::string_view spelling) { return same_but_for_case(cell, spelling); });
}

inline void add_label(Table& table, std::string_view name, Count line, Index column) {
  if (is_missing(name)) fail_at(table.source, line, column, "the label is missing: fill it in or delete the row");
  table.class_ids.push_back(table.schema.classes.add(name));
  if (table.schema.classes.size() > limits::classes) {
    fail_at(table.source, line, column, "more than ", limits::classes,
            " classes, which is the limit; is this the label column (--label)?");
  }
}

}  // namespace detail
}  // namespace perceptron
