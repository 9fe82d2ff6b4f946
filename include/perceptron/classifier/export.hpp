#pragma once

// A linear Classifier as C++ source, for firmware.

#include "linear.hpp"

namespace perceptron {
namespace detail {

/// "static const TYPE NAME[N] = {...};", wrapped. Names go into string literals only, so they cannot become code.
template <class Values>
std::string array_source(std::string_view type, std::string_view name, const Values& values) {
  std::string text = "static const " + std::string(type) + " " + std::string(name) + "[] = {";
  std::size_t line_start = 0;
  for (const auto& value : values) {
    if (text.size() - line_start > 90) line_start = (text += "\n   ").size();
    if constexpr (std::convertible_to<decltype(value), std::string_view>) {
      text += " " + escaped(value, true) + ",";
    } else {
      const std::string number = to_text(value);
      text += " " + number + (type == "double" && number.find_first_of(".e") == npos ? ".0," : ",");
    }
  }
  return text + "};\n";
}

inline std::string table_source(const Encoder& encoder) {
  std::vector<std::string> columns;
  std::vector<std::string> words;
  for (const Column& column : encoder.schema.features()) {
    const Vocabulary& own = encoder.words[std::ssize(columns)];
    if (column.role == Role::Number) words.emplace_back();
    words.insert(words.end(), own.names().begin(), own.names().end());
    columns.push_back(column.name);
  }
  const bool has_words = std::count(encoder.is_text.begin(), encoder.is_text.end(), 1) > 0;
  const std::string number = encoder.scaling == Scaling::None ? "value" : "(value - mean[j]) / scale[j]";
  std::string text =
      array_source("char* const", "column_names", columns) + array_source("double", "mean", encoder.mean);
  if (encoder.scaling != Scaling::None) text += array_source("double", "scale", encoder.scale);
  if (has_words) {
    text += array_source("int", "first_feature", encoder.offsets) +
            array_source("int", "is_text", std::vector<int>(encoder.is_text.begin(), encoder.is_text.end())) +
            array_source("char* const", "words", words) + R"(
// The value to pass for a word in a text column. An unknown word gives -1, and weighs nothing.
static inline double word(int column, const char* text) {
  for (int f = first_feature[column]; f < first_feature[column + 1]; ++f) {
    int i = 0;
    while (text[i] != 0 && text[i] == words[f][i]) ++i;
    if (text[i] == words[f][i]) return f - first_feature[column];
  }
  return -1;
}
)";
  }
  text += R"(
// `values` has one raw value for each of column_names. NaN is a missing one.
static inline double score(int plane, const double* values) {
  const double* w = weights + plane * feature_count;
  double sum = 0;
  for (int j = 0; j < column_count; ++j) {
)";
  if (has_words) {
    text += R"(    if (is_text[j]) {
      if (values[j] >= 0 && values[j] < first_feature[j + 1] - first_feature[j]) sum += w[first_feature[j] + static_cast<int>(values[j])];
      continue;
    }
)";
  }
  return text + "    const double value = values[j] == values[j] ? values[j] : mean[j];\n    sum += " + number +
         " * w[" + (has_words ? "first_feature[j]" : "j") + "] + 0.0;\n  }\n  return sum + bias[plane];\n}\n";
}

inline std::string svmlight_source(const Encoder& encoder) {
  const std::string loop = R"(  for (int i = 0; i < count; ++i) {
    const int j = indices ? indices[i] : i + 1;
    if (j < 0 || j >= feature_count || scale[j] == 0) continue;
    const double x = values[i])" +
                           std::string(encoder.scaling == Scaling::None ? "" : " / scale[j]") + ";\n";
  const bool unit = encoder.scaling == Scaling::MaxAbsUnitRows;
  return array_source("double", "scale", encoder.scale) + R"(
// `values` are raw, at ascending `indices` as in the training file; without indices they are those of 1, 2, 3...
static inline double score(int plane, const double* values, int count, const int* indices) {
)" +
         (unit ? "  double squares = 0;\n" + loop +
                     "    squares += x * x + 0.0;\n  }\n  const double length = squares > 0 ? sqrt(squares) : 1;\n"
               : "") +
         "  double sum = 0;\n" + loop + "    sum += x" + (unit ? " / length" : "") +
         " * weights[plane * feature_count + j] + 0.0;\n  }\n  return sum + bias[plane];\n}\n";
}

}  // namespace detail

/// A self-contained C++11 header whose `predict` gives the classifier's answers. It uses no heap and no exceptions.
inline std::string export_header(const Classifier& classifier, const std::string& name_space = "model") {
  const auto in_name = [](char c) {
    return c == '_' || detail::is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  if (name_space.empty() || detail::is_digit(name_space[0]) ||
      !std::all_of(name_space.begin(), name_space.end(), in_name)) {
    detail::fail(detail::shown(name_space), " cannot name a C++ namespace");
  }
  const Encoder& encoder = classifier.encoder();
  const Matrix<double> planes = linear_planes(classifier);
  const auto constant = [](std::string_view name, Index value) {
    return "static const int " + std::string(name) + " = " + detail::to_text(value) + ";\n";
  };
  const bool table = encoder.is_table();
  const std::string arguments = table ? "values" : "values, count, indices";
  const std::string choice =
      planes.rows() == 1 ? "  return score(0, " + arguments + ") > 0 ? 1 : 0;\n"
                         : "  int best = 0;\n  double top = 0;\n  for (int k = 0; k < class_count; ++k) {\n    const "
                           "double s = score(k, " +
                               arguments + ");\n    if (k == 0 || s > top) best = k, top = s;\n  }\n  return best;\n";
  return "// A linear classifier, written by perceptron. Adding 0.0 to a product keeps the compiler from fusing "
         "it.\n#pragma once\n\n" +
         std::string(encoder.scaling == Scaling::MaxAbsUnitRows ? "#include <math.h>\n\n" : "") + "namespace " +
         name_space + " {\n\n" + constant("class_count", classifier.classes().size()) +
         constant("feature_count", encoder.dimension()) +
         (table ? constant("column_count", encoder.schema.width) : "") +
         detail::array_source("char* const", "class_names", classifier.classes().names()) +
         detail::array_source("double", "weights", planes.leftCols(encoder.dimension()).reshaped<Eigen::RowMajor>()) +
         detail::array_source("double", "bias", planes.col(encoder.dimension())) +
         (table ? detail::table_source(encoder) : detail::svmlight_source(encoder)) +
         "\n// The place of the predicted class in class_names.\nstatic inline int predict(const double* values" +
         (table ? "" : ", int count = feature_count - 1, const int* indices = nullptr") + ") {\n" + choice +
         "}\n\n}  // namespace " + name_space + "\n";
}

}  // namespace perceptron
