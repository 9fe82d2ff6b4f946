// libFuzzer target for the model loader. Any input is an Error or a model that predicts and saves to a fixed point.

#define PERCEPTRON_MAX_WEIGHTS (1 << 16)  // a valid file of a few bytes can describe gigabytes of zeros
#include <perceptron/classifier.hpp>

namespace pc = perceptron;

namespace {

template <class Model>
void try_as(const std::string& text) {
  std::istringstream in(text);
  std::optional<Model> model;
  try {
    model = pc::load<Model>(in);
    if constexpr (std::same_as<Model, pc::Classifier>) {
      std::vector<pc::Value> row;
      for (const pc::Column& column : model->schema().features()) {
        row.push_back(column.role == pc::Role::Date ? pc::Value("2024-01-31") : 1);
      }
      model->predict(row);
      std::istringstream later("1,2024-01-31,a\n");
      pc::largest_weights(*model);
      pc::export_header(*model);
      model->predict_file(later);
    } else {
      const pc::Vector<typename Model::Scalar> ones =
          pc::Vector<typename Model::Scalar>::Ones(std::min<pc::Index>(model->dimension(), 1000));
      model->predict(ones);
    }
  } catch (const pc::Error&) {
    if (!model) return;
  }
  std::istringstream saved(pc::saved_text(*model));
  if (pc::saved_text(pc::load<Model>(saved)) != saved.str()) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {  // NOLINT(readability-identifier-naming)
  const std::string text(bytes, size);
  try_as<pc::Perceptron<double>>(text);
  try_as<pc::MulticlassPerceptron<float>>(text);
  try_as<pc::DualPerceptron<double>>(text);
  try_as<pc::MulticlassDualPerceptron<float, pc::kernel::Rbf>>(text);
  try_as<pc::Classifier>(text);
  return 0;
}
