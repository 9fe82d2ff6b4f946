#pragma once

#include <memory>

#include "../core/error.hpp"
#include "../core/types.hpp"
#include "text.hpp"

namespace perceptron {

/// The ReadOptions that would get past a Problem, so that a program can name its own option for them.
enum class Remedy {
  None,          ///< the file has to change
  Label,         ///< `label`, with another column
  ConfirmLabel,  ///< `label`, with this column or another
  TextOrIgnore,  ///< `text` or `ignore`, with this column
  Use,           ///< `use`, with this column
  Header,        ///< `header`
  Skip,          ///< `skip`, with this number
  Delimiter,     ///< `delimiter`
  DecimalMark,   ///< `decimal_comma` or `decimal_point`
  DateOrder,     ///< `date_order`
  FormatCsv,     ///< `format`, with Format::Csv
};

struct Problem {
  std::string text;
  Remedy remedy = Remedy::None;
  Count number = 0;      ///< of the column in its file, from 1; or of the lines to skip
  std::string column{};  ///< its name
};

/// The Error for a file or a table that cannot be read or learnt from. `what()` has a line for each problem.
class InputError : public Error {
 public:
  explicit InputError(std::vector<Problem> problems)
      : Error(lines_of(problems)), problems_(std::make_shared<std::vector<Problem>>(std::move(problems))) {}
  const std::vector<Problem>& problems() const { return *problems_; }

 private:
  static std::string lines_of(const std::vector<Problem>& problems) {
    std::string lines;
    for (const Problem& problem : problems) lines += (lines.empty() ? "" : "\n") + problem.text;
    return lines;
  }

  std::shared_ptr<const std::vector<Problem>> problems_;  // shared, because copying an exception must not throw
};

namespace detail {

[[noreturn]] inline void fail_with(std::vector<Problem> problems) {
#ifdef __cpp_exceptions
  throw InputError(std::move(problems));
#else
  fail(problems[0].text);
#endif
}

[[noreturn]] inline void fail_with(Problem problem) { fail_with(std::vector{std::move(problem)}); }

/// The start of a message about a place in a file. `column` counts cells from 1; 0 leaves it out.
inline std::string place(std::string_view source, Count line, Index column = 0) {
  return joined(source, ", line ", line, column == 0 ? "" : joined(", column ", column), ": ");
}

}  // namespace detail
}  // namespace perceptron
