#pragma once

// The syntax of a model file: one field a line, a key and then its values. Saver and Loader have the same methods, so
// that one function lists a model's fields for both.

#include "input.hpp"
#include "vocabulary.hpp"

namespace perceptron::detail {

inline constexpr std::string_view file_magic = "perceptron-model";
inline constexpr int file_version = 3;

class Saver {
 public:
  static constexpr bool loading = false;
  Saver() : text_(std::string(file_magic) + " " + to_text(file_version)) {}
  static int version() { return file_version; }

  template <class... Values>
  void field(std::string_view key, const Values&... values) {
    (text_ += '\n') += key;
    (value(values), ...);
  }

  template <class Value>
  void value(const Value& value) {
    text_ += ' ';
    if constexpr (std::same_as<Value, std::string>) {
      text_ += escaped(value);
    } else {
      text_ += to_text(+value);
    }
  }

  /// An enumeration, or any small number, by name.
  template <class Choice>
  void choice(std::string_view key, Choice chosen, Words names) {
    field(key);
    (text_ += ' ') += std::data(names)[static_cast<std::size_t>(chosen)];
  }

  /// The length of a list whose items follow.
  template <class Items>
  void count(std::string_view key, const Items& items) {
    field(key, std::ssize(items));
  }

  /// A length and then that many values.
  template <class Items>
  void list(std::string_view key, const Items& items) {
    count(key, items);
    for (const auto& item : items) value(item);
  }

  void list(std::string_view key, const Vocabulary& names) { list(key, names.names()); }
  void list(std::string_view key, const Numbering<std::string>& names) { list(key, names.keys()); }

  /// Numbers whose count is known: all of them, or index and value of those that are not 0, whichever is shorter.
  template <Real Scalar>
  void numbers(std::string_view key, const Scalar* values, Index size) {
    const auto stored = [](Scalar x) { return x != 0 || std::signbit(x); };
    const Index non_zeros = std::count_if(values, values + size, stored);
    const bool sparse = 4 * non_zeros < size;
    choice(key, sparse, {"dense", "sparse"});
    value(sparse ? non_zeros : size);
    for (Index i = 0; i < size; ++i) {
      if (sparse && stored(values[i])) value(i);
      if (!sparse || stored(values[i])) value(values[i]);
    }
  }

  static void require(bool /*holds*/, std::string_view /*what*/) {}
  std::string finish() { return std::move(text_ += "\nend\n"); }

 private:
  std::string text_;
};

class Loader {
 public:
  static constexpr bool loading = true;

  explicit Loader(const Input& input) : source_(input.name()) {
    if (input.bytes() >= 0) input.seek(0);
    input.read(text_, file_magic.size());
    if (text_ != file_magic) fail(source_, " is not a perceptron model file");
    const auto expected = static_cast<std::size_t>(std::max<Count>(input.bytes(), 4096));
    while (input.read(text_, std::max(text_.size(), expected))) continue;
    at_ = file_magic.size();
    value(version_);
    if (version_ > file_version) {
      fail(source_, " has format version ", version_, ", which needs a newer perceptron than this one");
    }
    require(version_ >= 1, "there is no such format version");
    if (!text_.ends_with("\nend\n") && !text_.ends_with("\nend\r\n")) {
      fail(source_, " is cut short: its last line is not \"end\"");
    }
  }

  const std::string& source() const { return source_; }
  int version() const { return version_; }

  template <class... Values>
  void field(std::string_view key, Values&... values) {
    require(token().empty(), "there are more values than expected");
    require(at_ + 1 < text_.size(), "the file ends early");
    ++at_;
    ++line_;
    if (const std::string_view found = token(); found != key) {
      damaged("expected ", shown(key), " but found ", shown(found));
    }
    (value(values), ...);
  }

  template <class Value>
  void value(Value& value) {
    if constexpr (std::same_as<Value, std::string>) {
      value = quoted();
    } else if constexpr (std::same_as<Value, bool>) {
      const std::string_view text = token();
      require(text == "0" || text == "1", "expected 0 or 1");
      value = text == "1";
    } else {
      if (take_plain(value)) return;
      const std::string_view text = token();
      const std::optional<Value> number = parse_number<Value>(text);
      if (!number) damaged("expected a number but found ", shown(text));
      value = *number;
    }
  }

  template <class Choice>
  void choice(std::string_view key, Choice& chosen, Words names) {
    field(key);
    const std::string_view name = token();
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) damaged(shown(name), " is not a known ", key);
    chosen = static_cast<Choice>(found - names.begin());
  }

  /// Each item takes some text, so a false count cannot ask for much memory.
  template <class Items>
  void count(std::string_view key, Items& items) {
    Index size = 0;
    field(key, size);
    require(size >= 0 && static_cast<std::size_t>(size) <= (text_.size() - at_) / 2,
            "the count is larger than the file");
    items.clear();
    items.resize(static_cast<std::size_t>(size));
  }

  template <class Items>
  void list(std::string_view key, Items& items) {
    count(key, items);
    for (auto& item : items) value(item);
  }

  /// `names` must be empty, and have the Matching of the model.
  template <class Names>
  requires std::same_as<Names, Vocabulary> || std::same_as<Names, Numbering<std::string>>
  void list(std::string_view key, Names& names) {
    std::vector<std::string> spellings;
    list(key, spellings);
    if constexpr (requires { names.reserve(0); }) names.reserve(std::ssize(spellings));
    for (std::size_t at = 0; at < spellings.size(); ++at) {
      if constexpr (requires { names.prefetch(""); }) names.prefetch(spellings[std::min(at + 8, spellings.size() - 1)]);
      names.add(spellings[at]);
    }
    require(names.size() == std::ssize(spellings), "a name comes twice");
  }

  /// `values` must be zeros.
  template <Real Scalar>
  void numbers(std::string_view key, Scalar* values, Index size) {
    bool sparse = false;
    Index stored = 0;
    choice(key, sparse, {"dense", "sparse"});
    value(stored);
    require(sparse ? stored >= 0 && stored <= size : stored == size, "the count does not fit the model's shape");
    for (Index i = 0, previous = -1; i < stored; ++i) {
      Index index = i;
      if (sparse) value(index);
      require(index > previous && index < size, "an index is out of order or out of range");
      value(values[previous = index]);
    }
  }

  void require(bool holds, std::string_view what) const {
    if (!holds) damaged(what);
  }

  void finish() {
    field("end");
    require(token().empty() && at_ + 1 == text_.size(), "text follows the end");
  }

 private:
  template <class... Parts>
  [[noreturn]] void damaged(const Parts&... parts) const {
    fail(source_, ", line ", line_, ": the model file is damaged: ", parts...);
  }

  /// Takes a number that stands between two spaces, as nearly all of a large file do, in one pass over its digits.
  template <class Number>
  bool take_plain(Number& number) {
    if (text_[at_] != ' ') return false;
    const char* const last = text_.data() + text_.size();
    const char* end = text_.data() + at_ + 1;
    if constexpr (std::integral<Number>) {
      const auto result = std::from_chars(end, last, number);
      end = result.ec == std::errc{} ? result.ptr : nullptr;
    } else if constexpr (!std::same_as<Number, long double>) {
      end = parse_leading_number(end, last, number);
    } else {
      return false;
    }
    if (end == nullptr || *end != ' ') return false;
    at_ = static_cast<std::size_t>(end - text_.data());
    return true;
  }

  /// The next word of this line; empty at its end.
  std::string_view token() {
    while (at_ < text_.size() && is_blank(text_[at_])) ++at_;
    const std::size_t first = at_;
    while (at_ < text_.size() && !is_blank(text_[at_]) && text_[at_] != '\n') ++at_;
    return std::string_view(text_).substr(first, at_ - first);
  }

  /// Undoes `escaped`.
  std::string quoted() {
    require(text_[at_] == ' ' && text_[at_ + 1] == '"', "expected text in quotes");
    std::size_t close = at_ + 2;
    while (text_[close] != '"' && text_[close] != '\n') ++close;  // The file ends with a newline.
    require(text_[close] == '"', "expected text in quotes");
    std::string text;
    for (at_ += 2; at_ < close; ++at_) {
      auto byte = static_cast<unsigned char>(text_[at_]);
      if (byte == '\\') {
        const char* digits = text_.data() + at_ + 1;
        require(at_ + 3 < close && std::from_chars(digits, digits + 3, byte, 8).ptr == digits + 3,
                "expected three octal digits");
        at_ += 3;
      }
      text += static_cast<char>(byte);
    }
    ++at_;
    return text;
  }

  std::string source_;
  std::string text_;
  std::size_t at_ = 0;
  Count line_ = 1;
  int version_ = 0;
};

}  // namespace perceptron::detail
