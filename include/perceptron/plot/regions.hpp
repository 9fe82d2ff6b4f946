#pragma once

// Two features: the points, the decision regions, and a binary boundary as it moved.

#include <functional>
#include <optional>

#include "../data/training_set.hpp"
#include "../kernels/kernel.hpp"
#include "svg.hpp"

namespace perceptron::plot {

/// The boundaries w1 x1 + w2 x2 + b = 0 that a run passed through. Past 200, every second one is dropped, and so on.
class Trail {
 public:
  struct Line {
    Count update;
    Eigen::Vector3d plane;
  };

  void add(const Eigen::Vector3d& plane) {
    if (++updates_ % stride_ == 0) lines_.push_back({updates_, plane});
    if (lines_.size() <= 200) return;
    stride_ *= 2;
    std::erase_if(lines_, [&](const Line& line) { return line.update % stride_ != 0; });
  }
  const std::vector<Line>& lines() const { return lines_; }
  std::vector<Line>& lines() { return lines_; }

 private:
  std::vector<Line> lines_;
  Count updates_ = 0;
  Count stride_ = 1;
};

struct Scatter {
  Matrix<double, Eigen::RowMajor> points;  ///< n x 2; a row with NaN is left out
  std::vector<int> classes;                ///< for each point, into `names`
  std::vector<std::string> names;
  std::string x_name = "x1";
  std::string y_name = "x2";
  /// The class of each of many points. Without it no regions are drawn.
  std::function<Vector<int>(const Matrix<double, Eigen::RowMajor>&)> predict;
  std::optional<Eigen::Vector3d> boundary{};  ///< of a binary linear model
  Trail trail{};
  std::string title = "Decision regions";
  std::string boundary_name = "final boundary";
  /// If this is above 0, lines are drawn where the boundary's score is +margin and -margin.
  double margin = 0;
  std::vector<std::pair<Index, double>> witness{};  ///< points to ring, each with its weight in its class's mean
};

}  // namespace perceptron::plot

namespace perceptron::detail {

class RegionChart {
 public:
  explicit RegionChart(const plot::Scatter& scatter) : scatter_(scatter), x_(axis(0, 90, 570)), y_(axis(1, 440, 40)) {}

  std::string draw() {
    if (scatter_.predict) draw_regions();
    const std::vector<Number> numbers = draw_trail();
    if (scatter_.boundary) draw_line(*scatter_.boundary, R"(stroke="black" stroke-width="2")");
    for (const auto& [place, text] : numbers) {
      svg_.text(place[0], place[1] + 4, text, "middle",
                R"(fill="#7B1FA2" stroke="white" stroke-width="4" paint-order="stroke")");
    }
    draw_margin();
    const Index stride = scatter_.points.rows() / 4000 + 1;
    for (Index i = 0; i < scatter_.points.rows(); i += stride) {
      if (is_finite(scatter_.points.row(i).sum())) {
        draw_mark(x_(scatter_.points(i, 0)), y_(scatter_.points(i, 1)), scatter_.classes[static_cast<std::size_t>(i)]);
      }
    }
    draw_witness();
    draw_frame(svg_, x_, y_, scatter_.x_name, scatter_.y_name,
               scatter_.title + (stride == 1 ? "" : ", with 1 row in " + to_text(stride)), false);
    draw_legend();
    return svg_.finish();
  }

 private:
  /// A place on the page, and the updates whose lines pass there.
  using Number = std::pair<Eigen::Vector2d, std::string>;

  static constexpr std::string_view dashed = R"(stroke="#666" stroke-dasharray="4 3")";

  /// Okabe and Ito's colours, which people with any common colour blindness can tell apart.
  static std::string fill(int k) {
    constexpr std::array colours{"#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555"};
    return std::string("fill=\"") + colours[static_cast<std::size_t>(k) % colours.size()] + '"';
  }

  Axis axis(Index column, double from, double to) const {
    double low = std::numeric_limits<double>::max();
    double high = -low;
    for (const double value : scatter_.points.col(column)) {
      if (!is_finite(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
    if (low > high) low = high = 0;
    const double pad =
        high > low ? (high - low) * (scatter_.points.rows() < 20 ? 0.6 : 0.08) : std::max(1.0, std::abs(low) / 10);
    return {low - pad, high + pad, from, to};
  }

  void draw_regions() {
    constexpr Index across = 240;
    constexpr Index down = 200;
    Matrix<double, Eigen::RowMajor> grid(across * down, 2);
    for (Index i = 0; i < grid.rows(); ++i) {
      const auto [row, column] = std::pair(i / across, i % across);
      grid.row(i) << x_.low + (x_.high - x_.low) * (static_cast<double>(column) + 0.5) / across,
          y_.high - (y_.high - y_.low) * (static_cast<double>(row) + 0.5) / down;
    }
    const Vector<int> classes = scatter_.predict(grid);
    svg_.add(R"(<g opacity="0.16" shape-rendering="crispEdges">)");
    for (Index i = 0, end = 0; i < grid.rows(); i = end) {
      for (end = i + 1; end % across != 0 && classes[end] == classes[i];) ++end;
      const auto [row, column] = std::pair(i / across, i % across);
      svg_.rectangle(x_.from + static_cast<double>(2 * column), y_.to + static_cast<double>(2 * row),
                     static_cast<double>(2 * (end - i)), 2, fill(classes[i]));
    }
    svg_.add("</g>");
  }

  /// The part of a boundary that is inside the frame, if any is. Returns its middle on the page.
  std::optional<Eigen::Vector2d> draw_line(const Eigen::Vector3d& plane, std::string_view style) {
    const std::array<Eigen::Vector3d, 5> corners{
        {{x_.low, y_.low, 1}, {x_.high, y_.low, 1}, {x_.high, y_.high, 1}, {x_.low, y_.high, 1}, {x_.low, y_.low, 1}}};
    std::vector<Eigen::Vector3d> ends;
    for (std::size_t i = 0; i < 4; ++i) {
      const double a = plane.dot(corners[i]);
      const double b = plane.dot(corners[i + 1]);
      if ((a > 0) != (b > 0)) ends.emplace_back(corners[i] + (corners[i + 1] - corners[i]) * (a / (a - b)));
    }
    if (ends.size() != 2) return std::nullopt;
    svg_.line(x_(ends[0][0]), y_(ends[0][1]), x_(ends[1][0]), y_(ends[1][1]), style);
    return Eigen::Vector2d(x_((ends[0][0] + ends[1][0]) / 2), y_((ends[0][1] + ends[1][1]) / 2));
  }

  void draw_margin() {
    if (!scatter_.boundary || scatter_.margin <= 0) return;
    for (const double side : {-1, 1})
      draw_line(*scatter_.boundary + Eigen::Vector3d(0, 0, side * scatter_.margin), dashed);
  }

  /// Each point is joined to the mean of its class's points, which is the same for both classes.
  void draw_witness() {
    Eigen::RowVector2d mean = Eigen::RowVector2d::Zero();
    double total = 0;
    for (const auto& [row, weight] : scatter_.witness) {
      mean += weight * scatter_.points.row(row);
      total += weight;
    }
    mean /= total;
    for (const auto& [row, weight] : scatter_.witness) {
      if (!is_finite(scatter_.points.row(row).sum())) continue;
      const double x = x_(scatter_.points(row, 0));
      const double y = y_(scatter_.points(row, 1));
      if (is_finite(mean.sum())) svg_.line(x, y, x_(mean[0]), y_(mean[1]), dashed);
      svg_.add(R"(<circle r="10" fill="none" stroke="black" cx=")", x, R"(" cy=")", y, R"("/>)");
      svg_.text(x + 12, y - 9, to_text(weight, 3), "start");
    }
  }

  /// Every boundary faintly, for a still picture, and each in turn boldly, for a viewer that animates.
  std::vector<Number> draw_trail() {
    const auto& lines = scatter_.trail.lines();
    const auto frames = static_cast<double>(lines.size());
    const double seconds = std::min(frames, 16.0) * 1.25;
    double frame = 0;
    std::vector<Number> numbers;
    for (const auto& [update, plane] : lines) {
      const std::string turn = R"(<animate attributeName="opacity" calcMode="discrete" values="0;1;0" keyTimes="0;)" +
                               to_text(0.8 * frame / frames, 5) + ";" + to_text(0.8 * (frame + 1) / frames, 5) +
                               R"(" dur=")" + to_text(seconds, 5) + R"(s" repeatCount="indefinite"/>)";
      ++frame;
      const auto middle = draw_line(plane, lines.size() > 20 ? R"(stroke="#666" stroke-opacity="0.15")" : dashed);
      if (middle) {
        // Lines that nearly coincide share one label. Among many lines, only the first in each place gets its number.
        const auto is_close = [&](const auto& other) { return (other.first - *middle).norm() < 16; };
        const auto close = std::find_if(numbers.begin(), numbers.end(), is_close);
        if (close != numbers.end() && lines.size() <= 20) close->second += ", " + to_text(update);
        if (close == numbers.end()) numbers.emplace_back(*middle, to_text(update));
      }
      svg_.add(R"(<g opacity="0">)", turn);
      draw_line(plane, R"(stroke="#7B1FA2" stroke-width="3")");
      svg_.text(590, 435, "update " + to_text(update), "start", R"(fill="#7B1FA2" font-size="15")");
      svg_.add("</g>");
    }
    return numbers;
  }

  void draw_mark(double x, double y, int k) {
    constexpr std::array shapes{"m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0 -9 0", "m-4 -4h8v8h-8z", "m0 -5.5l5.5 10h-11z",
                                "m0 -6l5 6l-5 6l-5 -6z"};
    svg_.add(R"(<path d="M)", x, " ", y, shapes[static_cast<std::size_t>(k) % shapes.size()],
             R"(" stroke="white" stroke-width="0.7" )", fill(k), "/>");
  }

  void draw_legend() {
    double y = 52;
    for (std::size_t k = 0; k < std::min<std::size_t>(scatter_.names.size(), 17); ++k, y += 20) {
      const bool overflows = k == 16 && scatter_.names.size() > 17;
      if (!overflows) draw_mark(598, y - 4, static_cast<int>(k));
      svg_.text(616, y, overflows ? "and " + to_text(scatter_.names.size() - k) + " more" : scatter_.names[k], "start",
                "", 18);
    }
    const auto entry = [&](std::string_view name, std::string_view style) {
      svg_.line(588, y - 4, 608, y - 4, style);
      svg_.text(616, y, name, "start");
      y += 20;
    };
    if (scatter_.boundary) entry(scatter_.boundary_name, R"(stroke="black" stroke-width="2")");
    if (!scatter_.trail.lines().empty()) entry("after that update", dashed);
    if (scatter_.margin > 0) entry("its margin", dashed);
    if (!scatter_.witness.empty()) entry("to the mean", dashed);
  }

  const plot::Scatter& scatter_;
  Axis x_;
  Axis y_;
  Svg svg_{760, 500};
};

}  // namespace perceptron::detail

namespace perceptron::plot {

inline std::string regions(const Scatter& scatter) {
  const auto is_a_point = [&](const auto& entry) { return entry.first >= 0 && entry.first < scatter.points.rows(); };
  if (scatter.points.cols() != 2 || scatter.points.rows() != std::ssize(scatter.classes) ||
      !std::all_of(scatter.witness.begin(), scatter.witness.end(), is_a_point)) {
    detail::fail("a Scatter needs two columns, a class for each point, and a witness among its points");
  }
  return detail::RegionChart(scatter).draw();
}

/// For a binary model on dense rows of two features.
template <class Model, TrainingSet Data>
std::string regions(const Model& model, const Data& data, const Trail& trail = {}) {
  using Scalar = typename Model::Scalar;
  detail::require_dimension(static_cast<Index>(data.dimension()), 2);
  Scatter scatter;
  scatter.points.resize(static_cast<Index>(data.size()), 2);
  for (Index i = 0; i < scatter.points.rows(); ++i) {
    scatter.points.row(i) << static_cast<double>(data.features(i)[0]), static_cast<double>(data.features(i)[1]);
    scatter.classes.push_back(data.label(i) > 0 ? 1 : 0);
  }
  scatter.names = {"-1", "+1"};
  scatter.predict = [&](const auto& grid) -> Vector<int> {
    return model.predict_batch(grid.template cast<Scalar>()).cwiseMax(0);
  };
  const auto take_boundary = [&](const auto& primal) {
    scatter.boundary =
        Vector<Scalar, 3>(primal.weights()[0], primal.weights()[1], primal.bias()).template cast<double>();
  };
  if constexpr (requires { model.weights(); }) {
    take_boundary(model);
  } else if constexpr (requires { requires std::convertible_to<decltype(model.kernel()), kernel::Linear>; }) {
    if (model.options().keep != Keep::Vote) take_boundary(model.to_primal());
  }
  scatter.trail = trail;
  return regions(scatter);
}

}  // namespace perceptron::plot
