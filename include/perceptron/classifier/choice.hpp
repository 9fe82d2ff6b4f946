#pragma once

// What Classifier::fit does: it tries each candidate on held-out rows, picks one, and trains that on all the rows.

#include <mutex>

#include "candidates.hpp"
#include "importance.hpp"
#include "training.hpp"

namespace perceptron {

/// What `fit` tried, and what it expects of the result.
struct Choice {
  List<Candidate> tried{};  ///< just one if Settings were given
  Index winner = 0;
  /// How the whole procedure did on rows that neither the model nor the choice had seen. There is none for a tiny
  /// table, or for Settings that take long.
  std::optional<Evaluation> estimate{};
  std::string method{};   ///< which rows those were: "by 5-fold cross-validation"
  std::string failure{};  ///< if there is no estimate because the trial runs threw, their message
};

namespace detail {

/// All that a Classifier holds.
struct Fitted {
  Trained trained{};
  std::optional<Calibration> calibration{};
  Importance importance{};
  Choice choice{};
};

/// A candidate's runs, and how they did on each part of a Plan.
struct Trial {
  List<Trained> runs{};
  List<ScoredRows> parts{};
  Calibration calibration{};
  List<List<RowResult>> results{};
  List<std::string> failures{};  ///< of each run; empty for one that ended well

  std::string failure() const { return *std::max_element(failures.begin(), failures.end()); }

  /// Whether it beats a simpler trial on all the parts but `left_out`. The total gain in log loss must exceed half its
  /// own standard error, and also 3: the labels are then e^3 = 20 times as likely, which luck seldom gives.
  bool clearly_beats(const Trial& simpler, Index left_out) const {
    double rows = 0;
    double gain = 0;
    double squares = 0;
    for (Index p = 0; p < parts.ssize(); ++p) {
      for (Index i = 0; p != left_out && i < results[p].ssize(); ++i) {
        const double saved = parts[p].weights[i] * (simpler.results[p][i].log_loss - results[p][i].log_loss);
        ++rows;
        gain += saved;
        squares += saved * saved;
      }
    }
    return gain > 3 && gain > 0.5 * std::sqrt(std::max(squares - gain * gain / rows, 0.0));
  }
};

/// The winner, judged on all the parts of the plan but `left_out`, or on every part if that is -1.
inline Index pick(const List<Trial>& trials, Index left_out) {
  Index best = 0;
  for (Index c = 1; c < trials.ssize(); ++c) best = trials[c].clearly_beats(trials[best], left_out) ? c : best;
  return best;
}

template <std::same_as<Table> AnyTable>
class Chooser {
 public:
  Chooser(const AnyTable& table, feature::Rows rows, const Watch& watch) : table_(table), rows_(rows), watch_(watch) {
    require_labels(table);
  }

  Report choose(const ChoiceOptions& options, Fitted& fitted) {
    const bool truth_table = is_truth_table(table_, rows_);
    if (truth_table || std::ssize(rows_) < Plan::fewest_rows) {
      fitted.choice = first_exact(table_.text_columns.empty() ? exact_candidates(truth_table, options)
                                                              : candidates_for(table_, std::ssize(rows_), options));
      return finish(fitted, train(fitted.choice.tried[fitted.choice.winner].settings));
    }
    // The plan is that of a quick model, whatever the epochs, since a choice needs all its held-out rows.
    plan_ = Plan::of(table_, rows_, plain_settings({.seed = options.seed}));
    return try_and_train(candidates_for(table_, std::ssize(rows_), options), fitted);
  }

  Report follow(const Settings& settings, Fitted& fitted) {
    plan_ = Plan::of(table_, rows_, checked(settings));
    return try_and_train({{"as given", settings}}, fitted);
  }

  /// The trial runs alone, for a model that is trained elsewhere. `complete` must follow, once `fitted` has it.
  void try_out(const Settings& settings, Fitted& fitted) {
    plan_ = Plan::of(table_, rows_, checked(settings));
    run_trials({{"as given", settings}}, fitted);
  }

  /// If no rows could be held out, training rows stand in for them.
  void complete(Fitted& fitted) const {
    if (fitted.calibration) return;
    const List<int> rows = sample_of(rows_, Plan::enough_held_out, 0);
    fitted.calibration = SharpnessSearch(std::array{scored(fitted.trained, rows)}).best();
    ColumnRanking ranking(fitted.trained, table_);
    ranking.add(fitted.trained, *fitted.calibration, table_, rows);
    fitted.importance = ranking.result();
    fitted.importance.held_out = false;
  }

 private:
  ScoredRows scored(const Trained& trained, feature::Rows rows) const {
    ScoredRows result = trained.truth(table_, rows);
    result.scores = trained.scores(table_, rows);
    return result;
  }

  /// The first candidate that is right on every row, or else the simplest.
  Choice first_exact(const List<Candidate>& candidates) const {
    Choice choice;
    for (const Candidate& candidate : candidates) {
      const std::array all{scored(Training(table_, rows_, candidate.settings, {}).run().first, rows_)};
      summarise(choice.tried.emplace_back(candidate), {judge(all[0], SharpnessSearch(all).best())});
      if (choice.tried.back().accuracy < 1) continue;
      choice.winner = choice.tried.ssize() - 1;
      break;
    }
    return choice;
  }

  static void summarise(Candidate& candidate, const List<List<RowResult>>& parts) {
    double rows = 0;
    for (const List<RowResult>& part : parts) {
      for (const RowResult& row : part) {
        ++rows;
        candidate.accuracy += row.wrong ? 0 : 1;
        candidate.log_loss += row.log_loss;
      }
    }
    candidate.accuracy /= rows;
    candidate.log_loss /= rows;
  }

  void run_trials(const List<Candidate>& candidates, Fitted& fitted) {
    Choice& choice = fitted.choice;
    List<Trial> trials;
    for (Index c = 0; Trial & trial : trials_of(candidates)) {
      const Candidate& candidate = candidates[c++];
      if (const std::string failure = trial.failure(); !failure.empty()) {
        if (c == 1) choice.failure = failure;
        continue;
      }
      summarise(choice.tried.emplace_back(candidate), trial.results);
      trials.push_back(std::move(trial));
    }
    if (trials.empty()) return choice.tried.push_back(candidates[0]);
    choice.failure.clear();
    choice.winner = pick(trials, -1);

    const Trial& best = trials[choice.winner];
    fitted.calibration = best.calibration;
    ColumnRanking ranking(best.runs[0], table_);
    for (const Plan::Part& part : plan_.parts) ranking.add(best.runs[part.run], best.calibration, table_, part.rows);
    fitted.importance = ranking.result();
    choice.method = plan_.method;
    if (!choice.method.empty()) choice.estimate = estimate(trials);
  }

  /// The winner's own accuracy would be flattered by the luck that made it win. So each part is judged by the model
  /// that the other parts pick.
  Evaluation estimate(const List<Trial>& trials) const {
    Evaluation total{table_.schema.classes};
    for (Index p = 0; p < plan_.parts.ssize(); ++p) {
      const Trial& picked = trials[pick(trials, p)];
      const Trained& run = picked.runs[plan_.parts[p].run];
      Evaluation part{run.classes()};
      add_rows(part, run, picked.calibration, table_, plan_.parts[p].rows, picked.parts[p]);
      total.merge(part);
    }
    return total;
  }

  /// The runs share the threads, the slowest first. Exact dual runs use the threads themselves, because several at once
  /// would each take the whole memory budget.
  List<Trial> trials_of(const List<Candidate>& candidates) {
    const Index runs = plan_.runs.ssize();
    if (runs == 0) return {};
    const Index tasks = candidates.ssize() * runs;
    const Settings& first = candidates[0].settings;
    const int threads = tasks == 1 || (first.kernel && !first.compact) ? 1 : first.options.threads;
    List<Trial> trials(candidates.size());
    for (Trial& trial : trials) {
      trial.runs.resize(runs);
      trial.failures.resize(runs);
      trial.parts.resize(plan_.parts.size());
    }
    parallel_for(tasks, threads, [&](Index task) {
      const Index c = (tasks - 1 - task) / runs;
      const Index r = task % runs;
      Settings settings = plan_.for_a_run(candidates[c].settings, std::ssize(rows_));
      if (threads > 1) settings.options.threads = 1;
      try {
        trials[c].runs[r] = Training(table_, plan_.runs[r], settings, {.share = share_of(task)}).run().first;
        for (Index p = 0; p < plan_.parts.ssize(); ++p) {
          if (plan_.parts[p].run == r) trials[c].parts[p] = scored(trials[c].runs[r], plan_.parts[p].rows);
        }
      } catch (const Error& error) {
        trials[c].failures[r] = error.what();
      }
      if (const auto share = share_of(task)) share(1);
    });
    parallel_for(trials.ssize(), threads, [&](Index c) {
      Trial& trial = trials[c];
      if (!trial.failure().empty()) return;
      trial.calibration = SharpnessSearch(trial.parts).best();
      for (const ScoredRows& part : trial.parts) trial.results.push_back(judge(part, trial.calibration));
    });
    return trials;
  }

  /// A lone linear candidate wins whatever its trials show, so its final run goes on beside them, unless the Watch asks
  /// for its updates or epochs.
  Report try_and_train(const List<Candidate>& candidates, Fitted& fitted) {
    done_.resize(candidates.ssize() * plan_.runs.ssize() + 1);
    const Settings& first = candidates[0].settings;
    const bool at_once = candidates.size() == 1 && !first.kernel && !watch_.update && !watch_.epoch;
    std::pair<Trained, Report> result;
    parallel_for(2, at_once ? first.options.threads : 1, [&](Index task) {
      if (task == 0) run_trials(candidates, fitted);
      if (task == 1) result = train(at_once ? first : fitted.choice.tried[fitted.choice.winner].settings);
    });
    return finish(fitted, std::move(result));
  }

  std::pair<Trained, Report> train(const Settings& settings) {
    if (watch_.start) watch_.start(settings);
    Watch watch = watch_;
    watch.share = share_of(done_.ssize() - 1);
    return Training(table_, rows_, settings, watch).run();
  }

  Report finish(Fitted& fitted, std::pair<Trained, Report> result) {
    fitted.trained = std::move(result.first);
    complete(fitted);
    if (const auto share = share_of(done_.ssize() - 1)) share(1);
    return result.second;
  }

  /// Turns one run's share of its own work into a share of all the work, in which each run counts by its rows. The last
  /// entry of `done_` is the winner's final run.
  std::function<void(double)> share_of(Index task) {
    if (!watch_.share) return {};
    return [this, task](double share) {
      const std::lock_guard lock(telling_);
      done_[task] = std::clamp(share, done_[task], 1.0);
      const auto last = static_cast<double>(rows_.size());
      const auto trial = static_cast<double>(plan_.runs.empty() ? 0 : plan_.runs[0].size());
      watch_.share((trial * std::accumulate(done_.begin(), done_.end() - 1, 0.0) + last * done_.back()) /
                   (trial * static_cast<double>(done_.size() - 1) + last));
    };
  }

  const AnyTable& table_;
  feature::Rows rows_;
  const Watch& watch_;
  Plan plan_;
  List<double> done_{0.0};
  std::mutex telling_;
};

}  // namespace detail
}  // namespace perceptron
