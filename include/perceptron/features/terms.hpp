#pragma once

// What a text is learnt from: its words, each pair of neighbours, and the pieces of each word.

#include "../io/tokens.hpp"

namespace perceptron::feature {

/// The terms that are known. Those of each kind are numbered from 0, and all together, in the order in which they were
/// added, are the features.
struct Terms {
  enum Kind : std::size_t { Word, Piece, Pair };
  static constexpr std::array<Kind, 3> kinds{Word, Piece, Pair};
  /// The word before the first.
  static constexpr int start = -1;

  detail::Numbering<std::string> words{};    ///< tokens in Unicode's form NFKC, without letter case
  detail::Numbering<std::string> pieces{};   ///< four characters in a row of "<word>", if the word has at least three
  detail::Numbering<std::uint64_t> pairs{};  ///< by `pair_of` the numbers of two words
  std::array<List<int>, 3> features{};       ///< for each kind, the feature of each number

  static std::uint64_t pair_of(int first, int second) {
    return static_cast<std::uint64_t>(first - start) << 32U | static_cast<std::uint64_t>(second);
  }
  static int first_of(std::uint64_t pair) { return static_cast<int>(pair >> 32U) + start; }
  static int second_of(std::uint64_t pair) { return static_cast<int>(pair & 0xFFFFFFFFU); }

  Index size() const { return features[Word].ssize() + features[Piece].ssize() + features[Pair].ssize(); }

  /// Gives the next number of this kind its feature.
  void add_feature(Kind of) { features[of].push_back(static_cast<int>(size())); }

  /// The kind of a feature's term, and its number.
  std::pair<Kind, Index> term_of(Index feature) const {
    for (const Kind of : {Word, Piece}) {
      const auto found = std::lower_bound(features[of].begin(), features[of].end(), feature);
      if (found != features[of].end() && *found == feature) return {of, found - features[of].begin()};
    }
    return {Pair, std::lower_bound(features[Pair].begin(), features[Pair].end(), feature) - features[Pair].begin()};
  }

  /// A word or a pair as it would be written, or a piece.
  std::string name(Index feature) const {
    const auto [of, number] = term_of(feature);
    if (of != Pair) return (of == Word ? words : pieces).keys()[number];
    const std::uint64_t pair = pairs.keys()[number];
    const std::string& second = words.keys()[second_of(pair)];
    if (first_of(pair) == start) return "^ " + second;
    const std::string& first = words.keys()[first_of(pair)];
    const bool spaced = detail::first_character(first).is_in_word() && detail::first_character(second).is_in_word();
    return first + (spaced ? " " : "") + second;
  }

  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self) {
    archive.list("words", self.words);
    archive.list("pieces", self.pieces);
    List<int> words_of_pairs;
    for (const std::uint64_t pair : self.pairs.keys()) {
      words_of_pairs.push_back(first_of(pair));
      words_of_pairs.push_back(second_of(pair));
    }
    archive.list("pairs", words_of_pairs);
    List<Index> lengths = self.runs();
    archive.list("runs", lengths);
    if constexpr (Archive::loading) {
      self.pairs.reserve(words_of_pairs.ssize() / 2);
      for (Index at = 0; at + 1 < words_of_pairs.ssize(); at += 2) {
        const int first = words_of_pairs[at];
        const int second = words_of_pairs[at + 1];
        archive.require(first >= start && second >= 0 && std::max(first, second) < self.words.size(),
                        "a pair has no such word");
        self.pairs.add(pair_of(first, second));
      }
      std::array<Index, 3> left{self.words.size(), self.pieces.size(), self.pairs.size()};
      for (std::size_t run = 0; const Index length : lengths) {
        const Kind of = kinds[run++ % kinds.size()];
        archive.require(length >= 0 && (left[of] -= length) >= 0, "the runs do not fit the terms");
        for (Index i = 0; i < length; ++i) self.add_feature(of);
      }
      archive.require(left == std::array<Index, 3>{}, "the runs do not fit the terms");
    }
  }

 private:
  /// The order of the features: so many words, so many pieces, so many pairs, and again.
  List<Index> runs() const {
    List<Index> lengths;
    std::array<Index, 3> taken{};
    for (Index feature = 0; feature < size();) {
      for (const Kind of : kinds) {
        const Index first = feature;
        for (Index& at = taken[of]; at < features[of].ssize() && features[of][at] == feature; ++at) ++feature;
        lengths.push_back(feature - first);
      }
    }
    return lengths;
  }
};

/// Terms, or const Terms.
template <class T>
concept KnownTerms = std::same_as<const T, const Terms>;

/// Lists the feature of each term of a text, as often as it occurs. To Terms that are not const, it adds the new.
///
/// The time goes on waiting for memory. So each step is taken for the whole text, and asks for what the next will read.
class TermFinder {
 public:
  /// The most terms of each kind, so that a stream takes bounded memory however long it is.
  static constexpr Index most_terms = Index{1} << 21U;

  Index room = limits::features;  ///< how many more terms it may add

  /// The work on a word is done once for each of its spellings, so every call must have the same terms and texts.
  template <KnownTerms Known>
  List<int>& find(Known& terms, const Texts& texts, Index row) {
    spellings_.resize(texts.spellings.size());
    for (const int id : texts[row]) detail::simd::prefetch(&spellings_[id]);
    tokens_.clear();
    for (const int id : texts[row]) {
      if (spellings_[id].word == not_looked_up) spellings_[id] = look_up(terms, texts.spellings[id]);
      tokens_.push_back(spellings_[id]);
    }
    return features_of_tokens(terms);
  }

  /// For a text that comes alone.
  template <KnownTerms Known>
  List<int>& find(Known& terms, std::string_view text) {
    spellings_.clear();
    of_words_.clear();
    tokens_.clear();
    detail::for_each_token(text, [&](std::string_view token) { tokens_.push_back(look_up(terms, token)); });
    return features_of_tokens(terms);
  }

 private:
  static constexpr int unknown = -2;
  static constexpr int not_looked_up = -3;

  /// A word's number, and where `of_words_` has its feature and those of its pieces.
  struct Spelling {
    int word = not_looked_up;
    int count = 0;
    Index first = 0;
  };

  /// The number of a term, or -1. A new term is added if `terms` is not const and there is room.
  template <KnownTerms Known, class Numbers, class Key>
  int number_of(Known& terms, Terms::Kind of, Numbers& numbers, const Key& key) {
    if constexpr (!std::is_const_v<Known>) {
      if (numbers.size() < most_terms && room > 0) {
        const int number = numbers.add(key);
        if (number < terms.features[of].ssize()) return number;
        terms.add_feature(of);
        --room;
      }
    }
    return numbers.find(key);
  }

  template <KnownTerms Known>
  List<int>& features_of_tokens(Known& terms) {
    pairs_.clear();
    for (int before = Terms::start; const Spelling& token : tokens_) {
      detail::simd::prefetch(of_words_.data() + token.first);
      if (token.word != unknown && before != unknown) {
        terms.pairs.prefetch(pairs_.emplace_back(Terms::pair_of(before, token.word)));
      }
      before = token.word;
    }
    found_.clear();
    for (const Spelling& token : tokens_) {
      for (Index at = token.first; at < token.first + token.count; ++at) found_.push_back(of_words_[at]);
    }
    for (const std::uint64_t pair : pairs_) {
      const int number = number_of(terms, Terms::Pair, terms.pairs, pair);
      if (number >= 0) found_.push_back(terms.features[Terms::Pair][number]);
    }
    return found_;
  }

  template <KnownTerms Known>
  Spelling look_up(Known& terms, std::string_view token) {
    word_ = '<';
    detail::append_normalised(token, true, word_);
    word_ += '>';
    std::transform(word_.begin(), word_.end(), word_.begin(), detail::lower_case);  // in case it is not UTF-8
    const std::string_view marked = word_;
    const std::string_view bare = marked.substr(1, marked.size() - 2);
    terms.words.prefetch(bare);

    const auto after = [&](std::size_t at) {
      return at + (at >= marked.size() || detail::is_ascii(marked[at])
                       ? 1
                       : detail::first_character(marked.substr(at)).bytes);
    };
    pieces_.clear();
    if (std::size_t end = after(after(after(after(0)))); end < marked.size()) {
      for (std::size_t first = 0; end <= marked.size(); first = after(first), end = after(end)) {
        terms.pieces.prefetch(pieces_.emplace_back(marked.substr(first, end - first)));
      }
    }

    const Index first = of_words_.ssize();
    const int word = number_of(terms, Terms::Word, terms.words, bare);
    if (word >= 0) of_words_.push_back(terms.features[Terms::Word][word]);
    for (const std::string_view piece : pieces_) {
      const int number = number_of(terms, Terms::Piece, terms.pieces, piece);
      if (number >= 0) of_words_.push_back(terms.features[Terms::Piece][number]);
    }
    return {word < 0 ? unknown : word, static_cast<int>(of_words_.ssize() - first), first};
  }

  List<Spelling> spellings_;
  List<int> of_words_;
  // Of the text at hand:
  List<Spelling> tokens_;
  List<std::uint64_t> pairs_;
  List<int> found_;
  // Of the word at hand:
  std::string word_;
  List<std::string_view> pieces_;
};

}  // namespace perceptron::feature
