#pragma once

#include <iostream>

#include "commands.hpp"

namespace cli {

/// Before any work: no file is written that is also read, or written for another purpose.
inline void guard_files(const Request& request, bool writes_model, bool may_replace_model) {
  std::vector<std::pair<std::string, std::string>> used;
  const auto note_input = [&](const std::string& path, const std::string& what) {
    if (!path.empty()) used.emplace_back(path == "-" ? "/dev/stdin" : path, what);
  };
  note_input(request.data, "the data");
  note_input(request.test, "the test data");
  if (!writes_model && !may_replace_model) note_input(request.model, "the model");
  const auto require_unused = [&](const std::string& path, const std::string& name) {
    for (const auto& [other, what] : used) {
      if (pc::would_overwrite(path, other)) {
        throw pc::Error(std::string("will not write over ").append(what).append(" in ").append(name));
      }
    }
  };
  require_unused("/dev/stdout", "the file that standard output goes to");
  if (may_replace_model && pc::would_overwrite("/dev/stdout", request.model)) {
    throw pc::Error("will not write over the model in the file that standard output goes to");
  }
  for (const std::string& path : {writes_model ? request.model : "", request.plot, request.output}) {
    if (path.empty()) continue;
    require_unused(path, path);
    pc::require_writable(path);
    used.emplace_back(path, "the model");
    // The summary would spoil a model or a picture that goes to standard output.
    if (pc::is_standard_output(path)) std::cout.rdbuf(std::cerr.rdbuf());
  }
}

}  // namespace cli
