#pragma once

#include "../core/types.hpp"
#include "../io/text.hpp"

namespace perceptron::feature {

/// The arrays and functions of an exported header, as the columns add to them. Each column gives a statement that calls
/// put(to, feature, value) for its features; there `j` is the column and `values` the row.
class Source {
 public:
  /// How `predict` takes a row, and passes it on.
  std::string parameters = "const double* values";
  std::string parameters_with_defaults = parameters;
  std::string arguments = "values";
  std::string row_comment = "A row has one raw value for each of column_names. NaN is a missing one.";
  bool needs_math = false;

  /// A row comes as svmlight's pairs.
  void take_pairs(Index highest_index) {
    parameters = "const double* values, int count, const int* indices";
    parameters_with_defaults =
        detail::joined("const double* values, int count = ", highest_index, ", const int* indices = nullptr");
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
    constexpr bool is_float = std::same_as<Scalar, float>;
    bytes_ += Index{sizeof number};
    std::string text = to_text(number);
    if (text.find_first_of(".e") == detail::npos) text += ".0";
    elements(is_float ? "float" : "double", array).push_back(is_float ? text + "f" : text);
  }

  /// What the arrays take once compiled, with pointers of 8 bytes.
  Index bytes() const { return bytes_; }

  /// The same for an array with an element for each column, in which columns of other kinds have 0.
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

  const std::string& functions() const { return functions_; }

  std::string arrays() const {
    std::string text;
    for (const Array& array : arrays_) {
      std::size_t line_start = text.size();
      text += detail::joined("static const ", array.type, " ", array.name, "[] = {");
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

  List<Array> arrays_;
  std::string functions_;
  Index bytes_ = 0;
};

}  // namespace perceptron::feature
