// perceptron predict

#include "notes.hpp"

namespace cli {
namespace {

std::string in_quotes(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

/// A name as one line: in CSV's quotes if it needs them among other cells, and escaped if it holds a line break.
std::string one_line(const std::string& name, bool among_others) {
  const std::string text = plain(name);
  return among_others && text.find_first_of(",\"") != std::string::npos ? in_quotes(text) : text;
}

/// A cell of a CSV file with a header, which a spreadsheet may open. An apostrophe keeps that from running a formula,
/// and quotes keep it whole where semicolons or tabs divide the cells.
std::string spreadsheet_cell(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool formula = first != std::string::npos && first + 1 < text.size() &&
                       std::string_view("=+-@").find(text[first]) != std::string_view::npos && !pc::parse_number(text);
  const std::string safe = formula ? "'" + text : text;
  return safe.find_first_of(",;\"\t\r\n") == std::string::npos ? safe : in_quotes(safe);
}

/// Writes a line for each row.
class Answers {
 public:
  Answers(const Request& request, const pc::Classifier& classifier, const pc::Table& blank)
      : request_(request), classifier_(classifier), needs_chances_(request.probabilities || request.threshold) {
    if (needs_chances_) static_cast<void>(classifier.probabilities(blank));  // An old model has none.
    const bool has_header = request.probabilities || !blank.copied.empty();
    std::string header;
    for (const pc::CopiedColumn& column : blank.copied) (header += spreadsheet_cell(column.name)) += ',';
    header += "prediction";
    for (const std::string& name : classifier.classes().names()) {
      names_.push_back(has_header ? spreadsheet_cell(plain(name)) : one_line(name, request.scores));
      if (request.probabilities) (header += ',') += names_.back();
    }
    if (has_header) write(header + '\n');
  }

  void print(const pc::Table& table) const {
    // With many classes, the scores of a whole chunk would take gigabytes.
    const pc::Index at_once = request_.scores || needs_chances_ ? (1 << 18) / names_.ssize() : pc::limits::rows;
    pc::List<int> rows;
    for (pc::Index first = 0; first < table.size(); first += rows.ssize()) {
      rows.resize(std::min(at_once, table.size() - first));
      std::iota(rows.begin(), rows.end(), static_cast<int>(first));
      print(table, rows);
    }
  }

 private:
  /// The class that the threshold makes of these probabilities, or -1 for no answer.
  int past_threshold(const Eigen::RowVectorXd& chances, int likeliest) const {
    if (chances.size() == 2) return chances[1] >= *request_.threshold ? 1 : 0;
    return chances[likeliest] >= *request_.threshold ? likeliest : -1;
  }

  void print(const pc::Table& table, const pc::List<int>& rows) const {
    Eigen::MatrixXd numbers(rows.ssize(), 0);
    Eigen::VectorXi ids(rows.ssize());
    if (request_.scores || needs_chances_) {
      const Eigen::MatrixXd scores = classifier_.scores(table, rows);
      const Eigen::MatrixXd chances =
          needs_chances_ ? Eigen::MatrixXd(classifier_.calibration()->probabilities_batch(scores)) : scores;
      for (pc::Index i = 0; i < ids.size(); ++i) {
        ids[i] = pc::Classifier::id_of(scores.row(i));
        if (request_.threshold) ids[i] = past_threshold(chances.row(i), ids[i]);
      }
      if (request_.scores || request_.probabilities) numbers = request_.scores ? scores : chances;
    } else {
      ids = classifier_.predict_ids(table, rows);
    }
    std::string text;
    for (pc::Index i = 0; i < ids.size(); ++i) {
      for (const pc::CopiedColumn& column : table.copied) (text += spreadsheet_cell(column.cells[rows[i]])) += ',';
      if (ids[i] >= 0) text += names_[ids[i]];
      for (const double value : numbers.row(i)) (text += ',') += pc::to_text(value);
      text += '\n';
    }
    write(text);
  }

  const Request& request_;
  const pc::Classifier& classifier_;
  bool needs_chances_;
  pc::List<std::string> names_;  ///< of the classes, as they are written
};

}  // namespace

void predict(const Request& request) {
  const pc::Classifier classifier = pc::Classifier::load(request.model, request.threads);
  const pc::Input input(request.data);
  pc::ReadOptions options = classifier.read_options(false, request.read);
  options.promptly = true;
  pc::Reader reader(input, options);
  const Answers answers(request, classifier, reader.blank());
  pc::UnknownValues unknown;
  const pc::LeftOut left_out = reader.for_each([&](const pc::Table& chunk) {
    unknown += classifier.encoder().unknown_values(chunk);
    answers.print(chunk);
  });
  warn(later_file_notes(input.name(), left_out, unknown));
}

}  // namespace cli
