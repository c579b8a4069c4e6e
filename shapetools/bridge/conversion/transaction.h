// One call of a Python rule in a conversion. Each edit goes through the
// driver's rewriter, once the driver has been told of the ops built so far.
#pragma once

#include "conversion/attempt.h"

#include "llvm/ADT/MapVector.h"

namespace shapetools {

/// The values that stand for each of several others.
using Groups = std::vector<Values>;

/// `remapValues`, with a failure as an error.
Groups lookUp(ValueRange values, const TypeConverter *converter,
              PatternRewriter &rewriter);

/// The new arguments of a block.
struct Signature {
  /// An old argument becomes new ones of `types`, or gives way to `values`.
  struct Argument {
    Types types;
    Values values;
  };
  Types prepended;
  std::vector<Argument> arguments;
  Types appended;
};

class ConversionTransaction final : public CheckedRewriter {
public:
  struct Environment {
    const TypeConverter *converter;
    /// With rollback on, a replaced op stays in the IR until the end.
    function_ref<bool(Operation *)> wasReplaced;
  };
  ConversionTransaction(Operation *root, const Setting &setting,
                        Attempt &attempt, const Environment &environment);

  // transaction.cpp
  void modify(Operation *op) override;
  void replace(Operation *op, Groups groups);
  void replace(Operation *op, Values values) override;
  void replaceUses(Value from, Values to);
  void replaceSomeUses(Value from, Value to, std::vector<bool> selected);
  /// What an adaptor would hold for these values.
  Groups converted(Values values);
  Values adapted(ValueRange values) override;
  Types adaptedTypes(TypeRange types) override;
  /// `values` in a group for each result of `op`, as their types convert.
  Groups groupsFor(Operation *op, ValueRange values);

  // transaction_blocks.cpp
  void inlineBlock(Block *source, Block *block, Operation *anchor,
                   Groups arguments);
  Block *convertBlock(Block *block, Signature signature);

  // transaction_commit.cpp
  /// Whether the pattern did anything. `groups` is what it returned.
  bool finish(std::optional<Groups> groups);
  /// After an exception, leaves things so that the driver can go on.
  void abandon();

private:
  void edit(function_ref<void(RewriterBase &)> change) override;
  void requireInScope(Operation *op) override;
  void requireLive(Block *block) override;
  void requireLive(Value value) override;
  void requireReplaceable(Value value);
  void requireReplacement(Value value, const Values &replacement, Block *place);
  void checkFit(OpResult result, const Values &group);
  bool isGone(Operation *op);

  void notifyDriver();
  void notifyDriver(Operation *op);
  void notifyDriverOfNested();

  Block *changeSignature(Block *block, const Signature &signature);
  Block *applySignature(Block *block, const Signature &signature);
  void requireNoUseBefore(Value argument, const Values &replacement);
  void replaceArgument(Value argument, const Values &replacement);

  Values resolve(Value origin, const Values &values, size_t depth = 0);
  void checkNoCircle(Value origin, const Values &values, size_t depth = 0);
  void checkErasures();
  void finishModifications();
  SmallVector<Value> latest(const Values &values);
  void commit();
  void discard();

  Attempt &attempt;
  UndoLog &undoLog;
  ConversionPatternRewriter &rewriter;
  const Environment &environment;

  /// The replacements that wait for the end of the call.
  llvm::SmallMapVector<Value, Values, 2> pending;
  /// The arguments of converted and inlined blocks, whose replacements the
  /// driver already knows.
  llvm::SmallMapVector<Value, Values, 2> formerArguments;
  SmallPtrSet<Operation *, 2> replaced;
  llvm::SmallSetVector<Operation *, 2> modified;
  SmallPtrSet<Block *, 2> convertedBlocks;
  SmallVector<Block *, 1> retiredBlocks;
};

} // namespace shapetools
