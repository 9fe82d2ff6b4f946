// libFuzzer target for one reader, named by -DFORMAT=Csv, Arff or Svmlight. Any input is a table or an Error, and
// reading it in small chunks agrees with reading it whole.

#include <perceptron/features/survey.hpp>
#include <perceptron/io/reader.hpp>

namespace pc = perceptron;

#ifndef FORMAT
#define FORMAT Csv
#endif

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {  // NOLINT(readability-identifier-naming)
  const std::string text(bytes, size);
  pc::ReadOptions options{.format = pc::Format::FORMAT, .decimal_comma = size % 7 == 0, .skip = size % 11 == 0 ? 1 : 0};
  if (size % 5 == 0) options.format.reset();
  if (size % 3 == 0 && options.format == pc::Format::Csv) options.label = "1";
  try {
    std::istringstream whole(text);
    const pc::Table table = pc::read_table(whole, options);

    std::istringstream again(text);
    pc::Reader reader(again, options);
    pc::Table joined(table.source, table.schema);
    for (pc::Table chunk; reader.next(chunk, 16);) joined.append(chunk);
    if (joined.lines != table.lines || joined.sparse.values != table.sparse.values) std::abort();

    pc::detail::TableSurvey survey(table, {});
    survey.add(table, pc::detail::all_rows(table));
    const pc::Encoder encoder = survey.fit();
    encoder.encode(table);
    std::istringstream later(text.substr(size % 4 == 0 ? 0 : size / 2));
    const pc::Table other = pc::read_table(later, {.like = encoder.schema(), .labelled = size % 2 == 0});
    encoder.encode(other);
    encoder.unknown_values(other);
  } catch (const pc::Error&) {
    return 0;
  }
  return 0;
}
