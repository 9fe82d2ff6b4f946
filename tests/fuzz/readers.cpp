// libFuzzer target for one reader, named by -DFORMAT=Csv or Svmlight. Any input is a table or an Error, and reading it
// in small chunks agrees with reading it whole.

#include <perceptron/classifier/census.hpp>
#include <perceptron/io/reader.hpp>

namespace pc = perceptron;

#ifndef FORMAT
#define FORMAT Csv
#endif

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {  // NOLINT(readability-identifier-naming)
  const std::string text(bytes, size);
  pc::ReadOptions options{.format = pc::Format::FORMAT, .decimal_comma = size % 7 == 0, .skip = size % 11 == 0 ? 1 : 0};
  if (size % 5 == 0) options.format.reset();
  try {
    std::istringstream whole(text);
    const pc::Table table = pc::read_table(whole, options);

    std::istringstream again(text);
    pc::Reader reader(again, options);
    pc::Table joined = reader.blank();
    for (pc::Table chunk; reader.next(chunk, 16);) joined.append(chunk);
    if (joined.lines != table.lines || joined.sparse.values != table.sparse.values) std::abort();

    if (table.dimension() > 1000) return 0;
    const pc::detail::Span rows = pc::detail::Span::consecutive(0, table.size());
    pc::detail::Census census(table);
    census.add(table, rows);
    const pc::Encoder encoder = census.encoder(true);
    std::istringstream later(text.substr(size / 2));
    const pc::Table other = pc::read_table(later, {.like = encoder.schema, .labelled = size % 2 == 0});
    encoder.encode(other, pc::detail::Span::consecutive(0, other.size()));
  } catch (const pc::Error&) {
    return 0;
  }
  return 0;
}
