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
    runs_.resize(description.fields.ssize());
    for (Index j = runs_.ssize() - 1; j >= 0 && !(comma && dialect_.delimiter == ','); --j) {
      const Column& field = description.fields[j];
      const auto is_this = [j](const auto& copied) { return copied.first == j; };
      if (std::any_of(description.copied.begin(), description.copied.end(), is_this)) continue;
      if (field.role != Role::Number || field.empty || !field.notation.unit.empty() ||
          field.notation.decimal_comma != comma)
        continue;
      const bool goes_on = j + 1 < runs_.ssize() && runs_[j + 1].slot == field.slot + 1;
      runs_[j] = {field.slot, goes_on ? runs_[j + 1].length + 1 : 1};
    }
  }

  /// Appends the block's rows.
  void parse(const Block& block, Table& table) const {
    const Layout& layout = description_->layout;
    const Index width = runs_.ssize();
    if (table.size() == 0) {  // A number takes at least two bytes, which bounds what blank lines can ask for.
      table.dense.values.reserve(std::min(count_of('\n', block.text) * table.dense.width, std::ssize(block.text) / 2) +
                                 TableFiller::spare_numbers);
    }
    TableFiller filler(*description_, table);
    Cells cells(block, dialect_,
                description_->labelled ? EmptyLines::None
                : width == 1           ? EmptyLines::All
                                       : EmptyLines::Delimited);
    while (cells.next_record()) {
      const Count line = cells.line();
      if (layout.totals > 0 && line >= layout.totals_line) break;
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
      if (encloses_rows(cell, j, filler.classes())) {
        filler.stop(j,
                    "the quote that opens this cell is closed only after other rows: remove it, or write it as \"\" "
                    "inside quotes");
      }
    }
    filler.put(j, cell, cells.was_quoted());
  }

  /// Two stray quotes make one cell of the rows between them. It shows at the first line break: what stands before that
  /// ends a row, what follows starts one, and those cells are the numbers and the classes that their columns hold.
  bool encloses_rows(std::string_view cell, Index j, const Vocabulary& classes) const {
    if (cell.find('\n') == npos) return false;
    bool has_evidence = false;
    const auto has_cells = [&](Index first, Index end) {
      const Block line{joined(take_while(cell, [](char c) { return c != '\n'; }), "\n"), {}};
      take(cell, "\n");
      Cells cells(line, dialect_, EmptyLines::All);
      cells.next_record();
      for (Index k = first; k < end; ++k) {
        if (!cells.more()) return false;
        const std::string_view text = cells.text();
        const Role role = description_->fields[k].role;
        const bool is_number = role == Role::Number && parse_quantity(text);
        if (role == Role::Number && !is_number && !is_missing(text)) return false;
        has_evidence |= is_number || (role == Role::Label && k != j && classes.find(text) >= 0);
      }
      return !cells.more();
    };
    return has_cells(j, runs_.ssize()) && has_cells(0, cell.find('\n') == npos ? j + 1 : runs_.ssize()) && has_evidence;
  }

  const Description* description_;
  Dialect dialect_;
  List<Run> runs_;
  Index (Cells::*take_numbers_)(double*, Index);
};

}  // namespace perceptron::detail
