#pragma once

// The svmlight / LIBSVM format: a label, an optional qid:N, then index:value pairs, then an optional # comment.

#include "input.hpp"
#include "table.hpp"

namespace perceptron::detail {

inline bool ends_token(char c) { return is_blank(c) || c == '\n' || c == '#'; }

inline const char* skip_blanks(const char* at) {
  while (is_blank(*at)) ++at;
  return at;
}

inline std::string_view token_at(const char* at) {
  const char* end = at;
  while (!ends_token(*end)) ++end;
  return {at, end};
}

inline bool is_pair(std::string_view token) {
  const std::size_t colon = token.find(':');
  return colon != npos && (token.starts_with("qid:") || parse_number<std::uint64_t>(token.substr(0, colon))) &&
         parse_number(token.substr(colon + 1));
}

/// Whether any of the first lines has nothing but index:value pairs after its first token.
inline bool looks_like_svmlight(std::string_view text) {
  std::size_t start = 0;
  for (int line = 0; line < 1000 && start < text.size(); ++line, start = text.find('\n', start) + 1) {
    std::string_view token = token_at(skip_blanks(text.data() + start));
    int pairs = is_pair(token) ? 1 : 0;
    while (is_pair(token = token_at(skip_blanks(token.data() + token.size())))) ++pairs;
    if (pairs > 0 && token.empty()) return true;
  }
  return false;
}

class SvmlightParser {
 public:
  explicit SvmlightParser(const ReadOptions& options)
      : labelled_(options.labelled), fixed_width_(options.like.has_value()) {
    if (!options.label.empty() || !options.ignore.empty() || !options.text.empty()) {
      fail("an svmlight file has no columns to name: leave out --label, --ignore and --text");
    }
  }

  /// Appends the block's rows.
  void parse(const Block& block, Table& table) const {
    const char* const end = block.text.data() + block.text.size();
    Count line = block.extent.line;
    for (const char* at = block.text.data(); at < end; ++at, ++line) {
      at = skip_blanks(at);
      if (!ends_token(*at)) at = parse_row(at, line, table);
      while (*at != '\n') ++at;
    }
  }

 private:
  struct Entry {
    Index index;
    double value;
    const char* end;
  };

  const char* parse_row(const char* at, Count line, Table& table) const {
    const std::string_view first = token_at(at);
    const bool has_label = !is_pair(first);
    if (labelled_) {
      if (first.find(',') != npos) {
        fail_at(table.source, line, 1, shown(first), " is several labels; a row must have one");
      }
      add_label(table, has_label ? first : "", line, 1);
    }
    if (has_label) at = skip_blanks(at + first.size());
    Index column = has_label ? 2 : 1;
    if (*at == 'q' && is_pair(token_at(at))) {
      at = skip_blanks(at + token_at(at).size());
      ++column;
    }

    SparseStore<double>& store = table.sparse;
    Index previous = -1;
    bool ascending = true;
    for (; *at != '\n' && *at != '#'; ++column) {
      Entry entry = short_entry(at);
      if (entry.end == nullptr) entry = any_entry(token_at(at), table.source, line, column);
      store.add_entry(entry.index, entry.value);
      ascending &= entry.index > previous;
      previous = entry.index;
      at = skip_blanks(entry.end);
    }
    if (!ascending) sort_row(table, line);
    while (store.columns.count() > store.starts.back() && store.columns.back() >= table.dimension()) {
      if (fixed_width_) {  // a feature that training never saw weighs nothing
        store.columns.pop_back();
        store.values.pop_back();
      } else {
        table.set_width(store.columns.back() + 1);
      }
    }
    store.end_row();
    table.lines.push_back(line);
    return at;
  }

  /// The usual case. `end` is null for any other.
  EIGEN_ALWAYS_INLINE static Entry short_entry(const char* at) {
    Entry entry{0, 0, nullptr};
    const char* const first = at;
    std::uint32_t index = 0;
    for (; is_digit(*at); ++at) index = index * 10 + static_cast<std::uint32_t>(*at - '0');
    if (at == first || at - first > 7 || *at != ':') return entry;
    entry.index = static_cast<Index>(index);
    if (is_digit(at[1]) && at[2] == ' ') return {entry.index, static_cast<double>(at[1] - '0'), at + 2};
    at = parse_short(at + 1, entry.value);
    if (at != nullptr && ends_token(*at)) entry.end = at;
    return entry;
  }

  static Entry any_entry(std::string_view token, std::string_view source, Count line, Index column) {
    const std::size_t colon = token.find(':');
    const std::string_view digits = token.substr(0, colon);
    if (colon == npos || digits.empty() || !std::all_of(digits.begin(), digits.end(), is_digit)) {
      fail_at(source, line, column, shown(token),
              " is not index:value; a row has one label, and a table needs --format csv");
    }
    const Count index = parse_number<Count>(digits).value_or(limits::features);
    if (index >= limits::features) {
      fail_at(source, line, column, "index ", shown(digits), " is past the limit of ", limits::features - 1);
    }
    const std::optional<double> value = parse_number(token.substr(colon + 1));
    if (!value) {
      fail_at(source, line, column, "the value in ", shown(token), " is not a finite number with a decimal point");
    }
    return {static_cast<Index>(index), *value, token.data() + token.size()};
  }

  static void sort_row(Table& table, Count line) {
    SparseStore<double>& store = table.sparse;
    const Index start = store.starts.back();
    List<std::pair<int, double>> entries;
    for (Index at = start; at < store.columns.count(); ++at) entries.emplace_back(store.columns[at], store.values[at]);
    std::sort(entries.begin(), entries.end());
    for (Index at = 0; at < entries.count(); ++at) {
      if (at > 0 && entries[at].first == entries[at - 1].first) {
        fail_at(table.source, line, 0, "index ", entries[at].first, " comes twice: keep one");
      }
      std::tie(store.columns[start + at], store.values[start + at]) = entries[at];
    }
  }

  bool labelled_;
  bool fixed_width_;
};

}  // namespace perceptron::detail
