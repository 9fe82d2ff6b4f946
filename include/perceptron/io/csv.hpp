#pragma once

// The rows of a delimited table or an ARFF file.

#include "cells.hpp"
#include "table_filler.hpp"

namespace perceptron::detail {

class CsvParser {
 public:
  explicit CsvParser(const Description& description)
      : description_(&description), dialect_(description.layout.dialect) {
    constexpr std::array takers{&Cells::take_numbers<NumberForm::Whole>, &Cells::take_numbers<NumberForm::Decimal>,
                                &Cells::take_numbers<NumberForm::DecimalComma>,
                                &Cells::take_numbers<NumberForm::Exponent>};
    take_numbers_ = takers[static_cast<std::size_t>(description.number_form)];
    const bool comma = description.number_form == NumberForm::DecimalComma;
    runs_.set_count(description.fields.count());
    for (Index j = runs_.count() - 1; j >= 0 && !(comma && dialect_.delimiter == ','); --j) {
      const Column& field = description.fields[j];
      if (field.role != Role::Number || field.empty || !field.notation.unit.empty() ||
          field.notation.decimal_comma != comma)
        continue;
      const bool goes_on = j + 1 < runs_.count() && runs_[j + 1].slot == field.slot + 1;
      runs_[j] = {field.slot, goes_on ? runs_[j + 1].length + 1 : 1};
    }
  }

  /// Appends the block's rows.
  void parse(const Block& block, Table& table) const {
    const Layout& layout = description_->layout;
    const Index width = runs_.count();
    if (table.size() == 0) {  // A number takes at least two bytes, which bounds what blank lines can ask for.
      table.dense.values.make_room(
          std::min(count_of('\n', block.text) * table.dense.width, std::ssize(block.text) / 2) +
          TableFiller::spare_numbers);
    }
    TableFiller filler(*description_, table);
    Cells cells(block, dialect_,
                description_->labelled ? EmptyLines::None
                : width == 1           ? EmptyLines::All
                                       : EmptyLines::Delimited);
    while (cells.next_record()) {
      const Count line = cells.line();
      if (line == layout.totals_line) break;
      if (cells.skip_record_of(layout.header_to_skip)) {
        ++table.left_out.repeated_headers;
        continue;
      }
      double* numbers = filler.start_row(line);
      Index j = 0;
      while (j < width && cells.more()) {
        const Run& run = runs_[j];
        const Index taken = run.length == 0 ? 0 : (cells.*take_numbers_)(numbers + run.slot, run.length);
        j += taken;
        if (taken < std::max<Index>(run.length, 1) && cells.more()) put_text(cells, j++, filler);
      }
      if (j < width && !cells.is_empty()) {
        filler.stop(j, joined("the row ends after ", j, " of ", width, " cells: complete it or delete it"));
      }
      for (; cells.more(); ++j) {
        if (!cells.text().empty() || !cells.fault().empty()) {
          filler.stop(
              j, joined("the row has more than ", width, " cells: put quotes around a cell that holds the delimiter"));
        }
      }
      filler.end_row();
    }
    filler.finish();
  }

 private:
  /// The cells from one on that should be plain numbers, and whose slots follow each other.
  struct Run {
    Index slot = 0;
    Index length = 0;
  };

  void put_text(Cells& cells, Index j, TableFiller& filler) const {
    const std::string_view cell = cells.text();
    if (cells.was_quoted()) {
      if (!cells.fault().empty()) filler.stop(j, cells.fault());
      if (encloses_a_row(cell)) {
        filler.stop(j,
                    "the quote that opens this cell is closed only after other rows: remove it, or write it as \"\" "
                    "inside quotes");
      }
    }
    filler.put(j, cell, cells.was_quoted());
  }

  /// Two stray quotes make one cell of all the rows between them. Real text has no line with the table's own cells.
  bool encloses_a_row(std::string_view cell) const {
    const std::size_t start = cell.find('\n');
    const std::size_t end = start == npos ? npos : cell.find('\n', start + 1);
    if (end == npos) return false;
    const Block line{std::string(cell.substr(start + 1, end - start)), {}};
    Cells cells(line, dialect_);
    bool has_number = false;
    for (Index j = 0; j < runs_.count(); ++j) {
      if (j == 0 ? !cells.next_record() : !cells.more()) return false;
      const std::string_view text = cells.text();
      if (runs_[j].length > 0 && !is_missing(text) && !(has_number = parse_quantity(text).has_value())) return false;
    }
    return has_number && !cells.more();
  }

  const Description* description_;
  Dialect dialect_;
  List<Run> runs_;
  Index (Cells::*take_numbers_)(double*, Index);
};

}  // namespace perceptron::detail
