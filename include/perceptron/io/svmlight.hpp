#pragma once

// The svmlight / LIBSVM format: a label, an optional qid:N, then index:value pairs, then an optional # comment.

#include "blocks.hpp"
#include "description.hpp"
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

/// NAME:number, whether NAME is an index or not.
inline bool ends_in_number(std::string_view token) {
  const std::size_t colon = token.find(':');
  return colon != npos && parse_number(token.substr(colon + 1));
}

/// Some tools weigh a row by writing label:weight or cost:weight, or group rows by sid:number.
[[noreturn]] inline void refuse_row_weight(std::string_view where, std::string_view token) {
  fail(where, shown(token),
       " is not a plain label or index:value. Row weights and groups (label:weight, cost: and sid:)",
       " are not read: remove them, and start each row with its label");
}

struct SparseEntry {
  Index index;
  double value;
};

/// index:value. where() starts a message.
template <std::invocable Where>
SparseEntry parse_entry(std::string_view token, const Where& where) {
  const std::size_t colon = token.find(':');
  const std::string_view digits = token.substr(0, colon);
  if (colon == npos || !is_digits(digits)) {
    if (digits == "cost" || digits == "sid") refuse_row_weight(where(), token);
    fail_with({where() + shown(token) + " is not index:value, and a row has one label", Remedy::FormatCsv});
  }
  const Count index = parse_number<Count>(digits).value_or(limits::features);
  if (index >= limits::features) fail(where(), "index ", shown(digits), " is past the limit of ", limits::features - 1);
  const std::optional<double> value = parse_number(token.substr(colon + 1));
  if (!value) fail(where(), "the value in ", shown(token), " is not a finite number with a decimal point");
  return {static_cast<Index>(index), *value};
}

/// Sorts the row that is being added by index.
inline void sort_last_row(SparseStore<double>& store, std::string_view where) {
  const Index start = store.starts.back();
  List<std::pair<int, double>> entries;
  for (Index at = start; at < store.columns.ssize(); ++at) entries.emplace_back(store.columns[at], store.values[at]);
  std::sort(entries.begin(), entries.end());
  for (Index at = 0; at < entries.ssize(); ++at) {
    if (at > 0 && entries[at].first == entries[at - 1].first) {
      fail(where, "index ", entries[at].first, " comes twice: keep one");
    }
    std::tie(store.columns[start + at], store.values[start + at]) = entries[at];
  }
}

class SvmlightParser {
 public:
  explicit SvmlightParser(const Description& description) : description_(&description) {}

  /// Appends the block's rows.
  void parse(const Block& block, Table& table) const {
    const char* const end = block.text.data() + block.text.size();
    Count line = block.extent.line;
    for (const char* at = block.text.data(); at < end; ++at, ++line) {
      if (std::string_view(at, end).starts_with(byte_order_mark)) at += byte_order_mark.size();
      at = skip_blanks(at);
      if (!ends_token(*at)) at = parse_row(at, end, line, table);
      while (*at != '\n') ++at;
    }
  }

 private:
  const char* parse_row(const char* at, const char* end, Count line, Table& table) const {
    Index column = 1;
    const auto where = [&] { return place(table.source, line, column); };
    const auto pass = [&](std::string_view token) {
      at = skip_blanks(at + token.size());
      ++column;
    };
    const std::string_view first = token_at(at);
    if (ends_in_number(first)) {
      const std::string_view name = first.substr(0, first.find(':'));
      if (description_->labelled || !(is_digits(name) || name == "qid")) refuse_row_weight(where(), first);
    } else {
      if (description_->labelled) {
        if (first.find(',') != npos) fail(where(), shown(first), " is several labels; a row must have one");
        if (is_missing(first)) fail(where(), "the label is missing: fill it in or delete the row");
        add_label(table, first, line, 1);
      }
      pass(first);
    }
    if (*at == 'q' && token_at(at).starts_with("qid:") && ends_in_number(token_at(at))) pass(token_at(at));

    SparseStore<double>& store = table.sparse;
    bool ascending = true;
    for (Index previous = -1; *(at = take_usual_entries(at, end, store, previous, ascending)) != '\n' && *at != '#';) {
      const std::string_view token = token_at(at);
      const Index cell = column + store.columns.ssize() - store.starts.back();
      const SparseEntry entry = parse_entry(token, [&] { return place(table.source, line, cell); });
      store.add_entry(entry.index, entry.value);
      ascending &= entry.index > std::exchange(previous, entry.index);
      at = skip_blanks(at + token.size());
    }
    if (!ascending) sort_last_row(store, place(table.source, line));
    while (store.columns.ssize() > store.starts.back() && store.columns.back() >= store.width) {
      if (description_->is_later_file) {  // A feature that training never saw weighs nothing.
        store.columns.pop_back();
        store.values.pop_back();
      } else {
        table.schema.width = store.width = store.columns.back() + 1;
      }
    }
    store.end_row();
    table.lines.push_back(line);
    return at;
  }

  /// Adds entries for as long as they have a short index and a plain value, and returns where they end.
  [[gnu::flatten, gnu::noinline]] static const char* take_usual_entries(const char* at, const char* end,
                                                                        SparseStore<double>& store, Index& previous,
                                                                        bool& ascending) {
    while (true) {
      const char* next = at;
      std::uint32_t index = 0;
      for (; is_digit(*next); ++next) index = index * 10 + static_cast<std::uint32_t>(*next - '0');
      if (next == at || next - at > 7 || *next != ':') return at;
      double value = next[1] - '0';
      // Most values are counts of one digit.
      next = is_digit(next[1]) && next[2] == ' ' ? next + 2 : parse_leading_number(next + 1, end, value);
      if (next == nullptr || !ends_token(*next)) return at;
      store.add_entry(index, value);
      ascending &= index > std::exchange(previous, index);
      at = skip_blanks(next);
    }
  }

  const Description* description_;
};

}  // namespace perceptron::detail
