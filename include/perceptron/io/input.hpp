#pragma once

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>

#include "../core/error.hpp"
#include "../core/types.hpp"
#include "text.hpp"

namespace perceptron {

namespace limits {
inline constexpr std::size_t line_bytes = std::size_t{1} << 26U;
}  // namespace limits

/// Where text comes from: a path, "-" for standard input, or a stream, which is borrowed.
class Input {
 public:
  template <std::convertible_to<std::filesystem::path> Path>
  Input(const Path& path) : name_(std::filesystem::path(path).string()) {  // NOLINT(google-explicit-constructor)
    if (name_ == "-") {
      name_ = "standard input";
      return;
    }
    std::error_code error;
    if (std::filesystem::is_directory(name_, error)) detail::fail(name_, " is a folder, not a file");
    file_ = std::make_shared<std::ifstream>(name_, std::ios::binary);
    if (!*file_) detail::fail("cannot open ", name_, ": ", std::generic_category().message(errno));
    stream_ = file_.get();
    if (std::filesystem::is_regular_file(name_, error)) {
      bytes_ = static_cast<Count>(std::filesystem::file_size(name_, error));
    }
  }
  Input(std::istream& stream, std::string name = "input")  // NOLINT(google-explicit-constructor)
      : name_(std::move(name)), stream_(&stream) {}

  const std::string& name() const { return name_; }
  /// The size of a regular file. Anything else has -1, and can be read only once.
  Count bytes() const { return bytes_; }

  /// Appends up to `count` bytes to `text`, and returns whether there were that many.
  bool read(std::string& text, std::size_t count) const {
    for (const std::size_t end = text.size() + count; text.size() < end;) {
      // A stream may hold only a line, so room for it is made a little at a time.
      const std::size_t before = text.size();
      const std::size_t piece = bytes_ < 0 ? std::min(end - before, before + 256) : end - before;
      text.resize(before + piece);
      stream_->read(text.data() + before, static_cast<std::streamsize>(piece));
      if (stream_->bad()) detail::fail("cannot read ", name_);
      text.resize(before + static_cast<std::size_t>(stream_->gcount()));
      if (text.size() < before + piece) return false;
    }
    return true;
  }

  void seek(Count offset) const {
    stream_->clear();
    stream_->seekg(offset);
  }

 private:
  std::string name_;
  std::shared_ptr<std::ifstream> file_;
  std::istream* stream_ = &std::cin;
  Count bytes_ = -1;
};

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
};

/// The position after the quote that closes the one at `open`, or npos. Two quotes in a row stand for one.
inline std::size_t after_closing_quote(std::string_view text, std::size_t open) {
  for (std::size_t at = text.find('"', open + 1); at != npos; at = text.find('"', at + 2)) {
    if (at + 1 == text.size() || text[at + 1] != '"') return at + 1;
  }
  return npos;
}

/// Cuts an Input into Blocks.
class Blocks {
 public:
  static constexpr std::size_t usual_bytes = std::size_t{1} << 20U;

  explicit Blocks(Input input) : input_(std::move(input)) {
    if (input_.bytes() >= 0) input_.seek(0);
    more_ = input_.read(
        rest_, input_.bytes() < 0 ? usual_bytes : std::min(usual_bytes, static_cast<std::size_t>(input_.bytes()) + 1));
    refuse_what_is_not_text();
    if (rest_.starts_with("\xEF\xBB\xBF")) drop(3);
    // Old Macs, and Excel on newer ones, end lines with a lone CR.
    const auto count = [&](char c) {
      return std::count(rest_.begin(), rest_.begin() + std::min<Index>(std::ssize(rest_), 1 << 16), c);
    };
    ends_with_cr_ = count('\r') > 2 * count('\n') + (more_ ? 1 : 0);
    unify(rest_, 0);
    while (more_ && std::count(rest_.begin(), rest_.end(), '\n') < 3) grow();
  }

  const Input& input() const { return input_; }
  Count line() const { return next_.line; }
  bool at_end() const { return !more_ && rest_.empty(); }

  /// Whole lines from the start of what is left, to recognise the layout by.
  Block preview() const {
    Block block{rest_.substr(0, more_ ? end_of_records(rest_) : npos), next_};
    end_with_newline(block.text);
    return block;
  }

  /// From now on, a newline inside a quoted cell does not end a record. A space stands for any blanks.
  void respect_quotes(char delimiter) { delimiter_ = delimiter; }

  void skip_lines(Count count) {
    for (; count > 0 && (more_ || !rest_.empty()); --count) {
      while (more_ && rest_.find('\n') == npos) grow();
      drop(std::min(rest_.find('\n'), rest_.size() - 1) + 1);
    }
  }

  /// Fills `block` with about `bytes`, and returns false at the end.
  bool next(Block& block, std::size_t bytes = usual_bytes) {
    if (more_ && rest_.size() < bytes) grow(bytes - rest_.size());
    std::size_t end = end_of_records(std::string_view(rest_).substr(0, bytes));
    for (; end == 0 && (more_ || bytes < rest_.size()); bytes *= 2) {
      if (more_ && rest_.size() < 2 * bytes) grow(2 * bytes - rest_.size());
      end = end_of_records(std::string_view(rest_).substr(0, 2 * bytes));
    }
    if (end == 0) end = rest_.size();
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
      fail(name, " is compressed: unpack it, or pipe it in (gzip -dc FILE | perceptron train -)");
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

  void unify(std::string& text, std::size_t from) const {
    if (ends_with_cr_) std::replace(text.begin() + static_cast<Index>(from), text.end(), '\r', '\n');
  }

  void grow(std::size_t bytes = usual_bytes) {
    const std::size_t before = rest_.size();
    if (before >= limits::line_bytes) {
      fail(input_.name(), ", line ", next_.line,
           ": a record is longer than the limit of 64 MiB; is a quote left open?");
    }
    more_ = input_.read(rest_, bytes);
    unify(rest_, before);
  }

  void pass(std::string_view text) {
    next_.offset += std::ssize(text);
    for (std::size_t at = text.find('\n'); at != npos; at = text.find('\n', at + 1)) ++next_.line;
  }

  void drop(std::size_t bytes) {
    pass(std::string_view(rest_).substr(0, bytes));
    rest_.erase(0, bytes);
  }

  /// The length of the whole records at the start of `text`. A quote counts only at the start of a cell.
  std::size_t end_of_records(std::string_view text) const {
    std::size_t end = 0;
    for (std::size_t from = 0; from != npos;) {
      const std::size_t quote = delimiter_ == '\0' ? npos : text.find('"', from);
      const std::size_t newline = text.substr(from, quote - from).rfind('\n');
      if (newline != npos) end = from + newline + 1;
      if (quote == npos) break;
      std::size_t start = quote;
      while (start > 0 && is_blank(text[start - 1]) && text[start - 1] != delimiter_) --start;
      const bool opens = start == 0 || text[start - 1] == '\n' || text[start - 1] == delimiter_ ||
                         (delimiter_ == ' ' && start < quote);
      from = opens ? after_closing_quote(text, quote) : quote + 1;
    }
    return end;
  }

  Input input_;
  std::string rest_;
  Extent next_;
  bool more_ = true;
  bool ends_with_cr_ = false;
  char delimiter_ = '\0';
};

}  // namespace detail
}  // namespace perceptron
