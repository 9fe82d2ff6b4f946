// perceptron inspect

#include "output.hpp"

namespace cli {
namespace {

/// For each class, some named weights.
using Weights = std::vector<std::vector<pc::NamedWeight>>;

struct Inspection {
  pc::Importance importance;
  Weights weights;  ///< of two classes, only the second has any
  Weights words;
};

bool has_any(const Weights& lists) {
  return std::any_of(lists.begin(), lists.end(), [](const auto& list) { return !list.empty(); });
}

/// An entry for each class that has weights or words. The first also has the ranking of the columns.
Json inspection_json(const std::vector<std::string>& classes, const Inspection& found) {
  Json json = Json::array();
  for (std::size_t k = classes.size() == 2 && !has_any(found.words) ? 1 : 0; k < classes.size(); ++k) {
    json.push_back({{"class", classes[k]}, {"weights", Json::array()}});
    for (const auto& [feature, weight] : found.weights[k])
      json.back()["weights"].push_back({{"feature", feature}, {"weight", weight}});
    for (const auto& [word, weight] : found.words[k])
      json.back()["words"].push_back({{"word", word}, {"weight", weight}});
  }
  for (const auto& [column, log_loss, accuracy] : found.importance.columns) {
    json[0]["columns"].push_back({{"column", column}, {"log_loss", log_loss}, {"accuracy", accuracy}});
  }
  return json;
}

void print_importance(const pc::Importance& importance) {
  std::cout << "What the model loses when a column is shuffled, on "
            << counted(importance.rows, importance.held_out ? "held-out row" : "training row") << ".\n\n";
  Grid grid{{"column", "log loss", "accuracy"}};
  for (const auto& [column, log_loss, accuracy] : importance.columns) {
    grid.push_back(
        {"  " + plain(column), decimals(log_loss), (accuracy <= -0.0005 ? "-" : "") + percent(std::abs(accuracy))});
  }
  print_grid(grid);
}

void print_lists(const std::string& title, const std::vector<std::string>& classes, const Weights& lists) {
  std::cout << title << '\n';
  for (std::size_t k = 0; k < lists.size(); ++k) {
    if (lists[k].empty()) continue;
    Grid grid{{"toward " + plain(classes[k]), "weight"}};
    for (const auto& [feature, weight] : lists[k]) grid.push_back({"  " + plain(feature), number(weight, 4)});
    std::cout << '\n';
    print_grid(grid);
  }
}

std::string title_of_weights(const pc::Classifier& classifier) {
  const bool table = classifier.schema().format == pc::Format::Csv;
  const std::string change = classifier.settings().bins > 0 ? "across a bin"
                             : classifier.settings().ranks  ? "from a low rank to a high one"
                             : table                        ? "for one standard deviation of a number"
                                                            : "for a feature at its largest";
  return "The change in the score " + change + (table ? ", or for a category being there." : ".");
}

}  // namespace

void inspect(const Request& request) {
  const pc::Classifier classifier = pc::Classifier::load(request.model);
  const std::vector<std::string>& classes = classifier.classes().names();
  const pc::Index top = request.top == 0 ? pc::limits::features : request.top;
  Inspection found{classifier.importance(), Weights(classes.size()), Weights(classes.size())};
  found.importance.columns.resize(std::min(top, found.importance.columns.ssize()));
  if (pc::is_linear(classifier) || found.importance.columns.empty()) {  // With neither, this throws.
    found.weights = pc::largest_weights(classifier, top);
    if (classes.size() == 2) found.weights.emplace(found.weights.begin());
    if (!classifier.schema().names_of(pc::Role::FreeText).empty()) found.words = pc::telling_words(classifier, top);
  }
  if (request.json) return print(inspection_json(classes, found));

  const bool has_ranking = !found.importance.columns.empty();
  if (has_ranking) print_importance(found.importance);
  if (has_any(found.words)) {
    std::cout << (has_ranking ? "\n" : "");
    print_lists("The words that speak most for each class.", classes, found.words);
  }
  if (has_any(found.weights)) {
    std::cout << (has_ranking || has_any(found.words) ? "\n" : "");
    print_lists(title_of_weights(classifier), classes, found.weights);
  }
}

}  // namespace cli
