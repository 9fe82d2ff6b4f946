#pragma once

#include "../core/error.hpp"
#include "../core/types.hpp"
#include "../io/text.hpp"

namespace perceptron::feature {

/// The arrays and functions of an exported header, as the columns add to them. Each column gives a statement that calls
/// put(to, feature, value) for its features; there `j` is the column and `values` the row. The code is C99 in double,
/// with plain names, and `spelt` turns it into what was asked for.
class Source {
 public:
  Source(std::string name_space, bool in_float) : prefix_(std::move(name_space) + '_'), in_float_(in_float) {}

  /// How `predict` takes a row, and passes it on.
  std::string parameters = "const double* values";
  std::string arguments = "values";
  std::string row_comment = "A row has one raw value for each of column_names. NaN is a missing one.";
  Index highest_index = -1;  ///< if a row is pairs
  double amplification = 0;  ///< the features move by about this times the relative rounding of the values
  bool needs_math = false;

  /// A row comes as svmlight's pairs.
  void take_pairs(Index highest) {
    highest_index = highest;
    parameters = "const double* values, int count, const int* indices";
    arguments = "values, count, indices";
    row_comment =
        "`values` are at ascending `indices` as in the training file; without indices they are those of 1, 2, 3...";
  }

  /// Adds an element to the array of this name, which is made if it is new. Names go into string literals only, so
  /// they cannot become code.
  void add(std::string_view array, std::string_view text) {
    bytes_ += std::ssize(text) + 1 + 8;
    elements("char* const", array).push_back(escaped(text, true));
  }
  void add(std::string_view array, Index number) {
    bytes_ += 4;
    elements("int", array).push_back(to_text(number));
  }
  template <Real Scalar>
  void add(std::string_view array, Scalar number) {
    if (std::same_as<Scalar, double> && in_float_) {
      const double size = std::abs(number);
      if (size > std::numeric_limits<float>::max() || (size > 0 && size < std::numeric_limits<float>::min())) {
        detail::fail("the model has the number ", to_text(number), ", which float cannot hold: export it in double");
      }
      return add(array, static_cast<float>(number));
    }
    constexpr bool is_float = std::same_as<Scalar, float>;
    bytes_ += Index{sizeof number};
    std::string text = to_text(number);
    if (text.find_first_of(".e") == detail::npos) text += ".0";
    elements(is_float ? "float" : "double", array).push_back(is_float ? text + "f" : text);
  }

  /// What the arrays take once compiled, with pointers of 8 bytes.
  Index bytes() const { return bytes_; }

  /// Adds a column's element to an array that has one for each column. Earlier columns of other kinds get 0.
  template <class Number>
  void set(std::string_view array, Index column, Number number) {
    while (size(array) < column) add(array, Number{0});
    add(array, number);
  }

  Index size(std::string_view array) const {
    const auto found = std::find_if(arrays_.begin(), arrays_.end(), [&](const Array& a) { return a.name == array; });
    return found == arrays_.end() ? 0 : found->elements.ssize();
  }

  /// Adds functions, unless another column already has.
  void define(std::string_view functions) {
    if (functions_.find(functions) == detail::npos) functions_ += functions;
  }

  /// Gives C++ a function of the same name as one in C. Its parameters may have defaults.
  void offer(std::string_view result, std::string_view name, std::string_view own_parameters, std::string_view call) {
    const std::string line =
        detail::joined("static inline ", result, " @", name, "(", own_parameters, ") { return ", call, "; }\n");
    if (offered_.find(line) == detail::npos) offered_ += line;
  }

  const std::string& functions() const { return functions_; }

  /// The arrays and the offered functions under their plain names, to be `spelt`.
  std::string names_for_cpp() const {
    std::string text;
    for (const Array& array : arrays_)
      text += detail::joined("static constexpr auto& @", array.name, " = ", array.name, ";\n");
    return text + offered_;
  }

  /// C has no namespaces, so the arrays, the functions and the `others` get a prefix, except after an @. In float, the
  /// types change, and literals and calls to math.h get an f. The code holds no text of the user's.
  std::string spelt(std::string_view code, detail::Words others) const {
    const auto in_word = [](char c) { return c == '_' || detail::is_letter(c) || detail::is_digit(c); };
    const std::string_view all = code;
    std::string text;
    while (!code.empty()) {
      if (code.starts_with("//") || code.starts_with('#'))
        text += detail::take_while(code, [](char c) { return c != '\n'; });
      const bool plain = detail::take(code, "@");
      const bool is_number = detail::is_digit(code[0]);
      const std::string_view word =
          detail::take_while(code, [&](char c) { return in_word(c) || (is_number && c == '.'); });
      if (word.empty()) {
        text += code[0];
        code.remove_prefix(1);
        continue;
      }
      const auto defines = [&](std::string_view type) {
        return all.find(detail::joined("inline ", type, " ", word, "(")) != detail::npos;
      };
      const bool is_global = size(word) > 0 || defines("void") || defines("int") || defines("double") ||
                             std::find(others.begin(), others.end(), word) != others.end();
      const bool gets_f = is_number ? word.find('.') != detail::npos
                                    : detail::is_one_of(word, {"exp", "fabs", "sqrt", "log1p", "copysign"});
      if (is_global && !plain) text += prefix_;
      text += in_float_ && word == "double" ? "float" : word;
      if (in_float_ && gets_f && !plain) text += 'f';
    }
    return text;
  }

  std::string arrays() const {
    std::string text;
    for (const Array& array : arrays_) {
      std::size_t line_start = text.size();
      text += detail::joined("static const ", array.type, " ", prefix_, array.name, "[] = {");
      for (const std::string& element : array.elements) {
        if (text.size() - line_start > 90) line_start = (text += "\n   ").size();
        text += " " + element + ",";
      }
      text += "};\n";
    }
    return text;
  }

 private:
  struct Array {
    std::string type;
    std::string name;
    List<std::string> elements{};
  };

  List<std::string>& elements(std::string_view type, std::string_view name) {
    for (Array& array : arrays_) {
      if (array.name == name) return array.elements;
    }
    return arrays_.emplace_back(Array{std::string(type), std::string(name)}).elements;
  }

  std::string prefix_;
  bool in_float_;
  List<Array> arrays_;
  std::string offered_;
  std::string functions_;
  Index bytes_ = 0;
};

}  // namespace perceptron::feature
