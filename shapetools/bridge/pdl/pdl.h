// One PDL pattern in upstream's bytecode interpreter. Each has a matcher of its
// own, since a shared one could neither name its patterns nor guard their work.
#pragma once

#include "rewriter/checked_rewriter.h"

#include <variant>

namespace shapetools {

struct PdlSource {
  /// A module with the one pattern.
  std::string text;
  /// The name of each native that it uses, and whether that is a constraint.
  std::vector<std::pair<std::string, bool>> natives;
};

/// In the order of PDLValue::Kind.
using PdlResult =
    std::variant<Attribute, Operation *, Type, Types, Value, Values>;

/// Where a rule builds: before `anchor`, or at the end of `block`.
struct BuildPlace {
  Block *block;
  Operation *anchor;
};

/// The way to the natives of one pattern, by their position. Both may throw.
struct NativeCalls {
  using Results = SmallVectorImpl<PdlResult>;
  std::function<bool(size_t, Operation *root, ArrayRef<PDLValue>, Results &,
                     std::string &reason)>
      constraint;
  std::function<void(size_t, CheckedRewriter &, BuildPlace &,
                     ArrayRef<PDLValue>, Results &)>
      rewrite;
};

class PdlPattern {
public:
  /// It is compiled when it is first tried.
  PdlPattern(PdlSource source, bool converts);
  ~PdlPattern();

  enum Outcome {
    NoMatch,
    /// The editor holds the work, and has yet to check it.
    Edited,
    /// The work was plain, and has been handed to the driver.
    Applied,
  };
  /// `editor` is called only once there is work for one. With a `driver`, work
  /// that plainly replaces the op does without.
  Outcome run(Operation *op, const NativeCalls &calls,
              function_ref<CheckedRewriter &()> editor,
              PatternRewriter *driver);
  /// After NoMatch.
  std::string reason() const;

private:
  class Interpreter;
  PdlSource source;
  bool converts;
  std::unique_ptr<Interpreter> interpreter;
};

} // namespace shapetools
