#pragma once

#include "calendar.hpp"
#include "category.hpp"
#include "narrow.hpp"
#include "number.hpp"
#include "sparse.hpp"
#include "text.hpp"

namespace perceptron {
namespace detail {

template <feature::Kind... Kinds>
struct KindList {
  using Fitted = std::variant<Kinds...>;
  using Survey = std::variant<typename Kinds::Survey...>;

  /// The survey of the last kind that is for this role and recipe.
  static Survey survey_for(Role role, const feature::Recipe& recipe) {
    Survey survey;
    const auto take = [&](const auto& offered) {
      if (offered) survey = *offered;
    };
    (take(Kinds::role == role ? Kinds::survey(recipe) : std::nullopt), ...);
    return survey;
  }

  /// The kind's word, and then its own fields.
  template <class Archive, class Self>
  static void transfer(Archive& archive, Self& self, Role role, Matching matching) {
    std::size_t index = self.index();
    archive.choice("feature", index, {Kinds::kind...});
    archive.require(std::array{Kinds::role...}[index] == role, "the feature does not fit its column");
    if constexpr (Archive::loading) self = std::array<Fitted, sizeof...(Kinds)>{Kinds{}...}[index];
    std::visit([&]<class Kind>(Kind& fitted) { Kind::transfer(archive, fitted, matching); }, self);
  }
};

/// Every kind of column is registered here, and nowhere else.
using FeatureKinds = KindList<feature::Number, feature::Category, feature::Calendar, feature::Sparse, feature::Bins,
                              feature::Narrow, feature::Text>;

}  // namespace detail

namespace feature {
/// A std::variant of Number, Category, Calendar, Sparse, Bins, Narrow and Text.
using Any = detail::FeatureKinds::Fitted;
}  // namespace feature

}  // namespace perceptron
