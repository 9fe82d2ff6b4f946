// perceptron learn

#include "notes.hpp"

namespace cli {
namespace {

/// The rows of one chunk in the file's order or, if they are sorted by class, with the classes evenly interleaved.
pc::List<int> order_to_learn(const pc::Table& table) {
  pc::List<int> rows(table.lines.size());
  std::iota(rows.begin(), rows.end(), 0);
  pc::List<double> counts(table.schema.classes.names().size());
  pc::List<double> places;
  pc::Index runs = 0;
  for (const int i : rows) {
    places.push_back(counts[table.class_ids[i]]++ + 0.5);
    runs += i == 0 || table.class_ids[i] != table.class_ids[i - 1] ? 1 : 0;
  }
  if (runs > counts.ssize() || table.size() < 8 * runs) return rows;
  for (const int i : rows) places[i] /= counts[table.class_ids[i]];
  std::stable_sort(rows.begin(), rows.end(), [&](int a, int b) { return places[a] < places[b]; });
  return rows;
}

/// Among columns of categories, a header looks like a row of new values with a new class.
void refuse_header(const pc::Classifier& classifier, const pc::Table& table) {
  const std::vector<pc::Value> values = pc::values_of(table, 0);
  for (std::size_t j = 0; const pc::feature::Any& part : classifier.encoder().parts()) {
    const auto* category = std::get_if<pc::feature::Category>(&part);
    if (category == nullptr || category->find(values[j++].text()) >= 0) return;
  }
  if (table.lines[0] > 1 || classifier.classes().find(table.schema.classes[table.class_ids[0]]) >= 0) return;
  throw pc::Error(table.source + ", line 1: this line could be a header or a row: give --header or --no-header");
}

/// Labels that are nearly all new and different may be the wrong column, so they do not replace the model.
void refuse_if_not_classes(const std::string& source, const Notes& new_classes, pc::Count rows) {
  if (new_classes.size() >= 20 && 2 * std::ssize(new_classes) > rows) {
    throw pc::Error(source + ": " + std::to_string(new_classes.size()) + " of its " + counted(rows, "row") +
                    " each bring a new class, such as " + pc::shown(new_classes[0]) +
                    ". If that column is the label, save the result to another file with -o");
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
  pc::Count of_old_classes = 0;
  pc::ReadOptions options = classifier.read_options(true, request.read);
  if (options.like->format == pc::Format::Svmlight)
    options.like->width = pc::limits::features;  // so new indices are read
  pc::Reader reader(input, options);
  const pc::LeftOut left_out = reader.for_each([&](const pc::Table& chunk) {
    classifier.encoder().unknown_values(chunk);  // It throws if two columns have changed places.
    if (rows == 0 && !request.read.header) refuse_header(classifier, chunk);
    for (const int i : order_to_learn(chunk)) {
      const std::string& label = chunk.schema.classes[chunk.class_ids[i]];
      try {
        right += classifier.learn(pc::values_of(chunk, i), label) ? 0 : 1;
      } catch (const pc::Error& error) {
        throw pc::Error(input.name() + ", line " + std::to_string(chunk.lines[i]) + ": " + error.what());
      }
      of_old_classes += classifier.classes().find(label) < classes ? 1 : 0;
    }
    rows += chunk.size();
  });
  if (rows == 0) throw pc::Error(input.name() + " has no rows with a label");
  const Notes new_classes(classifier.classes().names().begin() + classes, classifier.classes().names().end());
  if (request.output == request.model) refuse_if_not_classes(input.name(), new_classes, rows);
  classifier.save(request.output);

  warn(later_file_notes(input.name(), left_out, {}));
  if (of_old_classes == 0 && rows > 3)
    warn({"no row is of an old class, so nothing shows where the new ones end: teach some of those too"});
  if (!classifier.keeps_corrections())
    warn({"equal rows have often had different labels, so earlier rows are no longer held to theirs"});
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
