#pragma once

#include "../core/lazy.hpp"
#include "../core/reset_on_move.hpp"
#include "../filters/plain.hpp"
#include "../loop/keep.hpp"
#include "../loop/rule.hpp"
#include "gram.hpp"

namespace perceptron::detail {

/// The training rows that have a coefficient in any plane.
template <class Weights>
List<int> support_of(const Weights& planes) {
  List<int> rows;
  for (Index j = 0; j < planes.dimension(); ++j) {
    bool used = false;
    for (Index k = 0; k < planes.count(); ++k) used = used || planes.normal(k).coeff(j) != 0;
    if (used) rows.push_back(static_cast<int>(j));
  }
  return rows;
}

/// A trained dual model: the sum of c_j K(x_j, x) over its support rows, plus a bias. It owns copies of those rows.
template <Real Scalar, int Classes, Kernel K>
class Expansion {
  using Score = Wide<Scalar>;
  using QuerySums = PanelValues<Score>;

 public:
  using Scores = Eigen::Matrix<Score, Eigen::Dynamic, Classes, Classes == 1 ? Eigen::ColMajor : Eigen::RowMajor>;

  List<int> support;                               ///< the numbers of the support rows in the training set
  Planes<Scalar, Classes, Eigen::Dynamic> planes;  ///< over the support rows
  List<Voter<Scalar>> voters;                      ///< if there are any, they decide

  Expansion() = default;

  /// From coefficients over all the training rows.
  template <Rows Source, class Weights>
  Expansion(const Source& rows, const Weights& all) : support(support_of(all)), planes(all.count(), support.ssize()) {
    Store<Scalar, Source::sparse> store{rows.dimension()};
    for (Index j = 0; j < support.ssize(); ++j) {
      store.push_back(rows[support[j]]);
      for (Index k = 0; k < all.count(); ++k) planes.normal(k)[j] = all.normal(k)[support[j]];
    }
    planes.bias = all.bias;
    set_rows(std::move(store));
  }

  /// Takes the support rows. Only the kind that is held gets compiled, so a user's kernel need not take both.
  template <class OwnStore>
  void set_rows(OwnStore store) {
    store_ = std::move(store);
    score_ = &score<OwnStore>;
    has_rows_ = true;
    panels_.reset();
  }

  /// Replaces support row j, or adds one if j is their number. Its coefficients are then 0.
  template <class Row>
  void set_row(Index j, const Row& x) {
    std::visit([&](auto& store) { store.set_row(j, x); }, store_);
    if (j == planes.dimension()) planes.insert_features(j, 1);
    for (Index k = 0; k < planes.count(); ++k) planes.normal(k)[j] = 0;
    if (Panels* panels = panels_.if_ready()) {
      panels->resize(blocks_of(planes.dimension(), panel_width));
      (*panels)[j / panel_width] = panel_from(j - j % panel_width);
    }
  }

  /// Puts features that are 0 in every support row before feature `at`.
  void insert_features(Index at, Index count) {
    std::visit([&](auto& store) { store.insert_columns(at, count); }, store_);
    panels_.reset();
  }

  /// Replaces a vote by the mean of its voters, each weighted by its votes.
  void average_voters() {
    if (voters.empty()) return;
    Score total = 0;
    for (const Voter<Scalar>& voter : voters) total += static_cast<Score>(voter.votes);
    planes = {1, planes.dimension()};
    Score left = total;
    for (const Voter<Scalar>& voter : voters) {
      if (voter.row >= 0) planes.normal(0)[voter.row] += static_cast<Scalar>(voter.step * left / total);
      planes.bias[0] += static_cast<Scalar>(voter.bias * static_cast<Score>(voter.votes) / total);
      left -= static_cast<Score>(voter.votes);
    }
    voters.clear();
  }

  const auto& store() const { return store_; }
  bool empty() const { return !has_rows_; }
  Index dimension() const {
    return std::visit([](const auto& store) { return store.width; }, store_);
  }

  /// For the linear kernel: the sum of c_j x_j for each plane, with the bias last.
  Matrix<Scalar> linear_planes() const {
    Matrix<Score> sums = Matrix<Score>::Zero(dimension() + 1, planes.count());
    for (Index k = 0; k < planes.count(); ++k) {
      for (Index j = 0; j < support.ssize(); ++j) {
        std::visit(
            [&](const auto& own) {
              add_scaled(sums.col(k).head(dimension()), Score{planes.normal(k)[j]}, own.rows()[j]);
            },
            store_);
      }
      sums(dimension(), k) = planes.bias[k];
    }
    return sums.transpose().template cast<Scalar>();
  }

  /// The plain scores of a batch, one row each. Rows of weight 0 get zeros.
  template <Batch Data>
  Scores decide_all(const K& kernel, const Data& data, int threads) const {
    require_dimension(dimension_of(data), dimension());
    Scores scores = Scores::Zero(size_of(data), planes.count());
    for_each_block<Scalar, Eigen::Dynamic>(data, 4 * panel_width, threads,
                                           [&]<Rows Source>(const Source& rows, Span span, Index offset) {
                                             Store<Scalar, Source::sparse> queries{dimension()};
                                             for (Index at = 0; at < span.size; ++at) {
                                               checked_length<Scalar>(rows[span[at]], offset + span[at]);
                                               queries.push_back(rows[span[at]]);
                                             }
                                             const Scores block = score_(*this, kernel, std::move(queries));
                                             for (Index at = 0; at < span.size; ++at) {
                                               scores.row(offset + span[at]) = block.row(at);
                                             }
                                           });
    return scores;
  }

  /// Writes the scores of one row.
  template <class Row>
  void decide(const K& kernel, const Row& x, Score* scores) const {
    checked_length<Scalar>(x, -1);
    if constexpr (BuiltInKernel<K>) {
      if (store_.index() == 0 && voters.empty()) return decide_by_panels(kernel, x, scores);
    }
    Store<Scalar, !EigenDense<Row>> query{dimension()};
    query.push_back(x);
    std::copy_n(score_(*this, kernel, std::move(query)).data(), planes.count(), scores);
  }

  template <Batch Data>
  Vector<int> predict_all(const K& kernel, const Data& data, int threads) const {
    const Scores scores = decide_all(kernel, data, threads);
    Vector<int> labels(scores.rows());
    for (Index i = 0; i < labels.size(); ++i) labels[i] = row_weight(data, i) == 0 ? 0 : predicted_label(scores.row(i));
    return labels;
  }

 private:
  using AnyStore = std::variant<DenseStore<Scalar>, SparseStore<Scalar>>;

  using Panels = List<std::shared_ptr<const DensePanel<Scalar>>>;

  std::shared_ptr<const DensePanel<Scalar>> panel_from(Index first) const {
    const DenseRows<Scalar> rows = std::get<0>(store_).rows();
    const auto panel = std::make_shared<DensePanel<Scalar>>(rows.width);
    for (Index j = first; j < std::min(first + panel_width, rows.size()); ++j) panel->set(j - first, rows[j]);
    return panel;
  }

  /// Elsewhere each lane is a row to be scored. A single such row would leave most lanes empty, so here each lane is a
  /// support row instead. The kernel values are the same.
  template <class Row>
  void decide_by_panels(const K& kernel, const Row& x, Score* scores) const {
    const DenseRows<Scalar> rows = std::get<0>(store_).rows();
    const Panels& panels = panels_.get([&] {
      Panels all;
      for (Index first = 0; first < rows.size(); first += panel_width) all.push_back(panel_from(first));
      return all;
    });
    thread_local DenseStore<Scalar> query;
    thread_local List<Scalar> values;
    query.clear();
    query.width = rows.width;
    query.push_back(x);
    values.resize(panels.ssize() * panel_width);
    for (Index p = 0; p < panels.ssize(); ++p) {
      panels[p]->for_each(kernel, query.rows(), Span::consecutive(0, 1), panel_width,
                          [&](Index /*at*/, const PanelValues<Scalar>& some) {
                            std::copy_n(some.data(), panel_width, values.data() + p * panel_width);
                          });
    }
    plain_scores(planes, DenseRow<Scalar>(values.data(), rows.size()), scores);
    if (!std::all_of(scores, scores + planes.count(), is_finite<Score>)) fail_kernel_value();
  }

  template <class OwnStore>
  static Scores score(const Expansion& self, const K& kernel, const AnyStore& queries) {
    const auto rows = std::get<OwnStore>(self.store_).rows();
    const Index size = std::visit([](const auto& store) { return store.rows().size(); }, queries);
    Scores scores(size, self.planes.count());
    Panel<Scalar, decltype(rows)::sparse, K> panel(kernel, rows.dimension());
    for (Index first = 0; first < size; first += panel_width) {
      const Index count = std::min(panel_width, size - first);
      panel.clear();
      for (Index i = first; i < first + count; ++i) {
        std::visit([&](const auto& store) { panel.push_back(store.rows()[i]); }, queries);
      }
      const List<QuerySums> sums = Classes != 1 || self.voters.empty() ? self.sum(panel, rows) : self.vote(panel, rows);
      for (Index k = 0; k < scores.cols(); ++k) {
        for (Index i = 0; i < count; ++i) {
          if (!is_finite(sums[k][i])) fail_kernel_value();
          scores(first + i, k) = sums[k][i];
        }
      }
    }
    return scores;
  }

  /// Each lane is one query, summing over the support rows in order.
  template <class Queries, Rows Source>
  List<QuerySums> sum(const Queries& panel, const Source& rows) const {
    List<QuerySums> sums(static_cast<std::size_t>(planes.count()), QuerySums::Zero());
    panel.for_each(rows, Span::consecutive(0, rows.size()), [&](Index j, const PanelValues<Scalar>& values) {
      for (Index k = 0; k < planes.count(); ++k) {
        if (const Score c = planes.normal(k).coeff(j); c != 0) {
          add_scaled(Eigen::Map<QuerySums>(sums[k].data()), c, values);
        }
      }
    });
    for (Index k = 0; k < planes.count(); ++k) sums[k] += planes.bias[k];
    return sums;
  }

  /// The votes for +1 less those for -1, as a share of all. Each voter differs from the last by one kernel value.
  template <class Queries, Rows Source>
  List<QuerySums> vote(const Queries& panel, const Source& rows) const {
    List<QuerySums> values;
    panel.for_each(rows, Span::consecutive(0, rows.size()),
                   [&](Index /*j*/, const PanelValues<Scalar>& row) { values.push_back(row.template cast<Score>()); });
    QuerySums running = QuerySums::Zero();
    QuerySums lead = QuerySums::Zero();
    Score total = 0;
    for (const Voter<Scalar>& voter : voters) {
      if (voter.row >= 0) running += values[voter.row] * Score{voter.step} + Score{0};
      const auto votes = static_cast<Score>(voter.votes);
      for (Index i = 0; i < panel.size(); ++i) lead[i] += running[i] + voter.bias > 0 ? votes : -votes;
      total += votes;
    }
    for (Index i = 0; i < panel.size(); ++i) lead[i] = is_finite(running[i]) ? lead[i] / total : running[i];
    return {lead};
  }

  AnyStore store_;
  Lazy<Panels> panels_;  ///< of dense support rows
  ResetOnMove has_rows_;
  Scores (*score_)(const Expansion&, const K&, const AnyStore&) = nullptr;
};

}  // namespace perceptron::detail
