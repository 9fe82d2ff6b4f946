// perceptron eval, check and export

#include "notes.hpp"

namespace cli {
namespace {

Json proof_json(const pc::Table& table, const pc::ClassSeparability& result) {
  const auto& proof = result.proof;
  const bool separable = proof.verdict == pc::Verdict::Separable;
  Json json{{"class", result.name},
            {"verdict", pc::to_string(proof.verdict)},
            {"margin", proof.margin},
            {"margin_at_most", proof.margin_at_most},
            {"margin_is_best", proof.margin_is_best()},
            {"radius", proof.radius},
            {"mistake_bound", separable ? Json(proof.mistake_bound) : Json()}};
  for (const auto& [row, weight] : proof.witness) {
    json["witness"].push_back(
        {{"line", table.lines[row]}, {"class", table.schema.classes[table.class_ids[row]]}, {"weight", weight}});
  }
  return json;
}

void print_proof(const pc::Table& table, const pc::ClassSeparability& result) {
  const auto& proof = result.proof;
  const pc::Vocabulary& classes = table.schema.classes;
  std::cout << '\n'
            << plain(result.name) << " against " << (classes.size() == 2 ? plain(classes[0]) : "the rest") << ": "
            << pc::to_string(proof.verdict) << '\n';
  if (proof.verdict == pc::Verdict::Separable) {
    std::cout << "  margin " << number(proof.margin)
              << (proof.margin_is_best()
                      ? ""
                      : " (the best is not known, but is at most " + number(proof.margin_at_most) + ")")
              << ", radius " << number(proof.radius) << "\n  on the unscaled rows, a perceptron makes at most "
              << number(std::floor(proof.mistake_bound * (1 + 1e-9))) << " updates\n";
  } else if (proof.verdict == pc::Verdict::Undecided) {
    std::cout << "  the work or the precision ran out; --work allows more\n  any margin is at most "
              << number(proof.margin_at_most) << ", with radius " << number(proof.radius) << '\n';
  } else {
    std::cout << "  no hyperplane separates even these rows, since their weighted means coincide; look among them for "
                 "a wrong label\n";
    Grid grid{{"line", "class", "weight"}};
    for (const auto& [row, weight] : proof.witness) {
      grid.push_back({std::to_string(table.lines[row]), plain(classes[table.class_ids[row]]), number(weight)});
    }
    print_grid(grid);
  }
}

std::string size_text(pc::Index bytes) {
  if (bytes < 1000) return counted(bytes, "byte");
  return bytes < 999500 ? number(static_cast<double>(bytes) / 1e3, 3) + " kB"
                        : number(static_cast<double>(bytes) / 1e6, 3) + " MB";
}

}  // namespace

void evaluate(const Request& request) {
  const pc::Classifier classifier = pc::Classifier::load(request.model, request.threads);
  const pc::Input input(request.data);
  const pc::Evaluation result = classifier.evaluate_file(input, request.read);
  warn(later_file_notes(input.name(), result.left_out, result.unknown));
  const std::vector<int> labels = result.confusion.labels();
  if (request.json) {
    Json json{{"rows", std::llround(result.rows())},
              {"accuracy", result.accuracy()},
              {"baseline", result.baseline()},
              {"by_class", classes_json(result)}};
    add_probability_scores(json, result, "");
    for (std::size_t i = 0; labels.size() <= 1000 && i < labels.size(); ++i) {
      for (const int predicted : labels) {
        json["confusion"][i].push_back(std::llround(result.confusion.count(labels[i], predicted)));
      }
    }
    return print(json);
  }
  print_line("accuracy", accuracy_text(result, "on " + counted(std::llround(result.rows()), "row")));
  if (!beats_guessing(result)) print_line("", no_better);
  print_probability_scores(result);
  print_classes(result);
  if (labels.size() > 40) {
    return print_line("\n", "the confusion matrix is too wide to print: --json gives it for up to 1000 classes");
  }
  Grid grid{{"true \\ predicted"}};
  for (const int truth : labels) {
    grid[0].push_back(plain(result.classes[truth]));
    grid.push_back({plain(result.classes[truth])});
    for (const int predicted : labels) grid.back().push_back(number(result.confusion.count(truth, predicted), 15));
  }
  std::cout << '\n';
  print_grid(grid);
}

void check(const Request& request) {
  const pc::Table table = pc::read_table(request.data, request.read);
  if (!request.plot.empty() && !pc::Picture::is_flat(table)) {
    throw pc::Error("--plot needs two columns of numbers and no others: leave the rest out with --ignore");
  }
  const std::vector<pc::ClassSeparability> results = pc::check_classes(table, request.check, request.threads);
  // The whole is as weak as its weakest class: inseparable, then undecided, then the smallest margin.
  const auto rank = [](const auto& result) {
    return std::pair(result.proof.verdict != pc::Verdict::Inseparable, result.proof.margin);
  };
  const pc::ClassSeparability& weakest = *std::min_element(
      results.begin(), results.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  if (!request.plot.empty()) pc::write_file(request.plot, pc::Picture::proof(table, weakest));
  if (request.json) {
    Json json = proof_json(table, weakest);
    json.update({{"ids", table.schema.names_of(pc::Role::Id)}, {"left_out", left_out_notes(table.left_out)}});
    for (const auto& result : results) json["by_class"].push_back(proof_json(table, result));
    return print(json);
  }
  print_line("data", counted(table.size(), "row") + ", unscaled");
  for (const auto& [key, role] :
       {std::pair{"label", pc::Role::Label}, {"ignored", pc::Role::Ignored}, {"ids", pc::Role::Id}}) {
    const Notes names = table.schema.names_of(role);
    if (!names.empty()) print_line(key, listed(names) + (role == pc::Role::Id ? " (left out; --use keeps one)" : ""));
  }
  for (const std::string& note : left_out_notes(table.left_out)) print_line("left out", note);
  const auto missing = std::count_if(table.dense.values.begin(), table.dense.values.end(),
                                     [](double value) { return std::isnan(value); });
  if (missing > 0) print_line("missing", counted(missing, "cell") + "; a number becomes its column's mean");
  for (const auto& result : results) print_proof(table, result);
}

void export_model(const Request& request) {
  const pc::ExportedHeader header = pc::exported(pc::Classifier::load(request.model), request.exporting);
  request.output.empty() ? write(header.text) : pc::write_file(request.output, header.text);
  std::cerr << "perceptron: the header is " << size_text(std::ssize(header.text)) << " of source, and its arrays take "
            << size_text(header.constant_bytes) << " in a program\n";
}

}  // namespace cli
