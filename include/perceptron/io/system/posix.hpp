#pragma once

// What write_file.hpp needs from a POSIX system. windows.hpp has the same last four functions.

#ifndef _WIN32

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <optional>

#include "paths.hpp"

namespace perceptron::detail {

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

/// This and the other functions that write return 0 on success, or else the value of errno.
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

/// Writes a new file beside the old, and renames it. Returns nothing if the folder may not be written in, or the new
/// file cannot be given the old one's owner and permissions. The caller then overwrites the old file.
inline std::optional<int> replace_by_renaming(const std::filesystem::path& path, std::string_view text,
                                              const struct stat* old) {
  const std::filesystem::path fresh = fresh_name_in(path.parent_path());
  const int descriptor = open(fresh.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old == nullptr ? 0666 : 0600);
  if (descriptor < 0)
    return old != nullptr && (errno == EACCES || errno == EROFS) ? std::nullopt : std::optional(errno);
  std::optional<int> error;
  if (old == nullptr ||
      (fchown(descriptor, old->st_uid, old->st_gid) == 0 && fchmod(descriptor, old->st_mode & 07777U) == 0)) {
    error = write_all(descriptor, text);
  }
  if (error == 0) error = error_unless(fsync(descriptor) == 0);
  if (close(descriptor) != 0 && error == 0) error = errno;
  if (error == 0) error = error_unless(rename(fresh.c_str(), path.c_str()) == 0);
  if (error != 0) unlink(fresh.c_str());
  return error == EBUSY ? std::nullopt : error;  // A file that is mounted by itself, as in a container, is busy.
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

/// Holds back Ctrl-C and the like from this thread while it lives, so that they cannot leave a half-written file.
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

inline bool leads_to_standard_output(const std::filesystem::path& path) { return descriptor_of(path) == STDOUT_FILENO; }

/// 0 if this process may write to the file or in the folder.
inline int error_on_writing_to(const std::filesystem::path& path) {
  return descriptor_of(path) >= 0 ? 0 : error_unless(faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0);
}

/// Makes a new, empty file for this user's eyes only.
inline bool create_private(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
  return descriptor >= 0 && close(descriptor) == 0;
}

inline int replace_file(const std::filesystem::path& path, std::string_view text) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (const int own = descriptor_of(path); own >= 0) return std::fflush(nullptr) == 0 ? write_all(own, text) : errno;
  if (exists && !S_ISREG(old.st_mode)) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    return descriptor < 0 ? errno : close_after(write_all(descriptor, text), descriptor);
  }
  const BlockedSignals held;
  const std::optional<int> renamed = replace_by_renaming(end_of_links(path), text, exists ? &old : nullptr);
  return renamed ? *renamed : overwrite(path, text, old.st_size);
}

}  // namespace perceptron::detail

#endif
