#pragma once

// A Classifier as a header for C and C++, for firmware.

#include "linear.hpp"

namespace perceptron {
namespace detail {

inline bool can_name_namespace(const std::string& name) {
  constexpr std::string_view taken =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
      " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype"
      " default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline"
      " int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
      " reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template"
      " this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile"
      " wchar_t while xor xor_eq main std linux unix NULL"
      " ceil copysign cos erf exp fabs floor gamma j0 j1 log log1p nan pow round sin sqrt tan tanh y0 y1 ";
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

/// What differs between the kinds of model. `sink` has the fields of Sink, and the others are bodies of functions.
struct ScoringCode {
  List<std::string> sink;
  std::string put;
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
  return {
      {"const double* w", "double sum"},
      "  // Adding 0.0 to a product keeps the compiler from fusing it.\n  to->sum += value * to->w[feature] + 0.0;\n",
      joined("  Sink to = blank_sink;\n  to.w = weights + plane * feature_count;\n  put_row(&to, ", source.arguments,
             ");\n  return to.sum + bias[plane];\n"),
      "",
      joined("score(k, ", source.arguments, ")")};
}

/// The kernel's value as `k`, from the arrays x and z of `width` numbers.
inline std::string kernel_code(const kernel::Any& kernel, feature::Source& source) {
  const std::array<std::string_view, 3> terms{"x[j] * z[j]", "(x[j] - z[j]) * (x[j] - z[j])", "fabs(x[j] - z[j])"};
  std::string text = joined("    double k = 0;\n    for (int j = 0; j < width; ++j) k += ",
                            terms[static_cast<std::size_t>(kernel.measure())], ";\n");
  std::visit(
      [&](const auto& chosen) {
        if constexpr (requires { chosen.gamma; }) source.add("kernel_gamma", double{chosen.gamma});
        if constexpr (requires { chosen.degree; }) {
          source.add("kernel_coef0", chosen.coef0);
          text += joined("    const double base = kernel_gamma[0] * k + kernel_coef0[0];\n    k = base;\n",
                         "    for (int power = 1; power < ", chosen.degree, "; ++power) k *= base;\n");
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
      "  double x[width] = {0}, scores[plane_count] = {0};\n  Sink to = blank_sink;\n  to.x = x;\n  put_row(&to, ",
      source.arguments, ");\n", weighting.whitening.size() > 0 ? whiten : "", "  for (int i = 0; i < ", count,
      "; ++i) {\n    const ", weighting.compact ? "float" : "double", "* z = support + i * width;\n",
      kernel_code(model.kernel(), source),
      "    for (int p = 0; p < plane_count; ++p) scores[p] += coefficients[i * plane_count + p] * k;\n  }\n");
  source.define(joined("\nenum { width = ", width, ", plane_count = ", expansion.planes.count(), " };\n"));
  return {{"double* x"},
          "  if (feature_place[feature] >= 0) to->x[feature_place[feature]] = value * feature_weight[feature];\n",
          all_scores + "  return scores[plane] + bias[plane];\n",
          all_scores,
          "scores[k] + bias[k]"};
}

/// Adds the function `corrected`, which finds a row among those that Classifier::learn holds to their labels, by sums
/// that `put` makes. Returns false if there are none.
inline bool add_corrections(const Trained& trained, ScoringCode& code, feature::Source& source, std::string& functions,
                            bool in_float) {
  const List<Correction> corrections = trained.lessons.corrections.in_force();
  if (corrections.empty()) return false;
  for (const Correction& correction : corrections) {
    for (const double part : correction.key) source.add("corrected_keys", part);
    source.add("corrected_classes", Index{correction.label});
  }
  for (Index j = 0; j < trained.encoder.dimension(); ++j) {
    const Index column = trained.encoder.column_of(j);
    for (const double factor : key_factors(column, j - trained.encoder.offsets()[column])) {
      source.add("key_factors", static_cast<float>(factor));
    }
  }
  source.add("key_tolerance", in_float ? 2e-5 : 1e-12);
  source.add("key_tolerance", in_float ? std::min(source.amplification * 0x1p-22, 0.01) : 0.0);
  source.needs_math = true;
  code.sink.emplace_back("double* key");
  code.put = R"(  if (to->key) {
    for (int i = 0; i < 2; ++i) to->key[i] += value * key_factors[2 * feature + i];
    to->key[2] += fabs(value);
    return;
  }
)" + code.put;
  functions += joined("\n// The class that this very row was corrected to, or -1.\nstatic inline int corrected(",
                      source.parameters,
                      ") {\n  double key[3] = {0, 0, 0};\n  Sink to = blank_sink;\n  to.key = key;\n  put_row(&to, ",
                      source.arguments, ");\n  const double tolerance = key[2] * key_tolerance[0] + key_tolerance[1]",
                      ";\n  for (int i = 0; i < ", corrections.size(), R"(; ++i) {
    const double* known = corrected_keys + 2 * i;
    if (fabs(known[0] - key[0]) <= tolerance && fabs(known[1] - key[1]) <= tolerance) return corrected_classes[i];
  }
  return -1;
}
)");
  return true;
}

/// `predict`, which takes the values alone. Where a row is pairs, `predict_pairs` takes those.
inline std::string predict_code(const ScoringCode& code, Index classes, bool has_corrections, feature::Source& source) {
  const bool pairs = source.highest_index >= 0;
  const std::string name = pairs ? "predict_pairs" : "predict";
  std::string text = joined("\n// The place of the predicted class in class_names.\nstatic inline int ", name, "(",
                            source.parameters, ") {\n");
  if (has_corrections)
    text += joined("  const int told = corrected(", source.arguments, ");\n  if (told >= 0) return told;\n");
  text += classes == 2
              ? joined("  return score(0, ", source.arguments, ") > 0 ? 1 : 0;\n}\n")
              : joined(code.prepare, "  int best = 0;\n  double top = 0;\n  for (int k = 0; k < class_count; ++k) {\n",
                       "    const double s = ", code.score_k,
                       ";\n    if (k == 0 || s > top) best = k, top = s;\n  }\n  return best;\n}\n");
  if (pairs) {
    text += joined("static inline int predict(const double* values) { return predict_pairs(values, ",
                   source.highest_index, ", 0); }\n");
  }
  source.offer("double", "score", "int plane, " + source.parameters, joined("score(plane, ", source.arguments, ")"));
  source.offer(
      "int", "predict",
      pairs ? joined("const double* values, int count = ", source.highest_index, ", const int* indices = nullptr")
            : source.parameters,
      joined(name, "(", source.arguments, ")"));
  return text;
}

}  // namespace detail

struct ExportOptions {
  std::string name_space = "model";  ///< in C, the start of each name
  bool in_float = false;             ///< no `double` anywhere, so a row very near the boundary may get the other class
};

struct ExportedHeader {
  std::string text;
  Index constant_bytes;  ///< what its arrays take in a program
};

/// A self-contained header for C99 and C++11, whose `predict` gives the classifier's answers. It uses no heap.
inline ExportedHeader exported(const Classifier& classifier, const ExportOptions& options = {}) {
  using detail::joined;
  if (!detail::can_name_namespace(options.name_space))
    detail::fail(shown(options.name_space), " cannot name a C++ namespace");
  const Encoder& encoder = classifier.encoder();
  feature::Source source(options.name_space, options.in_float);
  for (const std::string& name : classifier.classes().names()) source.add("class_names", name);
  for (const Column& column : encoder.columns()) source.add("column_names", column.name);
  for (const Index offset : encoder.offsets()) source.add("first_feature", offset);
  std::string functions = detail::put_row(encoder, source);
  detail::ScoringCode code = std::visit(
      [&]<class Model>(const Model& model) {
        if constexpr (detail::Dual<Model>) {
          if (!is_linear(classifier)) return detail::dual_code(model, contents_of(classifier), source);
        }
        return detail::linear_code(classifier, source);
      },
      classifier.model());
  const bool has_corrections =
      detail::add_corrections(contents_of(classifier), code, source, functions, options.in_float);
  functions += joined("\n// ", source.row_comment, "\nstatic inline double score(int plane, ", source.parameters,
                      ") {\n", code.score, "}\n");
  functions += detail::predict_code(code, classifier.classes().size(), has_corrections, source);

  std::string fields;
  std::string zeros;
  for (const std::string& field : code.sink) {
    (fields += field) += "; ";
    zeros += "0, ";
  }
  const std::string body =
      joined("\nenum { class_count = ", classifier.classes().size(), ", feature_count = ", encoder.dimension(),
             ", column_count = ", encoder.columns().size(), " };\n\ntypedef struct { ", fields,
             "} Sink;\nstatic const Sink blank_sink = {", zeros, "};\n",
             "static inline void put(Sink* to, int feature, double value) {\n", code.put, "}\n", source.functions(),
             functions, "\n#ifdef __cplusplus\nnamespace @", options.name_space,
             " {\nstatic const int @class_count = class_count, @feature_count = feature_count, @column_count = "
             "column_count;\n",
             source.names_for_cpp(), "}\n#endif\n");
  return {joined("// A classifier, written by perceptron. Its arrays take ", source.bytes(),
                 " bytes.\n#pragma once\n\n", source.needs_math ? "#include <math.h>\n\n" : "", source.arrays(),
                 source.spelt(body, {"class_count", "feature_count", "column_count", "width", "plane_count", "Sink",
                                     "blank_sink"})),
          source.bytes()};
}

/// Its text alone.
inline std::string export_header(const Classifier& classifier, const std::string& name_space = "model") {
  return exported(classifier, {name_space}).text;
}

}  // namespace perceptron
