#pragma once

// How the textbook examples show their working.

#include <iomanip>
#include <iostream>
#include <perceptron/perceptron.hpp>
#include <sstream>
#include <string>

/// One line of a table.
template <class... Cells>
void print_row(const Cells&... cells) {
  ((std::cout << std::setw(std::is_arithmetic_v<Cells> || std::is_array_v<Cells> ? 9 : 26) << cells), ...) << '\n';
}

/// "(1, 2, 3)"
inline std::string tuple(const Eigen::VectorXd& values) {
  std::ostringstream text;
  text << values.format(Eigen::IOFormat(Eigen::StreamPrecision, Eigen::DontAlignCols, "", ", ", "", "", "(", ")"));
  return text.str();
}

/// "sign(x1 + 2 x2 - 3)"
template <int Dim>
std::string formula(const perceptron::Perceptron<double, Dim>& model) {
  std::ostringstream text;
  const auto term = [&](double value, const std::string& name) {
    if (value == 0) return;
    const bool first = text.tellp() == 0;
    text << (value < 0 ? (first ? "-" : " - ") : (first ? "" : " + "));
    if (std::abs(value) != 1 || name.empty()) text << std::abs(value) << (name.empty() ? "" : " ");
    text << name;
  };
  for (perceptron::Index j = 0; j < model.dimension(); ++j) term(model.weights()[j], "x" + std::to_string(j + 1));
  term(model.bias(), "");
  return "sign(" + text.str() + ")";
}

inline std::string summary(const perceptron::Report& report) {
  return std::to_string(report.updates) + " updates in " + std::to_string(report.visits) + " visits, " +
         (report.converged ? "converged" : "not converged");
}
