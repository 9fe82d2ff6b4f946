#pragma once

#include <utility>
#include <variant>

#include "../core/pages.hpp"
#include "csv.hpp"
#include "pipeline.hpp"
#include "svmlight.hpp"

namespace perceptron {

/// Reads a table or an svmlight file in chunks of rows, with memory that does not grow with the file.
class Reader {
 public:
  explicit Reader(Input input, const ReadOptions& options = {})
      : blocks_(std::move(input)), parser_(make_parser(blocks_, options)), threads_(options.threads) {
    blank_.source = blocks_.input().name();
    const auto* csv = std::get_if<detail::CsvParser>(&parser_);
    blank_.schema = options.like ? *options.like : csv != nullptr ? csv->schema() : Schema{.format = Format::Svmlight};
    known_classes_ = std::exchange(blank_.schema.classes, {});
    blank_.set_width(blank_.schema.width);
    if (csv != nullptr) blank_.words.set_count(blank_.schema.width);
  }

  /// A table with this file's columns and no rows.
  const Table& blank() const { return blank_; }

  /// Replaces `chunk` with the rows in the next `bytes` or so, and returns false at the end. Each chunk numbers its own
  /// words and classes.
  bool next(Table& chunk, std::size_t bytes = detail::Blocks::usual_bytes) {
    reset(chunk);
    std::size_t taken = 0;
    while ((taken < bytes || chunk.size() == 0) && blocks_.next(block_, std::min(bytes, detail::Blocks::usual_bytes))) {
      parse(block_, chunk);
      taken += block_.text.size() + 4096;
    }
    return chunk.size() > 0;
  }

  /// Calls use(chunk) for each chunk that is left, in order, but with ReadOptions::threads not always on this thread.
  template <std::invocable<const Table&> Use>
  void for_each(const Use& use) {
    Table chunk;
    detail::read_ahead(
        chunk, threads_, [&](Table& table) { return next(table, 4 * detail::Blocks::usual_bytes); }, use);
  }

  /// All the rows that are left, with the classes in sorted order.
  Table rest() {
    Table table = blank_;
    if (blocks_.next(block_)) parse(block_, table);
    make_room(table);
    if (threads_ > 1 && !blocks_.at_end()) parse_in_parallel(table);
    while (blocks_.next(block_)) parse(block_, table);
    if (table.size() == 0) detail::fail(table.source, " has no rows");
    sort_classes(table);
    return table;
  }

  /// One of `count` shares of the rows, dealt out in blocks of 16 KiB, for one process of many. It may have no rows.
  Table share(int index, int count) {
    if (index < 0 || index >= count) detail::fail("share ", index, " is not one of ", count);
    Table table = blank_;
    for (Count block = 0; blocks_.next(block_, std::size_t{1} << 14U); ++block) {
      if (block % count == index) parse(block_, table);
    }
    sort_classes(table);
    return table;
  }

  /// The two halves of `next`, for reading a file's blocks in another order.
  detail::Blocks& blocks() { return blocks_; }
  void parse(const detail::Block& block, Table& table) const {
    std::visit([&](const auto& parser) { parser.parse(block, table); }, parser_);
  }
  void reset(Table& chunk) const {
    if (chunk.source != blank_.source || chunk.words.count() != blank_.words.count()) chunk = blank_;
    chunk.clear();
    chunk.schema = blank_.schema;
    chunk.set_width(blank_.dimension());
  }

 private:
  using Parser = std::variant<detail::CsvParser, detail::SvmlightParser>;

  static Parser make_parser(detail::Blocks& blocks, const ReadOptions& options) {
    if (options.threads < 1) detail::fail("threads must be >= 1, but is ", options.threads);
    if (!options.labelled && !options.like) {
      detail::fail("reading without labels needs `like`, the training file's schema");
    }
    blocks.skip_lines(options.skip);
    Format format = Format::Csv;
    if (options.format) {
      format = *options.format;
    } else if (const std::string text = blocks.preview().text; detail::looks_like_svmlight(text)) {
      format = Format::Svmlight;
    } else if (options.like && text.find_first_of(",;") == detail::npos) {
      format = options.like->format;  // rows with only a label look like nothing
    }
    if (options.like && options.like->format != format) {
      detail::fail(blocks.input().name(), format == Format::Csv
                                              ? " is a table, but the training file was in svmlight format"
                                              : " is in svmlight format, but the training file was a table");
    }
    if (format == Format::Csv) return detail::CsvParser(blocks, options);
    return detail::SvmlightParser(options);
  }

  void sort_classes(Table& table) const {
    Vocabulary classes = known_classes_;
    classes.merge(table.schema.classes.sorted());
    const List<int> ids = table.schema.classes.numbers_in(classes);
    for (int& id : table.class_ids) id = ids[id];
    table.schema.classes = std::move(classes);
  }

  /// Guesses the size of the whole from the first block, so that the rows are not moved as they come.
  void make_room(Table& table) const {
    const double blocks = static_cast<double>(blocks_.input().bytes()) / static_cast<double>(block_.text.size());
    if (blocks < 1.5 || block_.text.size() < detail::Blocks::usual_bytes / 2) return;
    const auto grow = [&](auto&... lists) {
      (lists.make_room(static_cast<Index>(std::min(1.1 * blocks * static_cast<double>(lists.size()), 1e9))), ...);
      (detail::prefer_huge_pages(lists.data(), static_cast<Index>(lists.capacity())), ...);
    };
    grow(table.dense.values, table.sparse.values, table.sparse.columns, table.sparse.starts, table.class_ids,
         table.lines);
  }

  void parse_in_parallel(Table& table) {
    struct Part {
      detail::Block block;
      Table rows;
    };
    detail::work_in_order<Part>(
        std::min(threads_, 16), [&](Part& part) { return blocks_.next(part.block, detail::Blocks::usual_bytes / 4); },
        [&](Part& part) {
          reset(part.rows);
          parse(part.block, part.rows);
        },
        [&](const Part& part) { table.append(part.rows); });
  }

  detail::Blocks blocks_;
  Parser parser_;
  int threads_;
  Table blank_;
  Vocabulary known_classes_;
  detail::Block block_;
};

/// Reads a file of either format, for a Classifier.
inline Table read_table(Input input, const ReadOptions& options = {}) {
  return Reader(std::move(input), options).rest();
}

/// Reads a delimited table. If its features are all numbers, the result is a dense TrainingSet.
inline NumericTable<Format::Csv> read_csv(Input input, ReadOptions options = {}) {
  options.format = Format::Csv;
  return NumericTable<Format::Csv>(read_table(std::move(input), options));
}

/// Reads an svmlight / LIBSVM file as a sparse TrainingSet.
inline NumericTable<Format::Svmlight> read_svmlight(Input input, ReadOptions options = {}) {
  options.format = Format::Svmlight;
  return NumericTable<Format::Svmlight>(read_table(std::move(input), options));
}

}  // namespace perceptron
