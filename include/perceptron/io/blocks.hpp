#pragma once

// From bytes to blocks of whole records.

#include "../core/parallel.hpp"
#include "dialect.hpp"
#include "input.hpp"

namespace perceptron {

namespace limits {
inline constexpr std::size_t line_bytes = std::size_t{1} << 26U;
}  // namespace limits

namespace detail {

/// Where a Block lies in its file.
struct Extent {
  Count offset = 0;
  std::size_t bytes = 0;
  Count line = 1;
};

/// Whole records, ending in a newline, that can be parsed without the rest of the file.
struct Block {
  std::string text;
  Extent extent;
  bool last = false;  ///< of its file
};

/// std::count, in pieces of a fixed length, which is what compilers need to vectorise it at -O2.
inline Count count_of(char wanted, std::string_view text) {
  constexpr std::size_t piece = 128;
  Count total = 0;
  for (; text.size() >= piece; text.remove_prefix(piece)) {
    unsigned char found = 0;
    for (std::size_t at = 0; at < piece; ++at) found = static_cast<unsigned char>(found + (text[at] == wanted ? 1 : 0));
    total += found;
  }
  return total + std::count(text.begin(), text.end(), wanted);
}

/// Cuts an Input into Blocks.
class Blocks {
 public:
  static constexpr std::size_t usual_bytes = std::size_t{1} << 20U;

  /// With `promptly`, it never waits for more of a pipe than one record.
  explicit Blocks(Input input, bool promptly = false)
      : input_(std::move(input)), prompt_(promptly && input_.bytes() < 0) {
    read(input_.bytes() < 0 ? usual_bytes : std::min(usual_bytes, static_cast<std::size_t>(input_.bytes()) + 1));
    if (prompt_) take_rest_of_burst();
    refuse_what_is_not_text();
    if (rest_.starts_with(byte_order_mark)) drop(byte_order_mark.size());
    // Old Macs, and Excel on newer ones, end lines with a lone CR.
    const auto count = [&](char c) { return count_of(c, std::string_view(rest_).substr(0, 1 << 16)); };
    ends_with_cr_ = count('\r') > 2 * count('\n') + (more_ ? 1 : 0);
    unify(rest_, 0);
    while (more_ && !prompt_ && end_of_lines(3).second < 3) grow();
  }

  const Input& input() const { return input_; }
  bool is_prompt() const { return prompt_; }
  Count line() const { return next_.line; }
  bool at_end() const { return !more_ && rest_.empty(); }

  /// Whole records from the start of what is left: about `bytes` of them, but at least `lines` if those are in memory.
  Block preview(std::size_t bytes = usual_bytes, Count lines = 0) {
    const std::size_t length = end_of_first_records(std::max(end_of_lines(lines).first, bytes));
    Block block{rest_.substr(0, length), next_, !more_ && length == rest_.size()};
    end_with_newline(block.text);
    return block;
  }

  /// From now on, a newline inside a quoted cell does not end a record.
  void respect_quotes(Dialect dialect) { dialect_ = dialect; }

  void skip_to_line(Count line) {
    while (next_.line < line && !at_end()) {
      while (more_ && rest_.find('\n') == npos) grow();
      const std::size_t length = end_of_lines(line - next_.line).first;
      drop(length == 0 ? rest_.size() : length);
    }
  }

  /// Writes all that is left of a pipe to `store`, and returns an Input that can read it from there again and again.
  Input copy_to(const std::shared_ptr<std::iostream>& store) {
    Count bytes = 0;
    for (; !at_end(); grow()) {
      if (!store->write(rest_.data(), std::ssize(rest_)).flush()) {
        fail("cannot keep a copy of ", input_.name(), ": ", std::generic_category().message(errno));
      }
      bytes += std::ssize(rest_);
      rest_.clear();
    }
    return {store, input_.name(), bytes};
  }

  /// Fills `block` with about `bytes`, and returns false at the end.
  bool next(Block& block, std::size_t bytes = usual_bytes) {
    const std::size_t end = end_of_first_records(bytes);
    block.last = !more_ && end == rest_.size();
    block.extent = {next_.offset, end, next_.line};
    if (2 * end < rest_.size()) {
      block.text.assign(rest_, 0, end);
      rest_.erase(0, end);
    } else {  // the usual case, in which only the start of the next record is copied
      block.text.swap(rest_);
      rest_.assign(block.text, end);
      block.text.resize(end);
    }
    pass(block.text);
    end_with_newline(block.text);
    return end > 0;
  }

  /// Reads a block of a regular file again.
  void reread(Block& block, const Extent& extent) const {
    block.text.clear();
    block.extent = extent;
    input_.seek(extent.offset);
    if (!input_.read(block.text, extent.bytes)) fail(input_.name(), " changed while it was being read");
    unify(block.text, 0);
    end_with_newline(block.text);
  }

 private:
  void refuse_what_is_not_text() const {
    const std::string& name = input_.name();
    if (rest_.starts_with("\x1F\x8B") || (rest_.starts_with("BZh") && rest_.find("1AY&SY") == 4) ||
        rest_.starts_with("\xFD"
                          "7zXZ")) {
      fail(name, " is compressed: unpack it first");
    }
    if (rest_.starts_with("PK\x03\x04") || rest_.starts_with("\xD0\xCF\x11\xE0")) {
      fail(name, " is a workbook or a zip file: save it as CSV");
    }
    if (rest_.starts_with("\xFF\xFE") || rest_.starts_with("\xFE\xFF") || rest_.find('\0') != npos) {
      fail(name, " is UTF-16 or binary: save it as UTF-8 text");
    }
  }

  static void end_with_newline(std::string& text) {
    if (!text.ends_with('\n')) text += '\n';
  }

  /// In a file whose lines end with a lone CR, turns each CR from `from` onwards into a newline.
  void unify(std::string& text, std::size_t from) const {
    if (ends_with_cr_) std::replace(text.begin() + static_cast<Index>(from), text.end(), '\r', '\n');
  }

  void grow(std::size_t bytes = usual_bytes) {
    const std::size_t before = rest_.size();
    if (before >= limits::line_bytes) {
      fail(input_.name(), ", line ", next_.line,
           ": a record is longer than the limit of 64 MiB; is a quote left open?");
    }
    if (more_) read(bytes);
    unify(rest_, before);
  }

  /// The length of the first lines that are in memory, up to `most`, and their number.
  std::pair<std::size_t, Count> end_of_lines(Count most) const {
    std::size_t length = 0;
    Count lines = 0;
    for (std::size_t at = 0; lines < most && (at = rest_.find('\n', length)) != npos; ++lines) length = at + 1;
    return {length, lines};
  }

  /// Several Blocks may read one file by turns, so each seeks its own place first.
  void read(std::size_t bytes) {
    if (input_.bytes() >= 0) input_.seek(next_.offset + std::ssize(rest_));
    more_ = prompt_ ? input_.read_arrived(rest_, bytes, true) : input_.read(rest_, bytes);
  }

  /// A pipe that is written a line at a time should be judged by more than its first line, so it is given a moment.
  void take_rest_of_burst() {
#ifdef PERCEPTRON_THREADS
    if (more_ && rest_.size() < 1 << 14) std::this_thread::sleep_for(std::chrono::milliseconds(10));
#endif
    if (more_) more_ = input_.read_arrived(rest_, usual_bytes, false);
  }

  /// The length of the whole records that have arrived. Blank lines wait for the next, as they might end the file.
  std::size_t end_of_arrived_records() const {
    const std::size_t end = end_of_records(rest_, dialect_);
    if (dialect_.delimiter == '\0' || end == 0) return end;
    const std::size_t filled = rest_.find_last_not_of(dialect_.delimiter == '\t' ? " \r\n" : " \t\r\n", end - 1);
    return filled == npos ? 0 : rest_.find('\n', filled) + 1;
  }

  /// The length of the whole records in the next `bytes`, or of more if the first is longer.
  std::size_t end_of_first_records(std::size_t bytes) {
    while (prompt_ && more_ && end_of_arrived_records() == 0) grow();
    for (;; bytes *= 2) {
      if (prompt_ && more_ && rest_.size() <= bytes) return end_of_arrived_records();
      if (more_ && rest_.size() < bytes) grow(bytes - rest_.size());
      if (!more_ && rest_.size() <= bytes) return rest_.size();
      if (const std::size_t end = end_of_records(std::string_view(rest_).substr(0, bytes), dialect_); end > 0) {
        return end;
      }
    }
  }

  void pass(std::string_view text) {
    next_.offset += std::ssize(text);
    next_.line += count_of('\n', text);
  }

  void drop(std::size_t bytes) {
    pass(std::string_view(rest_).substr(0, bytes));
    rest_.erase(0, bytes);
  }

  Input input_;
  bool prompt_;
  std::string rest_;
  Extent next_;
  bool more_ = true;
  bool ends_with_cr_ = false;
  Dialect dialect_;
};

}  // namespace detail
}  // namespace perceptron
