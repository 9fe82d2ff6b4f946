#pragma once

#include "csv.hpp"
#include "guess/describe.hpp"

namespace perceptron::detail {

/// A file with its Description: it gives blocks, and turns any of them into rows.
class DescribedFile {
 public:
  DescribedFile(Blocks source, const ReadOptions& options, Purpose purpose, Scope scope)
      : blocks(std::move(source)),
        description_(std::make_shared<Description>(describe(blocks, options, purpose, scope))),
        parser_(parser_for(*description_)),
        blank_(blocks.input().name(), description_->schema) {
    for (const auto& copied : description_->copied) blank_.copied.push_back({copied.second});
    if (description_->problems.empty()) return;
    Table rows = blank_;
    parse(blocks.preview(), rows);  // throws them, with any that these rows have
  }

  Blocks blocks;

  bool is_table() const { return description_->layout.format != Format::Svmlight; }
  /// A table with this file's columns and no rows.
  const Table& blank() const { return blank_; }
  /// The classes of the training file, if this is a later one.
  const Vocabulary& known_classes() const { return description_->schema.classes; }
  /// The lines above and below the rows.
  LeftOut around_rows() const { return {.notes = description_->layout.notes, .totals = description_->layout.totals}; }

  /// Appends the rows of one of this file's blocks. Several threads may do so at once, each to its own table.
  void parse(const Block& block, Table& table) const {
    std::visit([&](const auto& parser) { parser.parse(block, table); }, parser_);
  }

  /// Makes `chunk` a blank table of this file, in the memory that it has if it was one before.
  void reset(Table& chunk) const {
    const auto shape = [](const Table& table) {
      return std::tuple(table.dense.width, table.category_columns.size(), table.date_columns.size(),
                        table.text_columns.size());
    };
    if (shape(chunk) != shape(blank_)) chunk = blank_;
    chunk.source = blank_.source;
    chunk.schema = blank_.schema;
    chunk.copied = blank_.copied;
    chunk.sparse.width = blank_.sparse.width;
    chunk.clear();
  }

 private:
  using Parser = std::variant<CsvParser, SvmlightParser, LinesParser>;

  static Parser parser_for(const Description& description) {
    const Format format = description.layout.format;
    if (format == Format::Svmlight) return SvmlightParser(description);
    return has_a_text_a_line(format) ? Parser(LinesParser(description)) : Parser(CsvParser(description));
  }

  std::shared_ptr<const Description> description_;  // The parser refers to it, so it must not move.
  Parser parser_;
  Table blank_;
};

/// Returns read(file), where `read` goes through all the rows. The kinds of a training file's columns are judged by its
/// first rows. If a later row proves that wrong, they are judged by all the rows, and `read` starts again.
template <std::invocable<DescribedFile&> Read>
auto read_through(DescribedFile& file, [[maybe_unused]] const ReadOptions& options, [[maybe_unused]] Purpose purpose,
                  const Read& read) {
#ifdef __cpp_exceptions
  if (file.is_table() && !options.like && file.blocks.input().bytes() >= 0) {
    try {
      return read(file);
    } catch (const InputError&) {
      file = DescribedFile(Blocks(file.blocks.input()), options, purpose, Scope::AllRows);
    }
  }
#endif
  return read(file);
}

}  // namespace perceptron::detail
