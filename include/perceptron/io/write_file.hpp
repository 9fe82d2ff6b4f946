#pragma once

// Writing a file as a shell's > would, but so that a failure leaves the earlier file whole.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <random>
#include <string>

#include "../core/error.hpp"

namespace perceptron {
namespace detail {

[[noreturn]] inline void fail_to_write(const std::filesystem::path& path, int error) {
  fail("cannot write ", path.string(), ": ", std::generic_category().message(error));
}

/// Where a path leads, even through a link to a file that is not there yet.
inline std::filesystem::path end_of_links(std::filesystem::path path) {
  std::error_code error;
  for (int links = 0; links < 40 && std::filesystem::is_symlink(path, error); ++links) {
    path = path.parent_path() / std::filesystem::read_symlink(path, error);
  }
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
}

/// The descriptor through which this process already writes to `path`, as for /dev/stdout or /dev/fd/3; or -1.
inline int descriptor_of(const std::filesystem::path& path) {
  struct stat named {};
  if (stat(path.c_str(), &named) != 0) return -1;
  const bool names_one = path.parent_path() == "/dev/fd" || path.parent_path() == "/proc/self/fd";
  for (const int descriptor : {names_one ? std::atoi(path.filename().c_str()) : STDOUT_FILENO, STDERR_FILENO}) {
    struct stat open {};
    if (fstat(descriptor, &open) == 0 && open.st_dev == named.st_dev && open.st_ino == named.st_ino) return descriptor;
  }
  return -1;
}

/// These return 0, or the number of the error.
inline int error_unless(bool succeeded) { return succeeded ? 0 : errno; }

inline int write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const auto written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
  return 0;
}

inline int close_after(int error, int descriptor) {
  const int closing = error_unless(close(descriptor) == 0);
  return error != 0 ? error : closing;
}

/// Writes a new file beside the old, and renames it. Nothing if it cannot be made there, or given the old one's owner.
inline std::optional<int> replace_by_renaming(const std::filesystem::path& path, std::string_view text,
                                              const struct stat* old) {
  const std::filesystem::path fresh = path.parent_path() / ("." + std::to_string(std::random_device{}()) + ".tmp");
  const int descriptor = open(fresh.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old == nullptr ? 0666 : 0600);
  if (descriptor < 0) return old != nullptr && errno == EACCES ? std::nullopt : std::optional(errno);
  std::optional<int> error;
  if (old == nullptr ||
      (fchown(descriptor, old->st_uid, old->st_gid) == 0 && fchmod(descriptor, old->st_mode & 07777U) == 0)) {
    error = write_all(descriptor, text);
  }
  if (error == 0) error = error_unless(fsync(descriptor) == 0);
  if (close(descriptor) != 0 && error == 0) error = errno;
  if (error == 0) error = error_unless(rename(fresh.c_str(), path.c_str()) == 0);
  if (error != 0) unlink(fresh.c_str());
  return error;
}

/// The part that needs new room is written first, so that a full disk is met before any of the old text is touched.
inline int overwrite(const std::filesystem::path& path, std::string_view text, off_t old_size) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const std::size_t overlap = std::min(text.size(), static_cast<std::size_t>(old_size));
  const auto write_at = [&](std::size_t offset, std::string_view part) {
    return lseek(descriptor, static_cast<off_t>(offset), SEEK_SET) < 0 ? errno : write_all(descriptor, part);
  };
  int error = write_at(overlap, text.substr(overlap));
  if (error == 0) error = write_at(0, text.substr(0, overlap));
  const int cutting = error_unless(
      ftruncate(descriptor, error == 0 ? static_cast<off_t>(text.size()) : old_size) == 0 && fsync(descriptor) == 0);
  return close_after(error != 0 ? error : cutting, descriptor);
}

/// Holds back Ctrl-C and the like while it lives, so that they cannot leave a half-written file.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigemptyset(&blocked);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ}) sigaddset(&blocked, signal);
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace detail

/// Whether the path is /dev/stdout, or names what that leads to, other than a device that keeps nothing.
inline bool is_standard_output(const std::filesystem::path& path) {
  std::error_code error;
  return detail::descriptor_of(path) == STDOUT_FILENO && !std::filesystem::is_character_file(path, error);
}

/// Whether writing to `output` would replace the regular file `other`, or the file that writing to `other` would make.
inline bool would_overwrite(const std::filesystem::path& output, const std::filesystem::path& other) {
  std::error_code error;
  if (!std::filesystem::exists(output, error)) return detail::end_of_links(output) == detail::end_of_links(other);
  return std::filesystem::is_regular_file(output, error) && std::filesystem::equivalent(output, other, error);
}

/// Throws what `write_file` would throw for want of a folder or of permission, so that a program can ask before it
/// works.
inline void require_writable(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) detail::fail_to_write(path, EISDIR);
  if (detail::descriptor_of(path) >= 0) return;
  const bool exists = std::filesystem::exists(path, error);
  if (error) detail::fail_to_write(path, error.value());
  const std::filesystem::path asked = exists ? path : detail::end_of_links(path).parent_path() / "";
  if (faccessat(AT_FDCWD, asked.c_str(), W_OK, AT_EACCESS) == 0) return;
  if (errno == ENOENT) detail::fail("cannot write ", path.string(), ": its folder does not exist");
  detail::fail_to_write(path, errno);
}

/// Replaces a file atomically: after a full disk or a kill, the earlier file is whole. Links are followed, and the file
/// keeps its owner and permissions. Where only writing in place can keep the owner, a kill -9 in that moment is the one
/// way to damage it. Devices, pipes and the process's own output are written to as they stand.
inline void write_file(const std::filesystem::path& path, std::string_view text) {
  require_writable(path);
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  int error = 0;
  if (const int own = detail::descriptor_of(path); own >= 0) {
    error = std::fflush(nullptr) == 0 ? detail::write_all(own, text) : errno;
  } else if (exists && !S_ISREG(old.st_mode)) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    error = descriptor < 0 ? errno : detail::close_after(detail::write_all(descriptor, text), descriptor);
  } else {
    const detail::BlockedSignals held;
    const std::optional<int> renamed =
        detail::replace_by_renaming(detail::end_of_links(path), text, exists ? &old : nullptr);
    error = renamed ? *renamed : detail::overwrite(path, text, old.st_size);
  }
  if (error != 0) detail::fail_to_write(path, error);
}

}  // namespace perceptron
