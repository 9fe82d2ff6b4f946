#pragma once

// Writing a file as a shell's > would, but so that a failure leaves the earlier file whole.

#include "system/posix.hpp"
#include "system/windows.hpp"

namespace perceptron {

/// Whether the path is /dev/stdout, or names what that leads to, other than a device that keeps nothing.
inline bool is_standard_output(const std::filesystem::path& path) {
  std::error_code error;
  return detail::leads_to_standard_output(path) && !std::filesystem::is_character_file(path, error);
}

/// Whether writing to `output` would replace the regular file `other`, or the file that writing to `other` would make.
inline bool would_overwrite(const std::filesystem::path& output, const std::filesystem::path& other) {
  std::error_code error;
  if (!std::filesystem::exists(output, error)) return detail::end_of_links(output) == detail::end_of_links(other);
  return std::filesystem::is_regular_file(output, error) && std::filesystem::equivalent(output, other, error);
}

/// Throws what `write_file` would for want of a folder or of permission, so that a program can ask before it works.
inline void require_writable(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) detail::fail_to_write(path, EISDIR);
  const bool exists = std::filesystem::exists(path, error);
  if (error) detail::fail_to_write(path, error.value());
  const int refusal = detail::error_on_writing_to(exists ? path : detail::end_of_links(path).parent_path() / ".");
  if (refusal == ENOENT) detail::fail("cannot write ", path.string(), ": its folder does not exist");
  if (refusal != 0) detail::fail_to_write(path, refusal);
}

/// Replaces a file atomically: after a full disk or a kill, the earlier file is whole. Links are followed, and the file
/// keeps its owner and permissions. Where that needs writing in place, a kill -9 in that moment can damage it, and so
/// can a signal that another thread takes. Devices, pipes and the process's own output are written to as they stand. On
/// Windows, the owner and permissions are not kept, and devices and pipes get no such care.
inline void write_file(const std::filesystem::path& path, std::string_view text) {
  require_writable(path);
  if (const int error = detail::replace_file(path, text); error != 0) detail::fail_to_write(path, error);
}

}  // namespace perceptron
