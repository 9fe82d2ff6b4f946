// perceptron learn

#include "notes.hpp"

namespace cli {
namespace {

/// The model is about to be replaced, so labels that are nearly all new and different are taken for the wrong column.
void refuse_if_not_classes(const std::string& source, const Notes& new_classes, pc::Count rows) {
  if (new_classes.size() >= 20 && 2 * std::ssize(new_classes) > rows) {
    throw pc::Error(source + ": " + std::to_string(new_classes.size()) + " of its " + counted(rows, "row") +
                    " each bring a new class, such as " + pc::shown(new_classes[0]) + ". Is that column the label?");
  }
}

}  // namespace

void learn(const Request& request) {
  pc::Classifier classifier = pc::Classifier::load(request.model);
  const pc::Index classes = classifier.classes().size();
  const pc::Index features = classifier.encoder().dimension();
  const pc::Input input(request.data);
  pc::Count rows = 0;
  pc::Count right = 0;
  Notes new_classes;
  const pc::LeftOut left_out =
      pc::Reader(input, classifier.read_options(true, request.read)).for_each([&](const pc::Table& chunk) {
        classifier.encoder().unknown_values(chunk);  // It throws if two columns have changed places.
        for (pc::Index i = 0; i < chunk.size(); ++i, ++rows) {
          try {
            right += classifier.learn(pc::values_of(chunk, i), chunk.schema.classes[chunk.class_ids[i]]) ? 0 : 1;
          } catch (const pc::Error& error) {
            throw pc::Error(input.name() + ", line " + std::to_string(chunk.lines[i]) + ": " + error.what());
          }
        }
      });
  if (rows == 0) throw pc::Error(input.name() + " has no rows with a label");
  new_classes.assign(classifier.classes().names().begin() + classes, classifier.classes().names().end());
  refuse_if_not_classes(input.name(), new_classes, rows);
  classifier.save(request.output);

  warn(later_file_notes(input.name(), left_out, {}));
  const double accuracy = static_cast<double>(right) / static_cast<double>(rows);
  const pc::Index new_features = classifier.encoder().dimension() - features;
  if (request.json) {
    return print(
        {{"rows", rows}, {"accuracy", accuracy}, {"new_classes", new_classes}, {"new_features", new_features}});
  }
  print_line("accuracy", percent(accuracy) + " on " + counted(rows, "row") + ", each predicted before it was learnt");
  if (!new_classes.empty())
    print_line("new", (new_classes.size() == 1 ? "the class " : "the classes ") + listed(new_classes));
  if (new_features > 0) print_line("new", counted(new_features, "feature") + ", for words or values");
  print_line("saved", request.output);
}

}  // namespace cli
