#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

#include "../core/error.hpp"

namespace perceptron {

/// Replaces a file atomically: the text goes to a new file beside it, which takes its name only once it is on disk.
/// After a full disk or a kill, the earlier file is whole. Devices and pipes are written directly.
inline void write_file(const std::filesystem::path& path, std::string_view text) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  const bool direct = fs::exists(status) && !fs::is_regular_file(status);
  const fs::path target = fs::is_regular_file(status) ? fs::canonical(path, error) : path;  // through any link
  const fs::path written =
      direct ? path : fs::path(target.string() + "." + std::to_string(std::random_device{}()) + ".tmp");

  std::FILE* file = std::fopen(written.string().c_str(), direct ? "wb" : "wbx");
  if (file == nullptr) detail::fail("cannot write ", path.string(), ": ", std::generic_category().message(errno));
  if (fs::is_regular_file(status)) fs::permissions(written, status.permissions(), error);
  bool whole = std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
#if __has_include(<unistd.h>)
  whole = whole && (direct || fsync(fileno(file)) == 0);
#endif
  error = whole ? std::error_code() : std::error_code(errno, std::generic_category());
  if (std::fclose(file) != 0 && !error) error = {errno, std::generic_category()};
  if (!direct && !error) fs::rename(written, target, error);
  if (!error) return;
  std::error_code ignored;
  if (!direct) fs::remove(written, ignored);
  detail::fail("cannot write ", path.string(), ": ", error.message());
}

}  // namespace perceptron
