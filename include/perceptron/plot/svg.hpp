#pragma once

// A page of SVG, and the axes and frames of the charts on it.

#include <bit>

#include "../core/arithmetic.hpp"
#include "../io/text.hpp"

namespace perceptron::detail {

/// A user's text as XML character data, cut to `most` characters. Bytes that are not UTF-8 and control characters would
/// make the file unreadable, so the former become U+FFFD and the latter spaces.
inline std::string xml_text(std::string_view text, std::size_t most = 60) {
  std::string out;
  for (std::size_t at = 0, count = 0; at < text.size(); ++count) {
    if (count == most) return out + "&#8230;";
    const auto byte = [&](std::size_t i) {
      return at + i < text.size() ? static_cast<unsigned char>(text[at + i]) : 0U;
    };
    const auto ones = static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(byte(0))));
    unsigned code = byte(0) & (0x7FU >> ones);
    std::size_t length = 1;
    for (; length < ones && (byte(length) & 0xC0U) == 0x80U; ++length) code = (code << 6U) | (byte(length) & 0x3FU);
    const bool valid = (ones == 0 || (length == ones && ones > 1 && code > 127)) && code >= 32 && code <= 0x10FFFF &&
                       (code < 0xD800 || code > 0xDFFF) && code != 0xFFFE && code != 0xFFFF;
    const bool plain =
        valid && code < 127 && std::string_view("<>&\"'").find(static_cast<char>(code)) == std::string_view::npos;
    out += plain ? std::string(1, static_cast<char>(code))
                 : "&#" +
                       to_text(valid       ? code
                               : code < 32 ? 32U
                                           : 0xFFFDU) +
                       ";";
    at += length;
  }
  return out;
}

class Svg {
 public:
  Svg(int width, int height) {
    add(R"(<svg xmlns="http://www.w3.org/2000/svg" width=")", width, R"(" height=")", height, R"(" viewBox="0 0 )",
        width, " ", height,
        R"(" font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>)");
  }

  /// Appends markup and numbers, as one line.
  template <class... Parts>
  void add(const Parts&... parts) {
    const auto append = [&]<class Part>(const Part& part) {
      if constexpr (std::is_arithmetic_v<Part>) {
        text_ += to_text(static_cast<double>(part), 5);
      } else {
        text_ += part;
      }
    };
    (append(parts), ...);
    text_ += '\n';
  }

  void rectangle(double x, double y, double width, double height, std::string_view style) {
    add(R"(<rect x=")", x, R"(" y=")", y, R"(" width=")", width, R"(" height=")", height, R"(" )", style, "/>");
  }

  void line(double x1, double y1, double x2, double y2, std::string_view style) {
    add(R"(<line x1=")", x1, R"(" y1=")", y1, R"(" x2=")", x2, R"(" y2=")", y2, R"(" )", style, "/>");
  }
  /// `anchor` is SVG's "start", "middle" or "end", or else "up" for vertical text or "slant" for text at 45 degrees.
  void text(double x, double y, std::string_view words, std::string_view anchor, std::string_view style = "",
            std::size_t most = 60) {
    add(R"svg(<text transform="translate()svg", x, " ", y,
        anchor == "up"      ? ") rotate(-90"
        : anchor == "slant" ? ") rotate(-45"
                            : "",
        R"svg()" text-anchor=")svg",
        anchor == "up"      ? "middle"
        : anchor == "slant" ? "end"
                            : anchor,
        R"(" )", style, ">", xml_text(words, most), "</text>");
  }

  std::string finish() { return std::move(text_ += "</svg>\n"); }

 private:
  std::string text_;
};

/// Maps a range of values to a range of pixels.
struct Axis {
  double low;
  double high;
  double from;
  double to;
  double operator()(double value) const { return from + (value - low) / (high - low) * (to - from); }

  /// About six round values; whole numbers if `whole`.
  std::vector<double> ticks(bool whole) const {
    const double power = std::pow(10.0, std::floor(std::log10((high - low) / 6)));
    const double rough = (high - low) / 6 / power;
    const double step = std::max(power * (rough < 1.5 ? 1 : rough < 3.5 ? 2 : rough < 7.5 ? 5 : 10), whole ? 1.0 : 0.0);
    std::vector<double> values;
    for (int i = 0; i < 12 && (std::ceil(low / step) + i) * step <= high; ++i) {
      values.push_back((std::ceil(low / step) + i) * step);
    }
    return values;
  }
};

inline void draw_frame(Svg& svg, const Axis& x, const Axis& y, std::string_view x_name, std::string_view y_name,
                       std::string_view title, bool whole) {
  constexpr std::string_view ink = R"(stroke="#444")";
  svg.rectangle(x.from, y.to, x.to - x.from, y.from - y.to, R"(fill="none" stroke="#444")");
  for (const double tick : x.ticks(whole)) {
    svg.line(x(tick), y.from, x(tick), y.from + 5, ink);
    svg.text(x(tick), y.from + 19, to_text(tick, 7), "middle");
  }
  for (const double tick : y.ticks(whole)) {
    svg.line(x.from - 5, y(tick), x.from, y(tick), ink);
    svg.text(x.from - 8, y(tick) + 4, to_text(tick, 7), "end");
  }
  svg.text((x.from + x.to) / 2, y.from + 42, x_name, "middle");
  svg.text(x.from - 66, (y.from + y.to) / 2, y_name, "up");
  svg.text((x.from + x.to) / 2, y.to - 14, title, "middle", R"(font-size="15")");
}

}  // namespace perceptron::detail
