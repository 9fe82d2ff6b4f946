#pragma once

// Free text as tokens: a run of letters or digits, one other sign, or one character of a script that is written without
// spaces. Tokens are spelt as in the file. A model decides which spellings are one word.

#include <span>

#include "vocabulary.hpp"

namespace perceptron {
namespace detail {

struct Character {
  enum Kind : char {
    Space,
    Capital,
    Letter,  ///< any other, also of a script without case
    Digit,
    Unspaced,  ///< a letter of Chinese, Japanese, Thai, Lao, Burmese or Khmer
    Mark,      ///< such as an accent, which belongs to the character before it
    Sign,
  };
  Kind kind;
  std::size_t bytes = 1;

  bool is_in_word() const { return kind == Capital || kind == Letter || kind == Digit; }
};

/// A byte that is not UTF-8 counts as a letter, which is what it usually is in an older encoding.
inline Character first_character_beyond_ascii(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  if (length < 1) return {Character::Letter};
  const auto bytes = static_cast<std::size_t>(length);
  const auto within = [code](int low, int high) { return code >= low && code <= high; };
  const utf8proc_category_t category = utf8proc_category(code);
  const auto among = [category](int low, int high) { return category >= low && category <= high; };
  constexpr int zero_width_space = 0x200B;
  if (among(UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_CC) || code == zero_width_space) return {Character::Space, bytes};
  // The last two are the voicing marks of half-width kana.
  if (among(UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_ME) || category == UTF8PROC_CATEGORY_CF || within(0xFF9E, 0xFF9F)) {
    return {Character::Mark, bytes};
  }
  if (among(UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO)) return {Character::Digit, bytes};
  if (!among(UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO)) return {Character::Sign, bytes};
  const bool unspaced = within(0x2E80, 0x9FFF) || within(0xE00, 0xEFF) || within(0x1000, 0x109F) ||
                        within(0x1780, 0x17FF) || within(0xF900, 0xFAFF) || within(0xFF66, 0xFF9D) ||
                        within(0x20000, 0x3FFFF);
  return {unspaced                           ? Character::Unspaced
          : category == UTF8PROC_CATEGORY_LU ? Character::Capital
                                             : Character::Letter,
          bytes};
}

/// The end of the text is a space.
inline Character first_character(std::string_view text) {
  const char c = text.empty() ? ' ' : text[0];
  if (c >= 'a' && c <= 'z') return {Character::Letter};
  if (!is_ascii(c)) return first_character_beyond_ascii(text);
  return {c <= ' '       ? Character::Space
          : is_letter(c) ? Character::Capital
          : is_digit(c)  ? Character::Digit
                         : Character::Sign};
}

template <std::invocable<std::string_view> Visit>
void for_each_token(std::string_view text, const Visit& visit) {
  constexpr std::size_t longest = 100;  // bytes; a longer run is cut
  for (Character next = first_character(text); !text.empty();) {
    const Character first = next;
    std::size_t length = 0;
    do {
      length += next.bytes;
      next = first_character(text.substr(length));
    } while (length < longest && (next.kind == Character::Mark || (first.is_in_word() && next.is_in_word())));
    const std::string_view token = text.substr(0, length);
    // Phones and word processors curl the apostrophe, and no normal form undoes that.
    if (first.kind != Character::Space) visit(token == "’" ? "'" : token);
    text.remove_prefix(length);
  }
}

}  // namespace detail

/// The cells of a column of free text, each as its tokens.
struct Texts {
  Vocabulary spellings{Matching::Exact};
  List<int> ids{};        ///< into `spellings`, for every token of every row
  List<Index> starts{0};  ///< where each row's tokens start in `ids`, and then where the last row ends

  std::span<const int> operator[](Index row) const { return {ids.data() + starts[row], ids.data() + starts[row + 1]}; }

  void add_row() { starts.push_back(ids.ssize()); }
  void drop_last_row() {
    starts.pop_back();
    ids.resize(starts.back());
  }
  /// These two add to the last row.
  void add_token(std::string_view token) {
    ids.push_back(spellings.add(token));
    ++starts.back();
  }
  void add_text(std::string_view text) {
    detail::for_each_token(text, [&](std::string_view token) { add_token(token); });
  }

  void append(const Texts& other) {
    const List<int> numbers = spellings.merge(other.spellings);
    for (Index row = 1; row < other.starts.ssize(); ++row) starts.push_back(ids.ssize() + other.starts[row]);
    for (const int id : other.ids) ids.push_back(numbers[id]);
  }
  void clear() {
    spellings.clear();
    ids.clear();
    starts.resize(1);
  }
};

}  // namespace perceptron
