#pragma once

// A linear Classifier as C++ source, for firmware.

#include "linear.hpp"

namespace perceptron {
namespace detail {

inline bool can_name_namespace(const std::string& name) {
  constexpr std::string_view taken =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
      "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype "
      "default "
      "delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long "
      "mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
      "reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template "
      "this "
      "thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t "
      "while "
      "xor xor_eq main std sqrt linux unix NULL ";
  const auto in_name = [](char c) { return c == '_' || is_digit(c) || is_letter(c); };
  return !name.empty() && !is_digit(name[0]) && std::all_of(name.begin(), name.end(), in_name) &&
         !name.starts_with("__") && taken.find(" " + name + " ") == npos;
}

/// The body of `score`. Neighbouring columns with the same statement share a loop.
inline std::string sum_over_columns(const Encoder& encoder, feature::Source& source) {
  List<std::string> statements;
  for (const feature::Any& part : encoder.parts()) {
    statements.push_back(
        std::visit([&](const auto& fitted) { return fitted.export_to(source, statements.ssize()); }, part));
  }
  std::string text = "  double sum = 0;\n";
  for (Index first = 0, end = 0; first < statements.ssize(); first = end) {
    while (end < statements.ssize() && statements[end] == statements[first]) ++end;
    text += joined("  for (int j = ", first, "; j < ", end, "; ++j) {\n",
                   "    const double* w = weights + plane * feature_count + first_feature[j];\n    ", statements[first],
                   "\n  }\n");
  }
  return text + "  return sum + bias[plane];\n";
}

}  // namespace detail

/// A self-contained C++11 header whose `predict` gives the classifier's answers. It uses no heap and no exceptions.
inline std::string export_header(const Classifier& classifier, const std::string& name_space = "model") {
  if (!detail::can_name_namespace(name_space)) detail::fail(shown(name_space), " cannot name a C++ namespace");
  const Encoder& encoder = classifier.encoder();
  const Matrix<double> planes = linear_planes(classifier);
  feature::Source source;
  for (const std::string& name : classifier.classes().names()) source.add("class_names", name);
  for (const Column& column : encoder.columns()) source.add("column_names", column.name);
  for (const Index offset : encoder.offsets()) source.add("first_feature", offset);
  for (const double weight : planes.leftCols(encoder.dimension()).reshaped<Eigen::RowMajor>()) {
    source.add("weights", weight);
  }
  for (const double bias : planes.col(encoder.dimension())) source.add("bias", bias);
  const std::string score = detail::sum_over_columns(encoder, source);
  const std::string choice = planes.rows() == 1
                                 ? "  return score(0, " + source.arguments + ") > 0 ? 1 : 0;\n"
                                 : "  int best = 0;\n  double top = 0;\n  for (int k = 0; k < class_count; ++k) {\n    "
                                   "const double s = score(k, " +
                                       source.arguments +
                                       ");\n    if (k == 0 || s > top) best = k, top = s;\n  }\n  return best;\n";
  return detail::joined(
      "// A linear classifier, written by perceptron. Adding 0.0 to a product keeps the compiler from fusing it.\n",
      "#pragma once\n\n", source.includes, "namespace ", name_space, " {\n\n",
      "static const int class_count = ", classifier.classes().size(), ";\n",
      "static const int feature_count = ", encoder.dimension(), ";\n",
      "static const int column_count = ", encoder.columns().size(), ";\n", source.text(),
      "\n// A row of a table has one raw value for each of column_names. NaN is a missing one.\n",
      "static inline double score(int plane, ", source.parameters, ") {\n", score, "}\n",
      "\n// The place of the predicted class in class_names.\n", "static inline int predict(",
      source.parameters_with_defaults, ") {\n", choice, "}\n\n}  // namespace ", name_space, "\n");
}

}  // namespace perceptron
