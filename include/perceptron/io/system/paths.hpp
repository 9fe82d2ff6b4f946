#pragma once

#include <cerrno>
#include <filesystem>
#include <random>
#include <string>

#include "../../core/error.hpp"

namespace perceptron::detail {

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

/// A name in this folder that no other file is likely to have.
inline std::filesystem::path fresh_name_in(const std::filesystem::path& folder) {
  return folder / (".perceptron-" + std::to_string(std::random_device{}()) + ".tmp");
}

}  // namespace perceptron::detail
