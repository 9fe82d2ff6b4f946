#pragma once

#include "../core/types.hpp"
#include "../io/text.hpp"

namespace perceptron::feature {

/// The arrays and functions of an exported header, as the columns add to them. Each column gives a statement that adds
/// its part of a score to `sum`; there `j` is the column, `values` the row, and `w` the column's own weights.
class Source {
 public:
  /// How `predict` takes a row, and passes it on.
  std::string parameters = "const double* values";
  std::string parameters_with_defaults = parameters;
  std::string arguments = "values";
  std::string includes;

  /// Adds an element to the array of this name, which is made if it is new. Names go into string literals only, so
  /// they cannot become code.
  void add(std::string_view array, std::string_view text) {
    elements("char* const", array).push_back(escaped(text, true));
  }
  void add(std::string_view array, Index number) { elements("int", array).push_back(to_text(number)); }
  void add(std::string_view array, double number) {
    const std::string text = to_text(number);
    elements("double", array).push_back(text.find_first_of(".e") == detail::npos ? text + ".0" : text);
  }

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

  std::string text() const {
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
    return text + functions_;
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
};

}  // namespace perceptron::feature
