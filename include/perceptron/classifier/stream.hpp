#pragma once

// Training a Classifier on more rows than memory holds.

#include "../models/passes.hpp"
#include "classifier.hpp"

namespace perceptron {

struct StreamOptions {
  std::size_t chunk_bytes = std::size_t{1} << 22U;  ///< of text, for each step of training
  /// A pipe cannot be read ahead, so one that is longer than a chunk must be told these.
  std::vector<std::string> classes{};
  Index highest_index = 0;  ///< for svmlight
  /// Told the share of each pass that is done, if the input is a file, by the thread that reads it.
  std::function<void(double)> on_chunk{};
};

struct StreamReport : Report {
  Count rows = 0;
  /// For a pipe that was longer than a chunk: the rows that the scaling and the words were learnt from. Otherwise 0.
  Count sampled_rows = 0;
  /// On a file, of all the rows; on a pipe, of the last chunk.
  Evaluation training{};
  /// What was seen, if the classes came in runs that the order did not mix; otherwise empty.
  std::string warning{};
};

namespace detail {

class StreamTrainer {
 public:
  StreamTrainer(const Settings& settings, const Input& input, const ReadOptions& read, const StreamOptions& options)
      : input_(input),
        read_(read),
        options_(options),
        reader_(input, read),
        classifier_(settings),
        threads_(settings.options.threads),
        shuffles_(settings.options.order == Order::Shuffle) {
    const Order order = settings.options.order;
    if (settings.kernel) fail("a dual model needs every row in memory: leave out --stream or the kernel");
    if (settings.options.keep == Keep::Pocket) {
      fail("a pocket needs every row in memory: leave out --stream or keep the average");
    }
    if (order != Order::Cyclic && order != Order::Shuffle) {
      fail("a stream can be visited in the cyclic or the shuffle order only");
    }
    if (settings.consecutive || settings.max_updates || settings.patience) {
      fail("a stream stops by epochs only: by --epochs, or when one is clean");
    }
    classifier_.settings_.options.threads = 1;  // the second thread reads
  }

  template <class Watcher>
  StreamReport run(Classifier& result, const Watcher& watch) {
    const bool is_file = input_.bytes() >= 0;
    is_file ? survey_file() : survey_pipe();
    classifier_.model_ = classifier_.make_model(0);
    auto observer = relay<Moment::Epoch>(watch.epoch);
    std::visit(
        [&]<class Model>(Model& model) {
          if constexpr (Primal<Model>) {
            Report& report = report_;
            if (report_.sampled_rows == 0) {
              report = train_in_passes(model, report_.rows, *this, epoch_policy(classifier_.settings_), observer);
            } else {
              report = {false, StopReason::MaxEpochs, 1, epoch(model), 0};
              report.visits = report_.rows = static_cast<Count>(seen_.sum());
              std::copy(seen_.begin(), seen_.end(), classifier_.class_rows_.begin());
            }
          }
        },
        classifier_.model_);
    report_.training = is_file ? classifier_.evaluate_file(input_, read_) : classifier_.evaluate(chunk_);
    std::visit([&](auto& model) { Access::parts(model).options.threads = threads_; }, classifier_.model_);
    warn_if_sorted();
    classifier_.settings_ = result.settings_;
    result = std::move(classifier_);
    return std::move(report_);
  }

  /// One pass. The next chunk is read while this one trains.
  template <Primal Model>
  Count epoch(Model& model) {
    if (shuffles_) Random(classifier_.settings_.options.seed, -2 - passes_).shuffle(extents_);
    Count updates = 0;
    Index next = 0;
    const auto read = [&](Table& chunk) {
      return input_.bytes() >= 0 ? read_blocks(chunk, next) : read_pipe(chunk, next++ == 0);
    };
    read_ahead(chunk_, threads_, read, [&](const Table& chunk) {
      classifier_.encode(chunk, all_rows(chunk), encoded_);
      std::visit(
          [&](const auto& store) {
            updates += model.partial_fit(view(store.matrix(), encoded_.labels, encoded_.weights)).updates;
          },
          encoded_.features);
      if (passes_ == 0) note_classes(encoded_.labels);
    });
    ++passes_;
    return updates;
  }

  template <class Ask>
  static stop::Answer agreed(const Ask& ask_policy) {
    return ask_policy();
  }

 private:
  /// The first pass learns the classes and the scaling, and where blocks start. A shuffled chunk is then made of small
  /// blocks from all over the file, so a file sorted by class trains as well as any. There are at most 2^17 blocks.
  void survey_file() {
    const std::size_t bytes = std::max(options_.chunk_bytes / 512, static_cast<std::size_t>(input_.bytes() >> 16U)) + 1;
    Census census(reader_.blank());
    const auto read = [&](Table& chunk) {
      reader_.reset(chunk);
      std::size_t taken = 0;
      for (; taken < options_.chunk_bytes && reader_.blocks().next(block_, bytes); taken += block_.text.size()) {
        extents_.push_back(block_.extent);
        reader_.parse(block_, chunk);
      }
      tell_share(block_.extent.offset, input_.bytes());
      return taken > 0;
    };
    read_ahead(chunk_, threads_, read, [&](const Table& chunk) { census.add(chunk, all_rows(chunk)); });
    learn_from(census);
  }

  void survey_pipe() {
    reader_.next(chunk_, options_.chunk_bytes);
    Census census(chunk_);
    census.add(chunk_, all_rows(chunk_));
    if (!reader_.blocks().at_end()) {
      const bool svmlight = chunk_.schema.format == Format::Svmlight;
      if (options_.classes.empty() || (svmlight && options_.highest_index < 1)) {
        fail(input_.name(), " can be read only once, so it gets one pass and needs --classes A,B,...",
             svmlight ? " and --features HIGHEST_INDEX" : "",
             ". For more epochs, and to have these found, give a file");
      }
      if (classifier_.settings_.balanced) fail("balanced classes need their sizes beforehand: give a file, not a pipe");
      census.expect(options_.classes, options_.highest_index);
      report_.sampled_rows = census.rows();
    }
    learn_from(census);
  }

  void learn_from(const Census& census) {
    classifier_.learn_columns(census);
    report_.rows = census.rows();
    seen_.setZero(classifier_.classes().size());
  }

  void tell_share(Count done, Count all) const {
    if (options_.on_chunk) options_.on_chunk(static_cast<double>(done) / static_cast<double>(all));
  }

  /// The next chunk of a file, from block number `next` on.
  bool read_blocks(Table& chunk, Index& next) {
    reader_.reset(chunk);
    for (std::size_t taken = 0; next < extents_.count() && (taken < options_.chunk_bytes || chunk.size() == 0);) {
      Extent extent = extents_[next++];
      // Blocks that lie one after another are read together.
      while (next < extents_.count() && extent.bytes < options_.chunk_bytes / 16 &&
             extents_[next].offset == extent.offset + static_cast<Count>(extent.bytes)) {
        extent.bytes += extents_[next++].bytes;
      }
      reader_.blocks().reread(block_, extent);
      reader_.parse(block_, chunk);
      taken += extent.bytes;
    }
    tell_share(next, extents_.count());
    return chunk.size() > 0;
  }

  /// A pipe's first chunk is the one that was surveyed, which is still there.
  bool read_pipe(Table& chunk, bool first) {
    if (first) return true;
    if (!reader_.next(chunk, options_.chunk_bytes)) return false;
    if (chunk.dimension() > classifier_.schema().width) {
      fail(input_.name(), " has index ", chunk.dimension() - 1, " by line ", chunk.lines.back(),
           ", which is past --features");
    }
    return true;
  }

  /// Keeps the class counts of the first and the last stretch of rows that the order does not mix with the rest.
  void note_classes(const List<int>& labels) {
    Vector<double> counts = Vector<double>::Zero(seen_.size());
    for (const int label : labels) ++counts[std::max(label, 0)];
    if (first_.size() == 0) first_ = counts;
    if (last_.size() == 0 || 2 * counts.sum() > last_.sum()) last_ = counts;
    seen_ += counts;
  }

  void warn_if_sorted() {
    if (input_.bytes() >= 0 && shuffles_) return;
    for (const Vector<double>* stretch : {&first_, &last_}) {
      Index k = 0;
      const Vector<double> excess = *stretch / stretch->sum() - seen_ / seen_.sum();
      excess.maxCoeff(&k);
      // Chance alone moves the shares by less than sqrt(classes / rows) in all.
      if (excess.cwiseAbs().sum() / 2 < 0.1 + std::sqrt(static_cast<double>(seen_.size()) / stretch->sum())) continue;
      const auto percent = [&](const Vector<double>& counts) {
        return to_text(100 * counts[k] / counts.sum(), 3) + "%";
      };
      report_.warning =
          "the rows seem sorted by class: " + shown(classifier_.classes()[k]) + " is " + percent(*stretch) + " of " +
          to_text(static_cast<Count>(stretch->sum())) +
          (stretch == &first_ ? " rows at the start" : " rows at the end") + " but " + percent(seen_) +
          " of all, so the model may be poor. Shuffle the rows first, or train from a file in the shuffle order";
      return;
    }
  }

  const Input& input_;
  const ReadOptions& read_;
  const StreamOptions& options_;
  Reader reader_;
  Classifier classifier_;
  int threads_;
  bool shuffles_;
  StreamReport report_;

  List<Extent> extents_;

  Count passes_ = 0;

  Block block_;
  Table chunk_;

  Classifier::Encoded encoded_;
  Vector<double> first_;
  Vector<double> last_;
  Vector<double> seen_;
};

}  // namespace detail

/// Trains a primal Classifier with memory that does not grow with the input. A file is read once to learn its columns,
/// once for each epoch, and once to score the result; in the cyclic order the model is that of `fit`, bit for bit.
/// A pipe that is longer than a chunk gets one pass. Only `watch.epoch` is told.
template <std::same_as<Watch> Watcher = Watch>
StreamReport fit_stream(Classifier& classifier, const Input& input, const ReadOptions& read = {},
                        const StreamOptions& options = {}, const Watcher& watch = {}) {
  return detail::StreamTrainer(classifier.settings(), input, read, options).run(classifier, watch);
}

}  // namespace perceptron
