#pragma once

#include "feature.hpp"

namespace perceptron::feature {

/// A column of dates becomes what recurs: its month, its weekday and its hour, each with one feature a value, and a
/// feature for being missing. The date itself would only let the model learn the training days by heart.
struct Calendar {
  static constexpr std::string_view kind = "date";
  static constexpr Role role = Role::Date;

  enum Part : std::size_t { Month, Weekday, Hour, Missing };
  static constexpr std::array<Index, 4> sizes{12, 7, 24, 1};
  using Parts = std::array<Index, 4>;

  /// A part that never varied in training is left out. It would act as a second bias, which later rows would lack.
  std::array<bool, 4> used{};

  /// Each counts from 0, weekdays from Monday, and is -1 where the date does not have it.
  static Parts parts_of(const std::optional<DateTime>& date) {
    if (!date) return {-1, -1, -1, 0};
    const auto day = std::chrono::floor<std::chrono::days>(*date);
    return {static_cast<unsigned>(std::chrono::year_month_day(day).month()) - 1,
            std::chrono::weekday(day).iso_encoding() - 1,
            static_cast<Index>(std::chrono::floor<std::chrono::hours>(*date - day).count()), -1};
  }

  struct Survey {
    Count missing = 0;
    std::optional<Parts> first{};
    std::array<bool, 4> varies{};

    Observe observer(const Table& table, const Column& column) {
      return [this, &cells = table.dates(column)](Rows rows) {
        for (const int row : rows) {
          if (!cells[row]) {
            ++missing;
            continue;
          }
          const Parts parts = parts_of(cells[row]);
          if (!first) first = parts;
          for (const Part part : {Month, Weekday, Hour}) varies[part] = varies[part] || parts[part] != (*first)[part];
        }
      };
    }

    Calendar fit(Column& /*column*/, const Recipe& /*recipe*/) const {
      return {{varies[Month], varies[Weekday], varies[Hour], missing > 0 && first}};
    }
  };

  static std::optional<Survey> survey(const Recipe& /*recipe*/) { return Survey{}; }

  /// Where a part's features start.
  Index first_of(std::size_t part) const {
    Index first = 0;
    for (std::size_t before = 0; before < part; ++before) first += used[before] ? sizes[before] : 0;
    return first;
  }
  Index size() const { return first_of(sizes.size()); }
  static Index filled() { return 1; }
  static Scaling scaling() { return Scaling::None; }

  void put(const std::optional<DateTime>& date, std::size_t at, const Sink& sink) const {
    const Parts parts = parts_of(date);
    for (const Part part : {Month, Weekday, Hour, Missing}) {
      if (used[part] && parts[part] >= 0) sink.put(at, first_of(part) + parts[part], 1);
    }
  }

  Encode encoder(const Table& table, const Column& column) const {
    return [this, &cells = table.dates(column)](Rows rows, const Sink& sink) {
      for (std::size_t at = 0; at < rows.size(); ++at) put(cells[rows[at]], at, sink);
    };
  }

  bool encode(Values values, const Column& column, const Sink& sink) const {
    put(detail::read_value<std::optional<DateTime>>(values[0], column), 0, sink);
    return true;
  }

  std::string name(const Column& column, Index feature) const {
    const auto within = [&](Part part) { return static_cast<std::size_t>(feature - first_of(part)); };
    if (feature < first_of(Weekday)) return detail::joined(column.name, " in ", detail::month_names[within(Month)]);
    if (feature < first_of(Hour)) return detail::joined(column.name, " on ", detail::weekday_names[within(Weekday)]);
    if (feature < first_of(Missing)) return detail::joined(column.name, " at ", within(Hour), ":00");
    return column.name + " is missing";
  }
  static double typical(Index /*feature*/) { return 1; }

  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self, Matching /*matching*/) {
    archive.field("month-weekday-hour-missing", self.used[Month], self.used[Weekday], self.used[Hour],
                  self.used[Missing]);
  }

  std::string export_to(Source& source, Index column) const {
    constexpr std::array<std::string_view, 4> arrays{"first_month", "first_weekday", "first_hour", "no_date"};
    for (const Part part : {Month, Weekday, Hour, Missing}) {
      source.set(arrays[part], column, used[part] ? first_of(part) : -1);
    }
    source.define(R"(
// The value to pass in a column of dates, with the month and the day from 1. The weekday is by Zeller's congruence.
static inline double date(long year, int month, int day, int hour) {
  const long y = month < 3 ? year - 1 : year, m = month < 3 ? month + 12 : month;
  const long weekday = (day + 13 * (m + 1) / 5 + y + y / 4 - y / 100 + y / 400 + 5) % 7;
  return (double)(((month - 1) * 7 + weekday) * 24 + hour);
}

static inline void put_date(Sink* to, int j, double value) {
  const int first = first_feature[j];
  if (value >= 0 && value < 12 * 7 * 24) {
    const int parts = (int)value;
    if (first_month[j] >= 0) put(to, first + first_month[j] + parts / (7 * 24), 1);
    if (first_weekday[j] >= 0) put(to, first + first_weekday[j] + parts / 24 % 7, 1);
    if (first_hour[j] >= 0) put(to, first + first_hour[j] + parts % 24, 1);
  } else if (no_date[j] >= 0) {
    put(to, first + no_date[j], 1);
  }
}
)");
    source.offer("double", "date", "long year, int month, int day, int hour = 0", "date(year, month, day, hour)");
    return "put_date(to, j, values[j]);";
  }
};

}  // namespace perceptron::feature
