#pragma once

// How results are shown: as text for people, or as JSON.

#include <unistd.h>

#include <chrono>
#include <iomanip>
#include <mutex>
#include <nlohmann/json.hpp>

#include "commands.hpp"

namespace cli {

using Json = nlohmann::ordered_json;

/// Names that are not UTF-8 are written with replacement characters, so that the output is always JSON.
inline void print(const Json& json) { std::cout << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n'; }

inline void write(const std::string& text) {
  if (!(std::cout << text << std::flush)) throw pc::Error("cannot write to standard output");
}

inline std::string number(double value, int digits = 6) { return pc::to_text(value, digits); }

/// With three decimals.
inline std::string decimals(double value) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(3) << std::round(1000 * value) / 1000 + 0.0;
  return text.str();
}

/// Rounds down at the top, so that 100% means every row.
inline std::string percent(double share) {
  const auto tenths = std::min(std::lround(1000 * share), share < 1 ? 999L : 1000L);
  return std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + "%";
}

inline std::string counted(pc::Count count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

/// A name as it is, unless it would break the line or steer the terminal.
inline std::string plain(const std::string& name) {
  const bool harmless = std::none_of(name.begin(), name.end(), [](unsigned char c) { return c < 32 || c == 127; });
  return harmless ? name : pc::escaped(name);
}

/// The first few, with commas.
inline std::string listed(const std::vector<std::string>& names, std::size_t most = 12) {
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) text += (i == 0 ? "" : ", ") + plain(names[i]);
  return text + (names.size() > most ? " and " + std::to_string(names.size() - most) + " more" : "");
}

inline void print_line(const std::string& key, const std::string& text) {
  std::cout << std::left << std::setw(10) << key << text << '\n';
}

using Grid = std::vector<std::vector<std::string>>;

/// The first column to the left, the others to the right.
inline void print_grid(const Grid& grid) {
  const auto length = [](const std::string& text) {
    return static_cast<std::size_t>(
        std::count_if(text.begin(), text.end(), [](unsigned char c) { return (c & 0xC0U) != 0x80U; }));
  };
  std::vector<std::size_t> widths(grid[0].size());
  for (const auto& row : grid) {
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], length(row[j]));
  }
  for (const auto& row : grid) {
    for (std::size_t j = 0; j < row.size() - (row.back().empty() ? 1 : 0); ++j) {
      const std::string padding(widths[j] - length(row[j]), ' ');
      std::cout << (j == 0 ? row[j] + padding : "  " + padding + row[j]);
    }
    std::cout << '\n';
  }
}

inline std::string accuracy_text(const pc::Evaluation& evaluation, const std::string& rows) {
  return percent(evaluation.accuracy()) + " " + rows + "; always guessing the commonest class gives " +
         percent(evaluation.baseline());
}

inline void print_probability_scores(const pc::Evaluation& evaluation) {
  if (const auto loss = evaluation.log_loss()) print_line("log loss", decimals(*loss) + "; lower is better");
  if (const auto area = evaluation.roc.area()) print_line("ROC AUC", decimals(*area) + "; guessing gives 0.5");
}

inline void add_probability_scores(Json& json, const pc::Evaluation& evaluation, const std::string& prefix) {
  if (const auto loss = evaluation.log_loss()) json[prefix + "log_loss"] = *loss;
  if (const auto area = evaluation.roc.area()) json[prefix + "roc_auc"] = *area;
}

/// The line that follows the accuracy, if the model has learnt nothing of use.
inline constexpr const char* no_better = "the model does no better than guessing the commonest class";
inline bool beats_guessing(const pc::Evaluation& evaluation) { return evaluation.accuracy() > evaluation.baseline(); }

inline void print_classes(const pc::Evaluation& evaluation) {
  const pc::Confusion& confusion = evaluation.confusion;
  Grid grid{{"class", "rows", "recall", "precision"}};
  for (const int k : confusion.labels()) {
    grid.push_back({plain(evaluation.classes[k]), number(confusion.rows(k), 15), percent(confusion.recall(k)),
                    percent(confusion.precision(k))});
  }
  std::cout << '\n';
  print_grid(grid);
}

inline Json classes_json(const pc::Evaluation& evaluation) {
  const pc::Confusion& confusion = evaluation.confusion;
  Json list = Json::array();
  for (const int k : confusion.labels()) {
    list.push_back({{"class", evaluation.classes[k]},
                    {"rows", std::llround(confusion.rows(k))},
                    {"recall", confusion.recall(k)},
                    {"precision", confusion.precision(k)}});
  }
  return list;
}

/// A bar on standard error, if that is a terminal, once the work has taken a second.
class ProgressBar {
 public:
  explicit ProgressBar(std::string what) : what_(std::move(what)) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (drawn_) std::cerr << "\r\033[K";
  }

  static bool possible() { return isatty(STDERR_FILENO) != 0; }

  /// `share` is of the most work that there can be. Several threads may call this at once.
  void show(double share) {
    const std::lock_guard lock(drawing_);
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    if (seconds < next_ || share <= 0 || !possible()) return;
    next_ = seconds + 0.2;
    drawn_ = true;
    share = std::min(share, 1.0);
    const auto filled = static_cast<std::size_t>(30 * share);
    const long left = std::lround(seconds * (1 - share) / share);
    std::cerr << '\r' << what_ << " [" << std::string(filled, '#') << std::string(30 - filled, '.') << "] "
              << percent(share) << ", up to "
              << (left >= 120 ? std::to_string(left / 60) + " min" : std::to_string(left) + " s") << " left\033[K"
              << std::flush;
  }

 private:
  std::mutex drawing_;
  std::string what_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_ = 1;
  bool drawn_ = false;
};

}  // namespace cli
