#pragma once

// Dates in ISO form and as spreadsheets write them.

#include <chrono>
#include <span>

#include "number.hpp"

namespace perceptron {

/// A day and a time as the clock showed them. A time zone is read and dropped, since habits follow the local clock.
using DateTime = std::chrono::sys_seconds;

namespace detail {

/// 01/02/2024 is two dates. Most forms are the same date either way, and 31/01/2024 can be read one way only.
struct WrittenDate {
  std::optional<DateTime> day_first;
  std::optional<DateTime> month_first;
  explicit operator bool() const { return day_first || month_first; }
};

inline std::optional<DateTime> date_of(int year, int month, int day, int second = 0) {
  if (month > 12 || day > 31) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  return date.ok() ? std::optional(std::chrono::sys_days(date) + std::chrono::seconds(second)) : std::nullopt;
}

/// The place, from 1, of the name that `word` spells or abbreviates to three letters or more; 0 if there is none.
inline int place_among(std::string_view word, std::span<const std::string_view> names) {
  const auto found = std::find_if(names.begin(), names.end(), [&](std::string_view name) {
    return word.size() >= 3 && same_but_for_case(word, name.substr(0, word.size()));
  });
  return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

inline constexpr std::array<std::string_view, 12> month_names{"January",   "February", "March",    "April",
                                                              "May",       "June",     "July",     "August",
                                                              "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> weekday_names{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                               "Friday", "Saturday", "Sunday"};

/// One of the three parts of a date: up to four digits, or the name of a month.
struct DatePart {
  int value = 0;
  std::size_t digits = 0;
  bool is_name() const { return digits == 0 && value > 0; }
  bool is_short() const { return digits == 1 || digits == 2; }
  bool is_year() const { return digits == 2 || digits == 4; }
  /// Two digits are a year from 1969 to 2068, as in POSIX.
  int year() const { return digits == 4 ? value : value + (value < 69 ? 2000 : 1900); }
};

inline DatePart take_date_part(std::string_view& text) {
  const std::string_view digits = take_while(text, is_digit);
  if (digits.empty()) return {place_among(take_while(text, is_letter), month_names), 0};
  DatePart part{0, digits.size()};
  for (const char digit : digits.substr(0, 4)) part.value = 10 * part.value + (digit - '0');
  if (!text.empty() && is_letter(text[0]) && is_one_of(text.substr(0, 2), {"st", "nd", "rd", "th"})) {
    text.remove_prefix(2);
  }
  return part;
}

inline std::string_view take_date_separator(std::string_view& text) {
  if (!text.empty() && !is_ascii(text[0]) && (take(text, "年") || take(text, "月") || take(text, "日"))) return "/";
  return take_while(text, [](char c) { return c == '-' || c == '/' || c == '.' || c == ',' || c == ' '; });
}

/// The seconds since midnight in what follows a date, such as "T09:30:00.5+01:00" or " 9:30 PM", if that is a time.
inline std::optional<int> parse_time(std::string_view text) {
  take_date_separator(text);
  text = trimmed(text);
  if (text.empty()) return 0;
  take(text, "T");
  const DatePart hour = take_date_part(text);
  const DatePart minute = take(text, ":") ? take_date_part(text) : DatePart{};
  const DatePart second = take(text, ":") ? take_date_part(text) : DatePart{0, 2};
  if (take(text, ".") || take(text, ",")) take_while(text, is_digit);
  if (!hour.is_short() || minute.digits != 2 || second.digits != 2) return std::nullopt;
  if (hour.value > 24 || minute.value > 59 || second.value > 60) return std::nullopt;
  int hours = hour.value;
  if (!text.empty()) {
    take(text, "\u202F");
    text = trimmed(text);
    if (is_one_of(text.substr(0, 2), {"am", "pm"})) {
      hours = hours % 12 + (lower_case(text[0]) == 'p' ? 12 : 0);
      text = trimmed(text.substr(2));
    }
    const bool names_zone = take_while(text, is_letter).size() <= 4;
    text = trimmed(text);
    if (take(text, "+") || take(text, "-")) take_while(text, [](char c) { return is_digit(c) || c == ':'; });
    if (!names_zone || !text.empty()) return std::nullopt;
  }
  return (hours * 60 + minute.value) * 60 + second.value;
}

/// 2024-01-31, 2024/1/31, 31/01/2024, 1/31/24, 31.01.2024, 31-Jan-24 or Wed, January 31, 2024, each with any time.
[[gnu::flatten]] inline WrittenDate parse_date(std::string_view text) {
  if (text.size() < 6) return {};
  if (std::string_view rest = text; !is_digit(text[0]) && place_among(take_while(rest, is_letter), weekday_names) > 0) {
    take_date_separator(text = rest);
  }
  const DatePart a = take_date_part(text);
  if (a.value == 0) return {};
  const std::string_view separator = take_date_separator(text);
  const DatePart b = take_date_part(text);
  const bool alike =
      take_date_separator(text) == separator && separator.size() == 1 && separator != " " && separator != ",";
  const DatePart c = take_date_part(text);
  const std::optional<int> time = parse_time(text);
  if (!time) return {};
  const auto certain = [&](const DatePart& year, const DatePart& month, const DatePart& day) {
    const auto date =
        year.is_year() && day.is_short() ? date_of(year.year(), month.value, day.value, *time) : std::nullopt;
    return WrittenDate{date, date};
  };
  if (a.digits == 4 && (b.is_name() || (b.is_short() && alike))) return certain(a, b, c);
  if (a.is_name()) return certain(c, a, b);
  if (b.is_name()) return certain(c, b, a);
  const bool is_version = separator == "." && c.digits == 2 && a.digits + b.digits < 4;  // such as 1.2.10
  if (!alike || !a.is_short() || !b.is_short() || is_version) return {};
  return {certain(c, b, a).day_first, certain(c, a, b).day_first};
}

/// Text that `parse_date` reads back in one way only; empty for a missing date.
inline std::string date_text(const std::optional<DateTime>& date) {
  if (!date) return "";
  const auto midnight = std::chrono::floor<std::chrono::days>(*date);
  const std::chrono::year_month_day day(midnight);
  const std::chrono::hh_mm_ss time(*date - midnight);
  const auto two = [](Count number) { return to_text(100 + number).substr(1); };
  const int year = static_cast<int>(day.year());
  return joined(two(year / 100), two(year % 100), "-", two(static_cast<unsigned>(day.month())), "-",
                two(static_cast<unsigned>(day.day())), " ", two(time.hours().count()), ":", two(time.minutes().count()),
                ":", two(time.seconds().count()));
}

/// A date that was saved as a number: 20240131, or a spreadsheet's count of days, for the years 1950 to 2099.
inline std::optional<DateTime> date_from_number(double number) {
  constexpr double day_count_of_1970 = 25569;
  if (number >= 18264 && number < 73051) {
    return DateTime(std::chrono::seconds(std::llround((number - day_count_of_1970) * 86400)));
  }
  if (!(number >= 1e7 && number < 1e8 && is_whole(number))) return std::nullopt;
  const int digits = static_cast<int>(number);
  return date_of(digits / 10000, digits / 100 % 100, digits % 100);
}

}  // namespace detail
}  // namespace perceptron
