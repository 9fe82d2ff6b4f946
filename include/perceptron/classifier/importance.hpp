#pragma once

// Which columns a model needs: what it loses when a column's cells are shuffled among the rows (Breiman 2001).

#include "evaluation.hpp"
#include "split.hpp"

namespace perceptron {

struct ColumnImportance {
  std::string column;   ///< its name, or an svmlight index
  double log_loss = 0;  ///< how much that rises without it
  double accuracy = 0;  ///< how much that falls
};

struct Importance {
  List<ColumnImportance> columns{};  ///< by falling log_loss; empty if there are too many to try
  Count rows = 0;                    ///< that it was measured on
  bool held_out = true;              ///< false if the table was too small, so that they were training rows
};

namespace detail {

class ColumnRanking {
 public:
  /// Each column costs a prediction of each row. The rows are as many as take about ten milliseconds.
  ColumnRanking(const Trained& trained, const Table& table) {
    if (table.dimension() == 1 && !table.text_columns.empty()) return;
    const Index planes = trained.binary() ? 1 : trained.classes().size();
    Index work = 64 + trained.encoder.values_per_row(table) * (4 + planes) / 2 + 16 * planes;
    std::visit(
        [&]<class Model>(const Model& model) {
          if constexpr (Dual<Model>)
            work += std::ssize(model.support()) * (std::min(model.dimension(), work) + 24) / 16;
        },
        trained.model);
    const Index columns = trained.weighting.compact ? std::min(Weighting::most_kept, table.dimension())
                          : table.sparse.width > 0  ? trained.encoder.features()
                                                    : table.dimension();
    const double per_row = static_cast<double>(work) * static_cast<double>(columns);
    if (per_row > most_work / fewest_rows && !trained.weighting.compact) return;
    wanted_ = static_cast<Index>(std::clamp(usual_work / per_row, fewest_rows, most_rows));
  }

  /// Measures on some of these rows, unless there have been enough.
  void add(const Trained& trained, const Calibration& calibration, const Table& table, feature::Rows candidates) {
    List<int> rows = sample_of(candidates, wanted_ - rows_, 0);
    if (rows.size() < 2) return;
    Random(0).shuffle(rows);
    rows_ += rows.ssize();
    const Encoder::Features features = trained.encoder.encode(table, rows);
    ScoredRows scored = trained.truth(table, rows);
    const auto results_without = [&](Span span) {
      Encoder::Features changed =
          std::visit([&](const auto& store) -> Encoder::Features { return from_next_row(store, span); }, features);
      scored.scores = trained.scores(changed);
      return judge(scored, calibration);
    };
    const List<RowResult> with_all = results_without({});
    for (const auto& [name, span] : columns_of(trained.encoder)) {
      const int id = names_.add(name);
      totals_.resize(names_.size(), {name});
      const auto* weights = trained.weighting.weights.data();
      if (trained.weighting.compact &&
          std::count(weights + span.first, weights + span.first + span.size, 0.0) == span.size)
        continue;
      const List<RowResult> without = results_without(span);
      for (Index i = 0; i < rows.ssize(); ++i) {
        totals_[id].log_loss += without[i].log_loss - with_all[i].log_loss;
        totals_[id].accuracy += int{without[i].wrong} - int{with_all[i].wrong};
      }
    }
  }

  Importance result() const {
    Importance importance{totals_, rows_};
    for (ColumnImportance& column : importance.columns) {
      // Rounded, so that a model's file does not depend on the last bits of the system's log.
      column.log_loss = std::round(1e6 * column.log_loss / static_cast<double>(rows_)) / 1e6;
      column.accuracy /= static_cast<double>(rows_);
    }
    std::stable_sort(importance.columns.begin(), importance.columns.end(),
                     [](const auto& a, const auto& b) { return a.log_loss > b.log_loss; });
    return importance;
  }

 private:
  // A unit of work takes about half a nanosecond.
  static constexpr double usual_work = 2e7;
  static constexpr double most_work = 2e9;
  static constexpr double fewest_rows = 128;
  static constexpr double most_rows = 2000;

  /// The features of each column, or of each svmlight index.
  static List<std::pair<std::string, Span>> columns_of(const Encoder& encoder) {
    List<std::pair<std::string, Span>> columns;
    const auto add_between = [&](std::string name, Index first, Index end) {
      columns.emplace_back(std::move(name), Span::consecutive(first, end - first));
    };
    if (const auto* narrow = std::get_if<feature::Narrow>(encoder.parts().data())) {
      for (Index j = 0; j < narrow->columns.ssize(); ++j) {
        if (narrow->columns[j].size() > 0) add_between(to_text(j), narrow->offsets[j], narrow->offsets[j + 1]);
      }
    } else if (const auto* sparse = std::get_if<feature::Sparse>(encoder.parts().data())) {
      for (Index j = 0; j < sparse->size(); ++j) {
        if (sparse->largest[j] != 0) add_between(to_text(sparse->index_of(j)), j, j + 1);
      }
    } else {
      for (Index j = 0; j < encoder.columns().ssize(); ++j) {
        add_between(encoder.columns()[j].name, encoder.offsets()[j], encoder.offsets()[j + 1]);
      }
    }
    return columns;
  }

  /// A copy in which each row has the next one's features in `span`.
  static DenseStore<double> from_next_row(const DenseStore<double>& store, Span span) {
    DenseStore<double> copy = store;
    for (Index i = 0; i < store.height; ++i) {
      std::copy_n(store.rows()[(i + 1) % store.height].data() + span.first, span.size,
                  copy.values.data() + i * store.width + span.first);
    }
    return copy;
  }
  static SparseStore<double> from_next_row(const SparseStore<double>& store, Span span) {
    const auto rows = store.rows();
    SparseStore<double> copy{store.width};
    const auto take = [&](Index row, Index first, Index end) {
      for_each_entry(rows[row], [&](Index j, double value) {
        if (j >= first && j < end) copy.add_entry(j, value);
      });
    };
    for (Index i = 0; i < rows.size(); ++i) {
      take(i, 0, span.first);
      take((i + 1) % rows.size(), span.first, span.first + span.size);
      take(i, span.first + span.size, store.width);
      copy.end_row();
    }
    return copy;
  }

  Index wanted_ = 0;
  Index rows_ = 0;
  Numbering<std::string> names_;
  List<ColumnImportance> totals_;
};

}  // namespace detail
}  // namespace perceptron
