#pragma once

// A Classifier as C++ source, for firmware.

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
      "xor xor_eq main std sqrt exp pow fabs log1p copysign linux unix NULL ";
  const auto in_name = [](char c) { return c == '_' || is_digit(c) || is_letter(c); };
  return !name.empty() && !is_digit(name[0]) && std::all_of(name.begin(), name.end(), in_name) &&
         !name.starts_with("__") && taken.find(" " + name + " ") == npos;
}

/// The function that puts a row's features into a Sink. Neighbouring columns with the same statement share a loop.
inline std::string put_row(const Encoder& encoder, feature::Source& source) {
  List<std::string> statements;
  for (const feature::Any& part : encoder.parts()) {
    statements.push_back(
        std::visit([&](const auto& fitted) { return fitted.export_to(source, statements.ssize()); }, part));
  }
  std::string text = joined("\nstatic inline void put_row(Sink* to, ", source.parameters, ") {\n");
  for (Index first = 0, end = 0; first < statements.ssize(); first = end) {
    while (end < statements.ssize() && statements[end] == statements[first]) ++end;
    text += joined("  for (int j = ", first, "; j < ", end, "; ++j) ", statements[first], "\n");
  }
  return text + "}\n";
}

/// What differs between the kinds of model. `sink` defines Sink and `put`, and the others are bodies of functions.
struct ScoringCode {
  std::string sink;
  std::string score;    ///< returns the score of `plane`
  std::string prepare;  ///< starts `predict`
  std::string score_k;  ///< the score of plane k after that
};

/// A linear model adds each feature to its sum as it comes, and so needs no memory for them.
inline ScoringCode linear_code(const Classifier& classifier, feature::Source& source) {
  const Matrix<double> planes = linear_planes(classifier);
  for (const double weight : planes.leftCols(planes.cols() - 1).reshaped<Eigen::RowMajor>())
    source.add("weights", weight);
  for (const double bias : planes.col(planes.cols() - 1)) source.add("bias", bias);
  return {R"(
// Adding 0.0 to a product keeps the compiler from fusing it.
struct Sink { const double* w; double sum; };
static inline void put(Sink* to, int feature, double value) { to->sum += value * to->w[feature] + 0.0; }
)",
          joined("  Sink to = {weights + plane * feature_count, 0};\n  put_row(&to, ", source.arguments,
                 ");\n  return to.sum + bias[plane];\n"),
          "", joined("score(k, ", source.arguments, ")")};
}

/// The kernel's value as `k`, from the arrays x and z of `width` numbers.
inline std::string kernel_code(const kernel::Any& kernel, feature::Source& source) {
  const std::array<std::string_view, 3> terms{"x[j] * z[j]", "(x[j] - z[j]) * (x[j] - z[j])", "fabs(x[j] - z[j])"};
  std::string text = joined("    double k = 0;\n    for (int j = 0; j < width; ++j) k += ",
                            terms[static_cast<std::size_t>(kernel.measure())], ";\n");
  std::visit(
      [&](const auto& chosen) {
        if constexpr (requires { chosen.gamma; }) source.add("kernel_gamma", chosen.gamma);
        if constexpr (requires { chosen.degree; }) {
          source.add("kernel_coef0", chosen.coef0);
          text += joined("    k = pow(kernel_gamma[0] * k + kernel_coef0[0], ", chosen.degree, ");\n");
        } else {
          text += "    k = exp(-kernel_gamma[0] * k);\n";
        }
      },
      kernel.chosen);
  return text;
}

/// A kernel model gathers the row on the stack, and compares it with each support row.
template <Dual Model>
ScoringCode dual_code(const Model& model, const Trained& trained, feature::Source& source) {
  constexpr Index most_numbers = Index{1} << 24U;
  const auto& expansion = contents_of(model).expansion;
  const Index width = model.dimension();
  const Index count = expansion.support.ssize();
  if (!expansion.voters.empty()) fail("a vote cannot be exported: keep the average");
  if (count * width > most_numbers) {
    fail("this model has ", count, " support rows of ", width, " features, and at most ", most_numbers,
         " numbers can be exported");
  }
  DenseStore<typename Model::Scalar> support{width};
  for (Index i = 0; i < count; ++i) {
    std::visit([&](const auto& store) { support.push_back(store.rows()[i]); }, expansion.store());
    for (Index k = 0; k < expansion.planes.count(); ++k) source.add("coefficients", expansion.planes.normal(k)[i]);
  }
  for (const auto value : support.values) source.add("support", value);
  for (const auto bias : expansion.planes.bias) source.add("bias", bias);

  Weighting weighting = trained.weighting;
  weighting.weights.resize(trained.encoder.dimension(), 1);
  List<Index> places;
  weighting.find_places(places);
  for (const Index place : places) source.add("feature_place", place);
  for (const double weight : weighting.weights) source.add("feature_weight", weight);
  for (Index i = 0; i < weighting.whitening.size(); ++i) {
    for (const float value : weighting.whitening.triangle().row(i).head(i + 1)) source.add("whitening", value);
  }
  const std::string_view whiten = R"(  for (int i = width - 1; i >= 0; --i) {
    double sum = 0;
    for (int j = 0; j <= i; ++j) sum += whitening[i * (i + 1) / 2 + j] * x[j];
    x[i] = sum;
  }
)";
  source.needs_math = true;
  const std::string all_scores = joined(
      "  double x[width] = {0}, scores[plane_count] = {0};\n  Sink to = {x};\n  put_row(&to, ", source.arguments,
      ");\n", weighting.whitening.size() > 0 ? whiten : "", "  for (int i = 0; i < ", count, "; ++i) {\n    const ",
      weighting.compact ? "float" : "double", "* z = support + i * width;\n", kernel_code(model.kernel(), source),
      "    for (int p = 0; p < plane_count; ++p) scores[p] += coefficients[i * plane_count + p] * k;\n  }\n");
  return {joined("\nstatic const int width = ", width, ", plane_count = ", expansion.planes.count(), R"(;
struct Sink { double* x; };
static inline void put(Sink* to, int feature, double value) {
  if (feature_place[feature] >= 0) to->x[feature_place[feature]] = value * feature_weight[feature];
}
)"),
          all_scores + "  return scores[plane] + bias[plane];\n", all_scores, "scores[k] + bias[k]"};
}

}  // namespace detail

struct ExportedHeader {
  std::string text;
  Index constant_bytes;  ///< what its arrays take in a program
};

/// A self-contained C++11 header whose `predict` gives the classifier's answers. It uses no heap and no exceptions.
inline ExportedHeader exported(const Classifier& classifier, const std::string& name_space = "model") {
  if (!detail::can_name_namespace(name_space)) detail::fail(shown(name_space), " cannot name a C++ namespace");
  const Encoder& encoder = classifier.encoder();
  feature::Source source;
  for (const std::string& name : classifier.classes().names()) source.add("class_names", name);
  for (const Column& column : encoder.columns()) source.add("column_names", column.name);
  for (const Index offset : encoder.offsets()) source.add("first_feature", offset);
  const std::string put_row = detail::put_row(encoder, source);
  const detail::ScoringCode code = std::visit(
      [&]<class Model>(const Model& model) {
        if constexpr (detail::Dual<Model>) {
          if (!is_linear(classifier)) return detail::dual_code(model, contents_of(classifier), source);
        }
        return detail::linear_code(classifier, source);
      },
      classifier.model());
  const std::string choice =
      classifier.classes().size() == 2
          ? "  return score(0, " + source.arguments + ") > 0 ? 1 : 0;\n"
          : detail::joined(code.prepare,
                           "  int best = 0;\n  double top = 0;\n  for (int k = 0; k < class_count; ++k) {\n",
                           "    const double s = ", code.score_k,
                           ";\n    if (k == 0 || s > top) best = k, top = s;\n  }\n  return best;\n");
  return {detail::joined("// A classifier, written by perceptron. Its arrays take ", source.bytes(),
                         " bytes.\n#pragma once\n\n", source.needs_math ? "#include <math.h>\n\n" : "", "namespace ",
                         name_space, " {\n\n", "static const int class_count = ", classifier.classes().size(), ";\n",
                         "static const int feature_count = ", encoder.dimension(), ";\n",
                         "static const int column_count = ", encoder.columns().size(), ";\n", source.arrays(),
                         code.sink, source.functions(), put_row, "\n// ", source.row_comment, "\n",
                         "static inline double score(int plane, ", source.parameters, ") {\n", code.score, "}\n",
                         "\n// The place of the predicted class in class_names.\n", "static inline int predict(",
                         source.parameters_with_defaults, ") {\n", choice, "}\n\n}  // namespace ", name_space, "\n"),
          source.bytes()};
}

/// Its text alone.
inline std::string export_header(const Classifier& classifier, const std::string& name_space = "model") {
  return exported(classifier, name_space).text;
}

}  // namespace perceptron
