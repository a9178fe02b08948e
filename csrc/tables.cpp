// The bindings for overlap tables and their sums.
#include "bindings.hpp"
#include "overlap_counter.hpp"
#include "tallies.hpp"

#include <pybind11/stl.h>

#include <cstring>
#include <string>

namespace cseval::bindings {
namespace {

// Pointers to the tables of a Python iterable, together with references that keep the tables alive.
// pybind11's own conversion keeps no references, so tables from a generator would be freed before
// they are read.
class HeldTables {
public:
  explicit HeldTables(const py::iterable &tables) : owners_(tables) {
    const py::type wanted = py::type::of<OverlapTable>();
    pointers_.reserve(owners_.size());
    for (const py::handle table : owners_) {
      if (!py::isinstance(table, wanted)) {
        throw py::type_error(std::string("expected tables, found ") +
                             Py_TYPE(table.ptr())->tp_name);
      }
      pointers_.push_back(&table.cast<const OverlapTable &>());
    }
  }

  [[nodiscard]] const std::vector<const OverlapTable *> &pointers() const { return pointers_; }

private:
  py::tuple owners_;
  std::vector<const OverlapTable *> pointers_;
};

OverlapTable overlap(const LabelMap &gt, const LabelMap *pred, const LabelMap *instances) {
  const ReleasedGil released;
  return count_overlaps({&gt, pred, instances});
}

OverlapTable mask_overlap(const LabelMap &truth, const LabelMap &mask) {
  const ReleasedGil released;
  return OverlapCounter().count_mask(truth, mask);
}

OverlapTable from_bytes(const py::buffer &packed) {
  const HeldBuffer bytes(packed);
  if (bytes.size() % sizeof(Overlap) != 0) {
    throw py::value_error("expected a packed table, with four 32-bit numbers in each row");
  }
  std::vector<Overlap> rows(bytes.size() / sizeof(Overlap));
  if (!rows.empty()) {
    std::memcpy(rows.data(), bytes.data(), bytes.size());
  }
  return OverlapTable(std::move(rows));
}

template <class Row, class Convert>
py::list to_list(const std::vector<Row> &rows, Convert convert) {
  py::list list(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    list[i] = convert(rows[i]);
  }
  return list;
}

py::list rows(const OverlapTable &table) {
  return to_list(table.rows(), [](const Overlap &row) {
    return py::make_tuple(row.gt, row.pred, row.instance, row.pixels);
  });
}

py::list pairs(const py::iterable &tables) {
  return to_list(sum_pairs(HeldTables(tables).pointers()), [](const PairCount &pair) {
    return py::make_tuple(pair.gt, pair.pred, pair.pixels);
  });
}

// The sums over all tables, added to `start`. With `by_frame`, each table's own sums in turn.
py::bytes tally_groups(const py::iterable &tables, std::vector<std::int32_t> group_of_label,
                       std::vector<std::uint8_t> is_evaluated, std::vector<double> average_sizes,
                       const std::vector<std::array<double, 3>> &start, bool by_frame,
                       bool drops_predicted_void) {
  const HeldTables held(tables);
  const Grouping grouping{std::move(group_of_label), std::move(is_evaluated),
                          std::move(average_sizes), drops_predicted_void};
  std::vector<Tally> sums;
  sums.reserve(start.size());
  for (const auto &[hits, false_alarms, misses] : start) {
    sums.push_back({hits, false_alarms, misses});
  }
  std::vector<Tally> frames;
  {
    const ReleasedGil released;
    for (const OverlapTable *table : held.pointers()) {
      add_tallies(*table, grouping, sums);
      if (by_frame) {
        frames.insert(frames.end(), sums.begin(), sums.end());
        sums.assign(sums.size(), {});
      }
    }
  }
  return to_bytes(by_frame ? frames : sums);
}

std::vector<OverlapTable> relabel(const py::iterable &tables, const ValueMap &gt,
                                  const ValueMap &pred, const ValueMap &instance) {
  const HeldTables held(tables);
  std::vector<OverlapTable> relabelled;
  relabelled.reserve(held.pointers().size());
  for (const OverlapTable *table : held.pointers()) {
    relabelled.push_back(table->relabelled(gt, pred, instance));
  }
  return relabelled;
}

} // namespace

void register_tables(py::module_ &module) {
  py::class_<OverlapTable>(module, "OverlapTable")
      .def(py::init(&from_bytes), py::arg("packed"))
      .def("rows", rows)
      .def("pack", [](const OverlapTable &table) { return to_bytes(table.rows()); })
      .def(
          "__eq__",
          [](const OverlapTable &a, const OverlapTable &b) { return a.rows() == b.rows(); },
          py::is_operator())
      .def("__reduce__", [](const py::object &table) {
        return py::make_tuple(py::type::of(table), py::make_tuple(table.attr("pack")()));
      });

  module.def("overlap", overlap, py::arg("gt"), py::arg("pred") = nullptr,
             py::arg("instances") = nullptr);
  module.def("mask_overlap", mask_overlap, py::arg("truth"), py::arg("mask"));
  module.def("sum_pairs", pairs, py::arg("tables"));
  module.def("tally_groups", tally_groups, py::arg("tables"), py::arg("group_of_label"),
             py::arg("is_evaluated"), py::arg("average_sizes"), py::arg("start"),
             py::arg("by_frame"), py::arg("drops_predicted_void") = false);
  module.def("relabel", relabel, py::arg("tables"), py::arg("gt"), py::arg("pred"),
             py::arg("instance"));
  module.def(
      "sum_values",
      [](const py::iterable &tables, std::size_t column) {
        return sum_values(HeldTables(tables).pointers(), overlap_columns.at(column));
      },
      py::arg("tables"), py::arg("column"));
}

} // namespace cseval::bindings
