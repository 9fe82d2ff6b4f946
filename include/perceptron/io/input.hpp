#pragma once

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>

#include "../core/error.hpp"
#include "../core/types.hpp"

namespace perceptron {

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
    const std::filesystem::path& file = path;
    if (std::filesystem::is_directory(file, error)) detail::fail(name_, " is a folder, not a file");
    owned_ = std::make_shared<std::ifstream>(file, std::ios::binary);
    if (!*owned_) detail::fail("cannot open ", name_, ": ", std::generic_category().message(errno));
    stream_ = owned_.get();
    if (std::filesystem::is_regular_file(file, error)) {
      bytes_ = static_cast<Count>(std::filesystem::file_size(file, error));
    }
  }
  Input(std::istream& stream, std::string name = "input")  // NOLINT(google-explicit-constructor)
      : name_(std::move(name)), stream_(&stream) {}
  /// A stream of known size that can be read again, such as a copy of a pipe.
  Input(std::shared_ptr<std::istream> stream, std::string name, Count bytes)
      : name_(std::move(name)), owned_(std::move(stream)), stream_(owned_.get()), bytes_(bytes) {}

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
      // std::cin reads through stdin, and takes a failure there for the end.
      if (stream_->bad() || (stream_ == &std::cin && std::ferror(stdin) != 0)) {
        detail::fail("cannot read ", name_, ": ", std::generic_category().message(errno));
      }
      text.resize(before + static_cast<std::size_t>(stream_->gcount()));
      if (text.size() < before + piece) return false;
    }
    return true;
  }

  /// Appends what has arrived, up to `count` bytes. If `waits` is set, it first waits for the end of a line. Returns
  /// false at the end of the input.
  bool read_arrived(std::string& text, std::size_t count, bool waits) const {
    for (const std::size_t end = text.size() + count; text.size() < end && stream_->good();) {
      const std::size_t before = text.size();
      const std::streamsize arrived = stream_->rdbuf()->in_avail();
      if (arrived <= 0 && !waits) break;
      read(text,
           std::clamp<std::size_t>(static_cast<std::size_t>(std::max<std::streamsize>(arrived, 0)), 1, end - before));
      waits = waits && text.find('\n', before) == std::string::npos;
    }
    return stream_->good();
  }

  void seek(Count offset) const {
    stream_->clear();
    stream_->seekg(offset);
  }

 private:
  std::string name_;
  std::shared_ptr<std::istream> owned_;
  std::istream* stream_ = &std::cin;
  Count bytes_ = -1;
};

}  // namespace perceptron
