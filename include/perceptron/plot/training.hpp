#pragma once

// Any number of features: the mistakes in each epoch, the confusion matrix and, for two classes, the ROC curve.

#include "../models/metrics.hpp"
#include "../models/roc.hpp"
#include "svg.hpp"

namespace perceptron::detail {

inline void draw_mistakes(Svg& svg, const std::vector<Count>& mistakes) {
  const auto epochs = static_cast<double>(mistakes.size());
  const auto most = static_cast<double>(mistakes.empty() ? 0 : *std::max_element(mistakes.begin(), mistakes.end()));
  const Axis x{0.5, std::max(epochs, 1.0) + 0.5, 90, 440};
  const Axis y{0, std::max(most, 1.0) * 1.08, 420, 40};
  const std::size_t stride = mistakes.size() / 700 + 1;
  for (std::size_t i = 0; i < mistakes.size(); i += stride) {
    const double across = x(static_cast<double>(i + 1));
    const double up = y(static_cast<double>(mistakes[i]));
    if (i > 0) {
      svg.line(x(static_cast<double>(i + 1 - stride)), y(static_cast<double>(mistakes[i - stride])), across, up,
               R"(stroke="#0072B2" stroke-width="2")");
    }
    if (epochs <= 50) svg.add(R"(<circle r="3" fill="#0072B2" cx=")", across, R"(" cy=")", up, R"("/>)");
  }
  draw_frame(svg, x, y, "epoch", "mistakes", "Mistakes in each epoch", true);
}

/// Each cell is shaded by its share of the true class. Of more than 30 classes, the 30 largest are shown.
inline void draw_confusion(Svg& svg, const Confusion& confusion, const List<std::string>& classes, std::string title) {
  std::vector<int> labels = confusion.labels();
  if (labels.size() > 30) {
    std::sort(labels.begin(), labels.end(),
              [&](int a, int b) { return std::pair(-confusion.rows(a), a) < std::pair(-confusion.rows(b), b); });
    labels.resize(30);
    title += ", 30 largest classes";
  }
  constexpr double left = 600;
  constexpr double top = 40;
  constexpr double side = 380;
  const double cell = side / static_cast<double>(labels.size());
  const std::string font = "font-size=\"" + to_text(std::min(13.0, cell * 0.85), 3) + '"';
  std::size_t longest = 0;
  for (const int label : labels) {
    longest = std::max(longest, std::min<std::size_t>(classes[label].size(), 14));
  }
  const bool slanted = 7.5 * static_cast<double>(longest) > cell;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const double offset = static_cast<double>(i) * cell;
    svg.text(left - 6, top + offset + cell / 2 + 4, classes[labels[i]], "end", font, 14);
    svg.text(left + offset + cell / 2 + (slanted ? 4 : 0), top + side + 17, classes[labels[i]],
             slanted ? "slant" : "middle", font, 14);
    for (std::size_t j = 0; j < labels.size(); ++j) {
      const double rows = confusion.count(labels[i], labels[j]);
      if (rows == 0) continue;
      const double share = rows / confusion.rows(labels[i]);
      const double across = left + static_cast<double>(j) * cell;
      svg.rectangle(across, top + offset, cell, cell,
                    R"(fill="#0072B2" fill-opacity=")" + to_text(0.05 + 0.95 * share, 3) + '"');
      const std::string count = rows == std::floor(rows) ? to_text(static_cast<Count>(rows)) : to_text(rows, 3);
      const double size = std::min({14.0, cell * 0.5, 1.5 * cell / static_cast<double>(count.size())});
      svg.text(across + cell / 2, top + offset + cell / 2 + size / 3, count, "middle",
               "font-size=\"" + to_text(size, 3) + (share > 0.6 ? R"(" fill="white")" : "\""));
    }
  }
  const double names = 7.2 * static_cast<double>(longest);
  svg.rectangle(left, top, side, side, R"(fill="none" stroke="#444")");
  svg.text(left + side / 2, top + side + 42 + (slanted ? 0.65 * names : 0), "predicted class", "middle");
  svg.text(left - 22 - names, top + side / 2, "true class", "up");
  svg.text(left + side / 2, top - 14, title, "middle", R"(font-size="15")");
}

inline void draw_roc(Svg& svg, const RocCurve& roc) {
  const Axis x{0, 1, 1100, 1480};
  const Axis y{0, 1, 420, 40};
  svg.line(x(0), y(0), x(1), y(1), R"(stroke="#999" stroke-dasharray="4 3")");
  std::string path;
  double drawn = -1;
  for (const auto& [across, up] : roc.points()) {
    if (across + up < std::min(drawn + 0.002, 2.0)) continue;  // under a pixel from the last point
    drawn = across + up;
    path.append(to_text(x(across), 5)).append(",").append(to_text(y(up), 5)) += ' ';
  }
  svg.add(R"(<polyline fill="none" stroke="#0072B2" stroke-width="2" points=")", path, R"("/>)");
  draw_frame(svg, x, y, "false positive rate", "true positive rate",
             "ROC curve, area " + to_text(roc.area().value_or(0), 3), false);
}

}  // namespace perceptron::detail

namespace perceptron::plot {

/// `classes` has the name of each of the confusion matrix's labels, which count from 0.
inline std::string training(const std::vector<Count>& mistakes, const Confusion& confusion,
                            const std::vector<std::string>& classes, const std::string& title,
                            const RocCurve& roc = {}) {
  for (const int label : confusion.labels()) {
    if (label < 0 || label >= std::ssize(classes)) detail::fail("label ", label, " has no name");
  }
  const bool has_curve = roc.area().has_value();
  detail::Svg svg(has_curve ? 1510 : 1010, 540);
  if (has_curve) detail::draw_roc(svg, roc);
  detail::draw_mistakes(svg, mistakes);
  detail::draw_confusion(svg, confusion, {classes.begin(), classes.end()}, title);
  return svg.finish();
}

}  // namespace perceptron::plot
