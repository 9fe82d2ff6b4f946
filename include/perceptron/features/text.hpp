#pragma once

#include "bit_sorter.hpp"
#include "feature.hpp"
#include "terms.hpp"

namespace perceptron::feature {

/// A column of free text has a feature for each of its Terms. A term that is in the text, however often, has its
/// inverse document frequency, and the row is then scaled to a fixed length. A term that training never saw weighs
/// nothing, but the pieces of a new or misspelt word may be known.
struct Text {
  static constexpr std::string_view kind = "text";
  static constexpr Role role = Role::FreeText;
  /// So a text counts as much as nine standardised numbers, and a step of 1 in the bias is small beside it.
  static constexpr double length = 3;
  /// A word has several pieces, which together would outweigh it.
  static constexpr double share_of_a_piece = 0.8;
  static constexpr Index most_features = Index{1} << 20U;

  Terms terms{};
  Count rows = 0;           ///< how many training rows there were
  List<Count> rows_with{};  ///< for each feature, how many of those had its term
  List<float> weights{};    ///< of each feature, computed from those counts

  struct Survey {
    struct Seen {
      Count rows = 0;
      Count last_row = 0;
    };

    Count missing = 0;
    Count rows_seen = 0;
    Terms terms{};
    List<Seen> seen{};  ///< by feature

    Observe observer(const Table& table, const Column& column) {
      return [this, &texts = table.texts(column), finder = TermFinder()](Rows some) mutable {
        for (const int row : some) {
          const List<int>& found = finder.find(terms, texts, row);
          seen.resize(terms.size());
          ++rows_seen;
          for (const int feature : found) {
            seen[feature].rows += static_cast<Count>(std::exchange(seen[feature].last_row, rows_seen) != rows_seen);
          }
        }
      };
    }

    /// Most pairs come once, and tell nothing about new rows, so they are kept only while they are few. If there are
    /// still too many terms, the commonest are kept.
    Text fit(Column& /*column*/, const Recipe& recipe) const {
      const Count fewest_for_pair = terms.pairs.size() > 4096 ? 2 : 1;
      List<Count> counts;
      for (const Terms::Kind of : Terms::kinds) {
        for (const int feature : terms.features[of]) {
          if (of != Terms::Pair || seen[feature].rows >= fewest_for_pair) counts.push_back(seen[feature].rows);
        }
      }
      const Index room = std::min(recipe.most_terms, most_features);
      Count border = 0;
      if (counts.ssize() > room) {
        std::nth_element(counts.begin(), counts.begin() + room, counts.end(), std::greater<>());
        border = counts[room];
      }
      Index room_at_border =
          room - std::count_if(counts.begin(), counts.end(), [&](Count count) { return count > border; });

      Text fitted{.rows = rows_seen};
      fitted.terms.words.reserve(std::min(terms.words.size(), room));
      fitted.terms.pieces.reserve(std::min(terms.pieces.size(), room));
      fitted.terms.pairs.reserve(std::min(counts.ssize() - terms.words.size() - terms.pieces.size(), room));
      const auto keeps = [&](Terms::Kind of, Index number) {
        const Count count = seen[terms.features[of][number]].rows;
        if (of == Terms::Pair && count < fewest_for_pair) return false;
        if (count < border || (count == border && room_at_border-- <= 0)) return false;
        fitted.rows_with.push_back(count);
        fitted.terms.add_feature(of);
        return true;
      };
      List<int> words;
      for (const std::string& word : terms.words.keys()) {
        words.push_back(keeps(Terms::Word, words.ssize()) ? fitted.terms.words.add(word) : -1);
      }
      for (Index at = 0; const std::string& piece : terms.pieces.keys()) {
        if (keeps(Terms::Piece, at++)) fitted.terms.pieces.add(piece);
      }
      // A pair is no commoner than its words, which have had the first pick of the room, so those are there.
      for (Index at = 0; const std::uint64_t pair : terms.pairs.keys()) {
        if (!keeps(Terms::Pair, at++)) continue;
        const int first = Terms::first_of(pair);
        fitted.terms.pairs.add(
            Terms::pair_of(first == Terms::start ? first : words[first], words[Terms::second_of(pair)]));
      }
      fitted.find_weights();
      return fitted;
    }
  };

  static std::optional<Survey> survey(const Recipe& /*recipe*/) { return Survey{}; }

  Index size() const { return rows_with.ssize(); }
  static Index filled() { return 1; }
  static Scaling scaling() { return Scaling::None; }

  Encode encoder(const Table& table, const Column& column) const {
    return [this, &texts = table.texts(column), scratch = Scratch()](Rows some, const Sink& sink) mutable {
      for (std::size_t at = 0; at < some.size(); ++at) put(scratch, at, sink, texts, some[at]);
    };
  }

  bool encode(Values values, const Column& /*column*/, const Sink& sink) const {
    thread_local Scratch scratch;
    std::string spare;
    put(scratch, 0, sink, text_of(values[0], spare));
    return true;
  }

  /// A new term counts as having been in one row of training.
  void extend(Values values, Room room) {
    thread_local TermFinder finder;
    std::string spare;
    finder.room = room.features;
    finder.find(terms, text_of(values[0], spare));
    rows_with.resize(terms.size(), 1);
    find_weights();
  }

  std::string name(const Column& column, Index feature) const { return column.name + " has " + terms.name(feature); }
  static double typical(Index /*feature*/) { return 1; }

  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self, Matching /*matching*/) {
    Terms::transfer(archive, self.terms);
    archive.field("rows", self.rows);
    archive.list("rows-with", self.rows_with);
    if constexpr (Archive::loading) {
      const auto is_possible = [&](Count count) { return count >= 1 && count <= self.rows; };
      archive.require(
          self.size() == self.terms.size() && std::all_of(self.rows_with.begin(), self.rows_with.end(), is_possible),
          "the counts do not fit the terms");
      self.find_weights();
    }
  }

  [[noreturn]] static std::string export_to(Source& /*source*/, Index /*column*/) {
    detail::fail("a model with free text cannot be exported, because it needs Unicode's tables: load its file with ",
                 "Classifier::load in your program, or train again with that column ignored");
  }

 private:
  /// Memory to use again for each text.
  struct Scratch {
    TermFinder finder;
    detail::BitSorter sorter;
  };

  static std::string_view text_of(const ValueView& value, std::string& spare) {
    return value.is_text() || value.number() ? value.text(spare) : "";
  }

  /// `text` is as a TermFinder takes it.
  template <class... AnyText>
  void put(Scratch& scratch, std::size_t at, const Sink& sink, const AnyText&... text) const {
    List<int>& found = scratch.finder.find(terms, text...);
    scratch.sorter.sort_distinct(found, size());
    double squares = 0;
    for (const int feature : found) squares += double{weights[feature]} * weights[feature];
    const double scale = found.empty() ? 0 : length / std::sqrt(squares);
    sink.put_each(at, found.ssize(), [&](Index i) { return std::pair(found[i], weights[found[i]] * scale); });
  }

  /// Gives each feature that lacks one its weight.
  void find_weights() {
    const Index first = weights.ssize();
    weights.resize(size());
    std::array<double, 16> of_rare{};  // Most terms are rare, and a logarithm is slow.
    for (const Terms::Kind of : Terms::kinds) {
      for (auto at = terms.features[of].rbegin(); at != terms.features[of].rend() && *at >= first; ++at) {
        double of_common = 0;
        double& rarity = rows_with[*at] < std::ssize(of_rare) ? of_rare.data()[rows_with[*at]] : of_common;
        if (rarity == 0) rarity = inverse_document_frequency(rows_with[*at], rows);
        weights[*at] = static_cast<float>(rarity * (of == Terms::Piece ? share_of_a_piece : 1));
      }
    }
  }
};

}  // namespace perceptron::feature
