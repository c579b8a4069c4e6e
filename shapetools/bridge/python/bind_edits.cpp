// The rewriter's methods that are the same in every driver.
#include "python/rule_call.h"

namespace shapetools {

static Block *optionalBlock(nb::handle object) {
  return object.is_none() ? nullptr : from<Block *>(object);
}

void bindEdits(nb::module_ &module) {
  module.def(
      "running_edits", [] { return Edits::running; }, nb::rv_policy::reference);
  nb::class_<Edits>(module, "Edits")
      .def("decline",
           [](Edits &edits, std::string reason) {
             edits.active().decline(std::move(reason));
           })
      .def("erased_terminator", edit(&CheckedRewriter::erasedTerminator))
      .def("adapted",
           [](Edits &edits, nb::handle values) {
             return toPython(edits.active().adapted(from<Values>(values)));
           })
      .def("adapted_types",
           [](Edits &edits, nb::handle types) {
             return toPython(edits.active().adaptedTypes(from<Types>(types)));
           })
      .def("erase", edit(&CheckedRewriter::erase))
      .def("erase_block", edit(&CheckedRewriter::eraseBlock))
      .def("modify",
           [](Edits &edits, nb::args given) {
             edits.active().modify(from<Operation *>(given[0]));
             edits.announced.insert(from<Operation *>(given[0]));
           })
      .def("set_operands", edit(&CheckedRewriter::setOperands))
      .def("fold_new", edit(&CheckedRewriter::foldNew))
      .def("split_block", edit(&CheckedRewriter::splitBlock, /*moves=*/true))
      .def("add_symbol", edit(&CheckedRewriter::addSymbol, /*moves=*/true))
      .def("watch",
           [](Edits &edits, nb::object point) {
             auto [block, anchor] = placeOfPoint(point);
             edits.active().watch(block, anchor);
             edits.insertionPoints.push_back(point);
           })
      .def("move_to",
           [](Edits &edits, nb::object point) {
             auto [block, anchor] = placeOfPoint(point);
             edits.active().watch(block, anchor);
             edits.moveTo(point);
           })
      .def_rw("analysis", &Edits::analysis)
      .def("may_assert_assumptions",
           edit(&CheckedRewriter::mayAssertAssumptions))
      .def_prop_ro("failed_native",
                   [](Edits &edits) {
                     return edits.failedNative ? edits.failedNative
                                               : nb::none();
                   })
      .def("clone",
           [](Edits &edits, nb::args given) {
             auto [block, anchor] = placeOfPoint(given[3]);
             return toPython(edits.active().clone(
                 from<Operation *>(given[0]),
                 from<std::optional<Values>>(given[1]),
                 from<std::optional<Types>>(given[2]), block, anchor));
           })
      .def("move",
           [](Edits &edits, nb::args given) {
             auto [block, anchor] = placeOfPoint(given[1]);
             edits.active().moveOp(from<Operation *>(given[0]), block, anchor);
             edits.followMoves();
           })
      .def("create_block",
           [](Edits &edits, nb::args given) {
             return toPython(edits.active().createBlock(
                 from<Region *>(given[0]), optionalBlock(given[1]),
                 from<Types>(given[2])));
           })
      .def("move_block", [](Edits &edits, nb::args given) {
        edits.hasMovedOps = true;
        edits.active().moveBlock(from<Block *>(given[0]),
                                 from<Region *>(given[1]),
                                 optionalBlock(given[2]));
      });
}

} // namespace shapetools
