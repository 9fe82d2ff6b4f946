#pragma once

// What write_file.hpp needs from Windows. It uses the C runtime, so that users do not get the macros of windows.h.

#ifdef _WIN32

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include <cstdio>

#include "paths.hpp"

namespace perceptron::detail {

inline bool leads_to_standard_output(const std::filesystem::path& /*path*/) { return false; }

/// 0 if this process may write to the file or in the folder.
inline int error_on_writing_to(const std::filesystem::path& path) { return _waccess(path.c_str(), 2) == 0 ? 0 : errno; }

/// Makes a new, empty file. The folder for temporary files is the user's own.
inline bool create_private(const std::filesystem::path& path) {
  const int descriptor = _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL, _S_IREAD | _S_IWRITE);
  return descriptor >= 0 && _close(descriptor) == 0;
}

/// Writes a new file beside the old, and renames it. Returns 0, or the number of the error.
inline int replace_file(const std::filesystem::path& path, std::string_view text) {
  const std::filesystem::path target = end_of_links(path);
  const std::filesystem::path fresh = fresh_name_in(target.parent_path());
  std::FILE* const file = create_private(fresh) ? _wfopen(fresh.c_str(), L"wb") : nullptr;
  if (file == nullptr) return errno;
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0 &&
                       _commit(_fileno(file)) == 0;
  int error = written ? 0 : errno;
  if (std::fclose(file) != 0 && error == 0) error = errno;
  std::error_code failure;
  if (error == 0) std::filesystem::rename(fresh, target, failure);
  if (failure) error = failure.default_error_condition().value();
  if (error != 0) std::filesystem::remove(fresh, failure);
  return error;
}

}  // namespace perceptron::detail

#endif
