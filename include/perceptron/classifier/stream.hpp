#pragma once

// Training a Classifier on more rows than memory holds.

#include "classifier.hpp"

namespace perceptron {

struct StreamOptions {
  std::size_t chunk_bytes = std::size_t{1} << 22U;  ///< of text, for each step of training
  /// If these are given, a row with another class, or with a higher svmlight index, is an error.
  std::vector<std::string> classes{};
  Index highest_index = 0;
  /// Told the share of each pass that is done, by one thread at a time.
  std::function<void(double)> on_chunk{};
};

struct StreamReport : Report {
  Count rows = 0;
  LeftOut left_out{};
  Evaluation training{};  ///< on all the rows
};

namespace detail {

/// A pipe can be read only once, so it is copied to a temporary file. The file loses its name at once, and so nothing
/// is left behind however the program ends. Windows allows that only once it is closed.
inline Input rereadable(const Input& input) {
  if (input.bytes() >= 0) return input;
  std::error_code error;
  const auto path = fresh_name_in(std::filesystem::temp_directory_path(error));
  if (error || !create_private(path)) {
    fail("cannot keep a copy of ", input.name(), " in the folder for temporary files: set TMPDIR to another");
  }
  const auto remove = [path](std::fstream* stream) {
    delete stream;
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  };
  const std::shared_ptr<std::fstream> copy(new std::fstream(path, std::ios::in | std::ios::out | std::ios::binary),
                                           remove);
  remove(nullptr);
  return Blocks(input).copy_to(copy);
}

inline Settings streamable(const Settings& settings) {
  require_parts(checked(settings), "on a stream");
  if (settings.relevance > 0 || settings.landmarks > 0)
    fail("relevance and landmarks come from rows in memory, so they cannot be used on a stream");
  return settings;
}

class StreamTrainer {
 public:
  /// A Classifier that would choose gets the linear model, or that for text.
  StreamTrainer(const Classifier& like, const Input& input, const ReadOptions& read, const StreamOptions& options)
      : classifier_(streamable(like.untrained(like.settings().options.threads).settings())),
        choosing_(like.choosing_),
        settings_(classifier_.settings()),
        read_(read),
        options_(options),
        file_(Blocks(rereadable(input)), read, Purpose::Classifier, Scope::FirstRows) {}

  template <class Watcher>
  StreamReport run(Classifier& result, const Watcher& watch) {
    const TableSurvey survey =
        read_through(file_, read_, Purpose::Classifier, [&](DescribedFile& /*file*/) { return survey_file(); });
    if (choosing_ && !file_.blank().text_columns.empty())
      settings_ = settings_for_text(survey.rows(), survey.classes().size(), *choosing_);
    Trained& trained = classifier_.fitted_.trained = {settings_, survey};
    require_expected(trained.encoder.schema());
    require_fitting_start(trained);
    if (watch.start) watch.start(settings_);
    const PartByPart passes{[&](const TrainOnPart& train) { one_pass(trained, train); }};
    // The threads are busy with reading, so the model has one.
    StreamReport report{fit_in_parts(trained, survey.rows(), trained.encoder.dimension(), passes, 1, watch),
                        survey.rows(),
                        left_out_,
                        {trained.classes()}};

    keep_compact(trained, report);
    const Table sample = evaluate_and_sample(report);
    const List<int> rows = all_rows(sample);
    const Watch nobody;
    Chooser chooser(sample, rows, nobody);
    chooser.try_out(settings_, classifier_.fitted_);
    chooser.complete(classifier_.fitted_);
    classifier_.fitted_.choice.estimate.reset();  // A small sample would tell little about a model of all the rows.
    classifier_.fitted_.choice.failure.clear();
    result.fitted_ = std::move(classifier_.fitted_);
    return report;
  }

 private:
  /// The rows that are kept in memory, to calibrate the model, take about so many bytes of the file.
  static constexpr double sample_bytes = 4 << 20;

  void one_pass(const Trained& trained, const TrainOnPart& train) {
    if (settings_.options.order == Order::Shuffle) Random(settings_.options.seed, -2 - passes_++).shuffle(extents_);
    struct Encoded : Table {
      Encoder::Features features;
      Answers answers;
    };
    const auto encode = [&](Encoded& chunk) {
      const List<int> rows = all_rows(chunk);
      trained.encoder.for_table(chunk)(rows, chunk.features);
      chunk.answers = {trained, chunk, rows};
    };
    reread<Encoded>([&](const Encoded& chunk) { train(chunk.features, chunk.answers); }, encode);
  }

  /// The last pass finds the training accuracy, and draws a sample of the rows.
  Table evaluate_and_sample(StreamReport& report) {
    const auto rows = static_cast<double>(report.rows);
    const double wanted =
        std::min<double>(rows * sample_bytes / static_cast<double>(file_.blocks.input().bytes()), Plan::sample_rows);
    const auto one_in = static_cast<Index>(std::ceil(rows / std::max(wanted, 200.0)));
    Table sample = file_.blank();
    Random random(settings_.options.seed, -1);
    struct Evaluated : Table {
      Evaluation evaluation;
    };
    const auto evaluate = [&](Evaluated& chunk) { chunk.evaluation = classifier_.evaluate(chunk, all_rows(chunk)); };
    const auto add = [&](const Evaluated& chunk) {
      report.training.merge(chunk.evaluation);
      for (Index row = 0; row < chunk.size(); ++row) {
        if (random.below(one_in) == 0) sample.append(chunk, row);
      }
    };
    reread<Evaluated>(add, evaluate);
    sort_classes(sample, classifier_.classes());
    return sample;
  }

  /// The first pass learns the classes and the scaling, and where blocks start. A shuffled chunk is then made of small
  /// blocks from all over the file, so a file sorted by class trains as well as any. There are at most 2^17 blocks.
  TableSurvey survey_file() {
    const Count file_bytes = file_.blocks.input().bytes();
    const std::size_t bytes = std::max(options_.chunk_bytes / 512, static_cast<std::size_t>(file_bytes >> 16U)) + 1;
    TableSurvey survey(file_.blank(), recipe_of(settings_));
    extents_.clear();
    const auto next_block = [&](Block& block) {
      if (!file_.blocks.next(block, bytes)) return false;
      extents_.push_back(block.extent);
      tell_share(block.extent.offset, file_bytes);
      return true;
    };
    left_out_ = file_.around_rows();
    left_out_ += for_each_chunk<Table>(file_, options_.chunk_bytes, threads(), next_block,
                                       [&](const Table& chunk) { survey.add(chunk, all_rows(chunk)); });
    return survey;
  }

  void require_expected(const Schema& schema) const {
    const std::string& source = file_.blocks.input().name();
    Vocabulary expected;
    for (const std::string& name : options_.classes) expected.add(name);
    for (const std::string& name : schema.classes.names()) {
      if (expected.size() > 0 && expected.find(name) < 0) {
        fail(source, " has the class ", shown(name), ", which is not one of those given");
      }
    }
    if (options_.highest_index > 0 && !file_.is_table() && schema.width - 1 > options_.highest_index) {
      fail(source, " has the index ", schema.width - 1, ", which is past the highest given, ", options_.highest_index);
    }
  }

  void tell_share(Count done, Count all) const {
    if (options_.on_chunk) options_.on_chunk(static_cast<double>(done) / static_cast<double>(all));
  }

  /// One chunk is parsed and encoded while another is learnt, so more threads would only take memory.
  int threads() const { return std::min(settings_.options.threads, 2); }

  /// Goes through the blocks again, in the order of `extents_`.
  template <std::derived_from<Table> Parsed>
  void reread(const std::function<void(const Parsed&)>& use, const std::function<void(Parsed&)>& prepare) const {
    Index next = 0;
    const auto next_block = [&](Block& block) {
      if (next == extents_.ssize()) return false;
      Extent extent = extents_[next++];
      // Blocks that lie one after another are read together.
      while (next < extents_.ssize() && extent.bytes < options_.chunk_bytes / 16 &&
             extents_[next].offset == extent.offset + static_cast<Count>(extent.bytes)) {
        extent.bytes += extents_[next++].bytes;
      }
      file_.blocks.reread(block, extent);
      tell_share(next, extents_.ssize());
      return true;
    };
    for_each_chunk(file_, options_.chunk_bytes, threads(), next_block, use, prepare);
  }

  Classifier classifier_;
  std::optional<ChoiceOptions> choosing_;
  Settings settings_;
  const ReadOptions& read_;
  const StreamOptions& options_;
  DescribedFile file_;
  List<Extent> extents_;
  LeftOut left_out_;
  Count passes_ = 0;
};

}  // namespace detail

/// Trains a primal Classifier with memory that does not grow with the input. It is read once to learn its columns, once
/// for each epoch, and once to score the result and to draw a sample that calibrates it; in the cyclic order the model
/// is that of `fit`, bit for bit. A pipe is first copied to a temporary file. `watch.update` is not told.
template <std::same_as<Watch> Watcher = Watch>
StreamReport fit_stream(Classifier& classifier, const Input& input, const ReadOptions& read = {},
                        const StreamOptions& options = {}, const Watcher& watch = {}) {
  return detail::StreamTrainer(classifier, input, read, options).run(classifier, watch);
}

}  // namespace perceptron
