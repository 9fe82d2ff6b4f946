#pragma once

#include <functional>

#include "../core/pages.hpp"
#include "described_file.hpp"
#include "numeric_table.hpp"
#include "pipeline.hpp"

namespace perceptron {
namespace detail {

/// Guesses the size of the whole from the first block, so that the rows are not moved as they come.
inline void reserve(Table& table, Count file_bytes, const Block& first) {
  const double blocks = static_cast<double>(file_bytes) / static_cast<double>(first.text.size());
  if (blocks < 1.5 || first.text.size() < Blocks::usual_bytes / 2) return;
  const auto grow = [&](auto&... lists) {
    (lists.reserve(static_cast<Index>(std::min(1.1 * blocks * static_cast<double>(lists.size()), 1e9))), ...);
    (prefer_huge_pages(lists.data(), static_cast<Index>(lists.capacity())), ...);
  };
  grow(table.dense.values, table.sparse.values, table.sparse.columns, table.sparse.starts, table.class_ids,
       table.lines);
  for (Categories& column : table.category_columns) grow(column.ids);
  for (Dates& column : table.date_columns) grow(column);
  for (Texts& column : table.text_columns) grow(column.ids);
}

/// All the rows that are left, with the classes in sorted order.
inline Table read_rest(DescribedFile& file, int threads) {
  Table table = file.blank();
  table.left_out = file.around_rows();
  Block block;
  if (file.blocks.next(block)) file.parse(block, table);
  reserve(table, file.blocks.input().bytes(), block);
  if (threads > 1 && !file.blocks.at_end()) {
    struct Part {
      Block block;
      Table rows;
    };
    work_in_order<Part>(
        std::min(threads, 16), [&](Part& part) { return file.blocks.next(part.block, Blocks::usual_bytes / 4); },
        [&](Part& part) {
          file.reset(part.rows);
          file.parse(part.block, part.rows);
        },
        [&](const Part& part) { table.append(part.rows); });
  }
  while (file.blocks.next(block)) file.parse(block, table);
  if (table.size() == 0) {
    fail(table.source, table.left_out.unlabelled > 0 ? " has no rows with a label" : " has no rows");
  }
  sort_classes(table, file.known_classes());
  return table;
}

/// Calls use(rows), in order, for about `bytes` at a time of the blocks that `next_block` gives. Several threads at
/// once parse their rows and then call prepare(rows), which may fill what `Parsed` has beyond a Table. Returns what was
/// left out.
template <std::derived_from<Table> Parsed>
LeftOut for_each_chunk(const DescribedFile& file, std::size_t bytes, int threads,
                       const std::function<bool(Block&)>& next_block, const std::function<void(const Parsed&)>& use,
                       const std::function<void(Parsed&)>& prepare = {}) {
  struct Chunk {
    List<Block> blocks;
    Parsed rows;
  };
  LeftOut left_out;
  work_in_order<Chunk>(
      threads,
      [&](Chunk& chunk) {
        chunk.blocks.clear();
        std::size_t taken = 0;
        for (Block block; taken < std::max<std::size_t>(bytes, 1) && next_block(block); block = {}) {
          taken += block.extent.bytes;
          chunk.blocks.push_back(std::move(block));
        }
        return taken > 0;
      },
      [&](Chunk& chunk) {
        file.reset(chunk.rows);
        for (const Block& block : chunk.blocks) file.parse(block, chunk.rows);
        if (prepare && chunk.rows.size() > 0) prepare(chunk.rows);
      },
      [&](const Chunk& chunk) {
        left_out += chunk.rows.left_out;
        if (chunk.rows.size() > 0) use(chunk.rows);
      });
  return left_out;
}

inline Table read_whole(Input input, const ReadOptions& options, Purpose purpose) {
  Blocks blocks(std::move(input));
  // A table on a pipe is kept in memory, so that it can be judged by all its rows, as a file can.
  if (blocks.input().bytes() < 0 && find_format(blocks, options) != Format::Svmlight) {
    blocks = Blocks(blocks.copy_to(std::make_shared<std::stringstream>()));
  }
  DescribedFile file(std::move(blocks), options, purpose, Scope::FirstRows);
  return read_through(file, options, purpose,
                      [&](DescribedFile& described) { return read_rest(described, options.threads); });
}

}  // namespace detail

/// Reads a table or an svmlight file in chunks of rows, with memory that does not grow with the file. Unless
/// ReadOptions::like gives the kinds of the columns, they are those of the first rows.
class Reader {
 public:
  explicit Reader(Input input, const ReadOptions& options = {})
      : file_(detail::Blocks(std::move(input), options.promptly), options, detail::Purpose::Classifier,
              detail::Scope::FirstRows),
        threads_(options.threads),
        not_yet_told_(file_.around_rows()) {}

  /// A table with its columns and no rows.
  const Table& blank() const { return file_.blank(); }

  /// Replaces `chunk` with the rows in the next `bytes` or so, and returns false at the end. Each chunk numbers its own
  /// values and classes.
  bool next(Table& chunk, std::size_t bytes = detail::Blocks::usual_bytes) {
    file_.reset(chunk);
    chunk.left_out = std::exchange(not_yet_told_, {});
    std::size_t taken = 0;
    while (((taken < bytes && !file_.blocks.is_prompt()) || chunk.size() == 0) &&
           file_.blocks.next(block_, std::min(bytes, detail::Blocks::usual_bytes))) {
      file_.parse(block_, chunk);
      taken += block_.text.size() + 4096;
    }
    return chunk.size() > 0;
  }

  /// Calls use(chunk) for each chunk that is left, in order, but with ReadOptions::threads not always on this thread.
  /// Returns what all of them left out.
  template <std::invocable<const Table&> Use>
  LeftOut for_each(const Use& use) {
    // A chunk is four blocks, which may each end a little short, or one block if its rows must not wait for the next.
    // The threads are few, because each holds a chunk in memory.
    const bool prompt = file_.blocks.is_prompt();
    const auto next_block = [&](detail::Block& block) { return file_.blocks.next(block); };
    LeftOut left_out = std::exchange(not_yet_told_, {});
    left_out += detail::for_each_chunk<Table>(file_, prompt ? 1 : 7 * detail::Blocks::usual_bytes / 2,
                                              prompt ? 1 : std::min(threads_, 4), next_block, std::cref(use));
    return left_out;
  }

  /// All the rows that are left, with the classes in sorted order.
  Table rest() { return detail::read_rest(file_, threads_); }

  /// One of `count` shares of the rows, dealt out in blocks of 16 KiB, for one process of many. It may have no rows.
  Table share(int index, int count) {
    if (index < 0 || index >= count) detail::fail("share ", index, " is not one of ", count);
    Table table = file_.blank();
    for (Count block = 0; file_.blocks.next(block_, std::size_t{1} << 14U); ++block) {
      if (block % count == index) file_.parse(block_, table);
    }
    detail::sort_classes(table, file_.known_classes());
    return table;
  }

 private:
  detail::DescribedFile file_;
  int threads_;
  LeftOut not_yet_told_;
  detail::Block block_;
};

/// Reads a file of any format, for a Classifier.
inline Table read_table(Input input, const ReadOptions& options = {}) {
  return detail::read_whole(std::move(input), options, detail::Purpose::Classifier);
}

/// Reads a delimited table. If its features are all numbers, the result is a dense TrainingSet. No column of numbers is
/// left out unless ReadOptions::ignore names it.
inline NumericTable<Format::Csv> read_csv(Input input, ReadOptions options = {}) {
  if (options.format != Format::Arff) options.format = Format::Csv;
  return NumericTable<Format::Csv>(detail::read_whole(std::move(input), options, detail::Purpose::TrainingSet));
}

/// Reads an svmlight / LIBSVM file as a sparse TrainingSet.
inline NumericTable<Format::Svmlight> read_svmlight(Input input, ReadOptions options = {}) {
  options.format = Format::Svmlight;
  return NumericTable<Format::Svmlight>(read_table(std::move(input), options));
}

}  // namespace perceptron
